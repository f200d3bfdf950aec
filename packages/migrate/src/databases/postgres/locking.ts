import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { dependentLabel, label, sameTable } from '../../catalog/lookup.js'
import type { Dependent, ForeignKey } from '../../catalog/model.js'
import { foreignKeysTo } from '../../catalog/references.js'
import { foreignKeyClause } from '../../catalog/standard-sql.js'
import { guard } from '../../changes/draft/guards.js'
import {
  allEdits,
  disturbed,
  type Edit,
  foreignKeyWork,
  isLight,
  keyChanges,
  type Lookup,
  type Reshape,
  recordedTables,
} from '../../changes/draft/reshape.js'
import type { Step } from '../../changes/draft/step.js'
import { fillLookup, lookupBody, lookupStep } from '../../changes/draft/work-tables.js'
import { refusal } from '../../refusal.js'
import type { LockingPlanner } from '../database.js'
import { alterTable, lookupFunction, schemaStep } from './alter-table.js'
import { withLocks } from './locks.js'
import { recompileRoutines } from './recompile.js'
import { script } from './script.js'
import { type Rebuildable, setAsideAsFound, setAsideAsPlanned } from './set-aside.js'
import { alter, commentOn, dollarQuoted, syntax } from './syntax.js'

const { quote, literal } = syntax

export const locking: LockingPlanner = { steps, script, transaction: { open: ['begin'], close: ['commit'] } }

/** One transaction under exclusive locks. */
function steps(reshape: Reshape, catalog: Catalog): Step[] {
  const { edits, lookups, byHand } = reshape
  const dependents = dependentsInTheWay(catalog, edits)
  const aside = byHand ? setAsideAsPlanned(dependents) : setAsideAsFound(dependents, edits)
  const foreignKeys = foreignKeyWork(catalog, edits)
  const altered = edits.map((edit) => withLocks(alterTable(edit), [syntax.table(edit.before)]))
  const body: Step[] = [
    ...edits.filter((edit) => !byHand && !isLight(edit)).map((edit) => sameReferences(catalog, edits, edit)),
    ...reshape.guards,
    ...lookups.map(createLookup),
    ...reshape.record,
    ...aside.drop,
    ...foreignKeys.map(({ table, drop }) =>
      schemaStep(
        `Sets the foreign keys of ${label(table)} aside.`,
        drop.map((key) => alter(table, `drop constraint ${quote(key.name as string)}`)),
      ),
    ),
    ...altered,
    ...foreignKeys.map(({ table, add }) =>
      schemaStep(
        `Restores the foreign keys of ${label(table)}, which checks every link.`,
        add.flatMap((key) => addForeignKey(table, key)),
      ),
    ),
    ...aside.restore,
    ...reshape.closing,
    recompileRoutines(byHand ? [] : edits),
  ]
  if (edits.every(isLight)) return body
  const tables = [
    ...recordedTables(reshape),
    ...edits.map((edit) => edit.before),
    ...foreignKeys.map((work) => work.table),
  ]
  const locked = [...new Set(tables.map(syntax.table))]
  const rewritten = altered.flatMap(({ rewrites, table }) => (rewrites && table ? syntax.table(table) : []))
  // A query locks its view before the tables, and holds it while it waits for them.
  const views = dependents.filter(({ kind }) => kind.endsWith('view')).map(syntax.table)
  const lock = schemaStep(
    'Locks the tables until the transaction ends. No row policy may hide a row from this change.',
    [`lock table ${locked.join(', ')} in access exclusive mode`, 'set local row_security = off'],
  )
  return [
    withLocks(lock, [...locked, ...views]),
    ...body.map((step) => ({ ...step, frozen: true })),
    schemaStep('Tidies up, and renews the statistics of rewritten tables.', [
      ...lookups.flatMap(dropLookup),
      ...(rewritten.length > 0 ? [`analyze ${rewritten.join(', ')}`] : []),
      'set local row_security to default',
    ]),
  ]
}

/** A foreign key that the plan has not seen would not follow. */
function sameReferences(catalog: Catalog, edits: readonly Edit[], { before }: Edit): Step {
  const tables = allEdits(catalog, edits).map((edit) => edit.before)
  const incoming = foreignKeysTo(before, tables)
  return guard(
    syntax,
    `Checks that the same foreign keys refer to ${label(before)} as when this was planned.`,
    `other foreign keys refer to ${label(before)} than this migration was made for. Generate it again.`,
    `select from pg_constraint where confrelid = ${literal(syntax.table(before))}::regclass and conparentid = 0 having count(*) <> ${incoming.length}`,
  )
}

export function dependentsInTheWay(catalog: Catalog, edits: readonly Edit[]): Rebuildable[] {
  const found = new Map<string, Rebuildable>()
  for (const dependent of catalog.dependents) {
    const blocks = ({ table, column }: Dependent['uses'][number]): boolean => {
      const edit = edits.find(({ before }) => sameTable(before, table))
      if (!edit) return false
      // A view that groups by a primary key depends on that constraint.
      const grouped = keyChanges(edit) && /\bGROUP BY\b/.test(dependent.text)
      return grouped || disturbed(edit).some(({ name }) => name === column)
    }
    if (!dependent.uses.some(blocks) && !dependent.needs.some((id) => found.has(id))) continue
    const { rebuild } = dependent
    if (!rebuild) {
      throw refusal(
        `Keywright cannot reproduce the ${dependentLabel(dependent)}, which depends on a column that changes. Drop it first, and make it again afterwards.`,
      )
    }
    found.set(dependent.id, { ...dependent, rebuild })
  }
  return [...found.values()]
}

function createLookup(lookup: Lookup): Step {
  const { name, keys, fields } = lookup
  const match = keys.map((key, at) => `${key.name} = $${at + 1}`).join(' and ')
  const reader = (field: Lookup['fields'][number]): string =>
    `create function ${lookupFunction(lookup, field.name)}(${keys.map((key) => key.type).join(', ')}) returns ${field.type}
language sql stable strict as ${dollarQuoted(`select ${field.name} from ${name} where ${match}`)}`
  const sql = [
    `create unlogged table ${name} ${lookupBody(syntax, lookup, false)}`,
    fillLookup(lookup),
    `alter table ${name} add primary key (${keys.map((key) => key.name).join(', ')})`,
    `analyze ${name}`,
    ...fields.map(reader),
  ]
  return lookupStep(lookup, sql, 'access exclusive')
}

function dropLookup(lookup: Lookup): string[] {
  const readers = lookup.fields.map((field) => lookupFunction(lookup, field.name))
  return [`drop function ${readers.join(', ')}`, `drop table ${lookup.name}`]
}

function addForeignKey(table: TableName, key: ForeignKey): string[] {
  const name = quote(key.name as string)
  const clause = key.definition ? `constraint ${name} ${key.definition}` : foreignKeyClause(syntax, key)
  return [alter(table, `add ${clause}`), ...commentOn(table, key)]
}
