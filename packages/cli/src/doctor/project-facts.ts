import { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import {
  type Catalog,
  type ColumnName,
  label,
  type ProjectFacts,
  type RoundingSetting,
} from '@keywright/migrate/internal'
import { formatTable, keyMapTable, leaseTables, offlineTables, type TableName } from '@keywright/sql/internal'
import { type Declaration, resolveDeclarations } from '../orms/declarations.js'
import { detectOrms, type OrmName, openOrm } from '../orms/detect.js'
import { readConfig } from '../orms/drizzle/config.js'
import { tableReader } from '../orms/drizzle/tables.js'
import { findNamed, findTable, resolveReferences } from '../orms/names.js'
import type { OrmContext } from '../orms/orm.js'
import { StrategyReader, USES_KEYWRIGHT } from '../orms/strategies.js'
import { Draft } from '../project/draft.js'
import { type Project, shown } from '../project/project.js'
import type { SourceFile } from '../source/source-file.js'
import { sourcesMatching } from '../source/sources.js'
import { callsTo, propertyOf, stringOf } from '../source/syntax.js'
import { culpritsIn, DRIVER_CODE, settingOf } from './driver-settings.js'

const WITHOUT_LEASE = ['local', 'fixed-node', 'derived', 'database']

/** Reads the project's source. What it cannot read goes into `unchecked`, and stops no other check. */
export async function readProject(
  project: Project,
  catalog: Catalog,
  unchecked: string[],
): Promise<ProjectFacts> {
  const draft = new Draft()
  const context: OrmContext = { project, draft, catalog }
  const attempt = async <T>(about: string, read: () => T[] | Promise<T[]>): Promise<T[]> => {
    try {
      return await read()
    } catch (error) {
      if (!(error instanceof KeywrightError || (error as NodeJS.ErrnoException).syscall)) throw error
      const line = `${about}: ${(error as Error).message}`
      if (!unchecked.includes(line)) unchecked.push(line)
      return []
    }
  }
  const parsed = async (pattern: RegExp): Promise<SourceFile[]> => {
    const files: SourceFile[] = []
    for (const file of await attempt('the project', () => sourcesMatching(project, draft, pattern)))
      files.push(...(await attempt('the project', () => (file.program ? [file] : []))))
    return files
  }
  const users = await parsed(USES_KEYWRIGHT)
  const strategies = new StrategyReader(() => users)
  const declarations: Declaration[] = []
  const references: ProjectFacts['references'][number][] = []
  const rounding: RoundingSetting[] = []
  for (const orm of detectOrms(project)) {
    await attempt(`the ${orm} schema`, async () => {
      const opened = await openOrm(orm, context)
      references.push(...resolveReferences(catalog, opened.relations()))
      declarations.push(...(opened.declarations?.(strategies) ?? []))
      rounding.push(...numberColumns(orm, context))
      return []
    })
  }
  const adapted = users.some(({ text }) => /keywright\/(drizzle|typeorm)["']/.test(text))
  for (const file of await parsed(DRIVER_CODE)) {
    const culprits = culpritsIn(file, { dialect: catalog.dialect, adapted })
    rounding.push(...culprits.map((culprit) => settingOf(project, file, culprit)))
  }
  const keys = declarations.filter(({ role }) => role === 'key')
  const declared = resolveDeclarations(catalog, declarations)
  for (const { table, column, strategy } of keys)
    if (!strategy)
      unchecked.push(`the strategy of ${label(table, column)}: only running the code would show it`)
  return {
    keys: declared.flatMap(({ table, column, strategy }) => (strategy ? { table, column, strategy } : [])),
    declared,
    references,
    needs: needsOf(project, keys, users),
    rounding,
  }
}

function spelled(catalog: Catalog, given: TableName, name: string): ColumnName | undefined {
  const table = findTable(catalog, catalog.tables, given)
  const column = table && findNamed(table.columns, (each) => each.name, name)
  return table && column && { table, column: column.name }
}

function needsOf(
  project: Project,
  declarations: readonly Declaration[],
  files: readonly SourceFile[],
): ProjectFacts['needs'] {
  const leasing = declarations
    .filter(({ strategy }) => strategy && !WITHOUT_LEASE.includes(definitionOf(strategy).source.kind))
    .map(({ table, column, strategy }) => ({
      reason: `${label(table, column)} leases its ${strategy?.name} keys`,
      tables: [formatTable, ...leaseTables],
    }))
  const calling = (name: RegExp, what: string, tables: typeof leaseTables): ProjectFacts['needs'] =>
    files
      .filter((file) => callsTo(file.program, name).length > 0)
      .map(({ path }) => ({ reason: `${shown(project, path)} ${what}`, tables: [formatTable, ...tables] }))
  const usesKeywright = declarations.length > 0 || files.some(({ text }) => /keywright/.test(text))
  return [
    ...leasing,
    ...(usesKeywright ? calling(/^keyMap$/, 'uses a key map', [keyMapTable]) : []),
    ...(usesKeywright
      ? calling(/^idFactory$/, 'serves offline clients', [...leaseTables, ...offlineTables])
      : []),
  ]
}

/** Drizzle's `bigint({ mode: 'number' })` rounds whatever the driver does. */
function numberColumns(orm: OrmName, context: OrmContext): RoundingSetting[] {
  return (orm === 'drizzle' ? tableReader(context, readConfig(context).files)() : []).flatMap((table) =>
    table.columns.flatMap(({ name, chain: [builder] }) => {
      const node = propertyOf(builder?.arguments.at(-1), 'mode')
      const only = stringOf(node?.value) === 'number' && spelled(context.catalog, table, name)
      if (!node || !only) return []
      const culprit = {
        node,
        effect: `reads ${label(table, name)} as a number`,
        replacement: `mode: ${table.file.quote('bigint')}`,
      }
      return { ...settingOf(context.project, table.file, culprit), only }
    }),
  )
}
