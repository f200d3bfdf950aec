import {
  ESCAPE,
  EXTERNAL_ID_BYTES,
  FORMAT_VERSION,
  formatTable,
  journalTable,
  keyMapTable,
  type Statement,
  setupStatements,
  type TableName,
} from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import type { Syntax } from '../../catalog/syntax.js'
import { guard } from './guards.js'
import { inStage, type Step } from './step.js'

/** Closes Keywright's tables to all who must not use them. `rekeyed` will have their old keys there. */
export function closeOwnTables({ capabilities }: Catalog, rekeyed: readonly TableName[] = []): string[] {
  const privacy = capabilities.access?.privacy
  return privacy ? [privacy.close(rekeyed)] : []
}

export function setupSteps(catalog: Catalog, rekeyed: readonly TableName[] = []): Step[] {
  const { syntax } = catalog
  return inStage('create-tables', [
    {
      kind: 'schema',
      sql: [...setupStatements(syntax.dialect), ...closeOwnTables(catalog, rekeyed)],
      reason: "Creates Keywright's own tables, where they are missing.",
      lock: 'none',
      repeatable: true,
      undo: [],
    },
    formatGuard(syntax),
  ])
}

/** Stops SQL that was written for this format of Keywright's tables from running on a later one. */
export function formatGuard(syntax: Syntax): Step {
  return guard(
    syntax,
    "Checks that Keywright's tables are not from a later release.",
    'the keywright_* tables are of a later release. Generate this migration again with it.',
    `select 1 from ${formatTable.name} where version > ${FORMAT_VERSION}`,
  )
}

/** A step that changes rows of Keywright's own tables. */
export function recordStep(reason: string, sql: readonly string[]): Step {
  return { kind: 'data', sql, reason, lock: 'row locks' }
}

export function forgetRun(syntax: Syntax, title: string): Step {
  return recordStep('Takes the change out of keywright_changes, so that it can be applied again.', [
    `delete from ${journalTable.name} where id > 0 and state = 'done' and title = ${syntax.literal(title)}`,
  ])
}

/** A statement as plain SQL, with its parameters written in. */
export function inline(syntax: Syntax, statement: Statement): string {
  const value = (position: number): string => {
    const param = statement.params[position - 1]
    return typeof param === 'string' ? syntax.literal(param) : 'null'
  }
  return statement.text({ placeholder: value })
}

/** A value for a column of Keywright's tables that compares byte for byte. */
export function bytes(syntax: Syntax, text: string): string {
  return syntax.asBytes(syntax.literal(text))
}

export const MAPS: string = keyMapTable.name

/** What `unstorable` finds, to follow "ids that are". It has no comma, which MySQL's guards would drop. */
export const UNSTORABLE = `over ${EXTERNAL_ID_BYTES} bytes or hold NUL or start with U+001F or U+FEFF`

/** Whether an id is too long for a key map, or one that it stores in an escaped form, which SQL does not write. */
export function unstorable(syntax: Syntax, text: string): string {
  const tooLong = `${syntax.byteLength(text)} > ${EXTERNAL_ID_BYTES}`
  const startsWith = (first: string): string =>
    `${syntax.bytesInHex(text)} like '${Buffer.from(first).toString('hex')}%'`
  const tests = [tooLong, startsWith(ESCAPE), startsWith('\ufeff'), syntax.holdsNul?.(text)]
  return tests.filter(Boolean).join(' or ')
}
