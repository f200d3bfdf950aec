import { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { type Catalog, label, type ProjectFacts, type RoundingSetting } from '@keywright/migrate/internal'
import { formatTable, keyMapTable, leaseTables, offlineTables } from '@keywright/sql/internal'
import { DRIVER_CODE, ROUNDING } from '../databases/index.js'
import type { ConfigOf } from '../databases/target.js'
import { resolveDeclarations, type SourceColumn } from '../orms/declarations.js'
import { detectOrms, openOrm } from '../orms/detect.js'
import { ORMS } from '../orms/index.js'
import { resolveReferences } from '../orms/names.js'
import { StrategyReader, USES_KEYWRIGHT } from '../orms/strategies.js'
import { ProjectDraft } from '../project/draft.js'
import { environmentOf } from '../project/environment.js'
import { type Project, shown } from '../project/project.js'
import type { SourceFile } from '../source/source-file.js'
import { parsable, sourcesMatching } from '../source/sources.js'
import { settingOf } from './rounding.js'

const WITHOUT_LEASE = ['local', 'fixed-node', 'derived', 'database']

/** Reads the project's source. What it cannot read goes into `unchecked`, and stops no other check. */
export async function readProject(
  project: Project,
  catalog: Catalog,
  configOf: ConfigOf,
  unchecked: string[],
): Promise<ProjectFacts> {
  const context = {
    project,
    catalog,
    draft: new ProjectDraft(),
    environment: () => environmentOf(project),
  }
  const skip = (about: string, error: unknown): void => {
    if (!(error instanceof KeywrightError || (error as NodeJS.ErrnoException).syscall)) throw error
    const line = `${about}: ${(error as Error).message}`
    if (!unchecked.includes(line)) unchecked.push(line)
  }
  const parsed = (pattern: RegExp): SourceFile[] => {
    try {
      return parsable(sourcesMatching(project, context.draft, pattern), (error) => skip('the project', error))
    } catch (error) {
      skip('the project', error)
      return []
    }
  }

  const users = parsed(USES_KEYWRIGHT)
  const strategies = new StrategyReader(() => users)
  const declarations: SourceColumn[] = []
  const references: ProjectFacts['references'][number][] = []
  const rounding: RoundingSetting[] = []
  for (const { name } of detectOrms(project)) {
    try {
      const orm = await openOrm(name, { ...context, loaded: await configOf(name) })
      references.push(...resolveReferences(catalog, orm.relations()))
      declarations.push(...(orm.declarations?.(strategies) ?? []))
      rounding.push(...(orm.rounding?.() ?? []))
    } catch (error) {
      skip(`the ${name} schema`, error)
    }
  }

  const adapters = ORMS.flatMap(({ exactAdapter }) => exactAdapter ?? [])
  const adapted = users.some(({ text }) => adapters.some((module) => new RegExp(`${module}["']`).test(text)))
  const { culpritsIn } = await ROUNDING[catalog.dialect]()
  for (const file of parsed(DRIVER_CODE))
    rounding.push(...culpritsIn(file, adapted).map((culprit) => settingOf(project, file, culprit)))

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

function needsOf(
  project: Project,
  declarations: readonly SourceColumn[],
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
      .filter((file) => file.callsTo(name).length > 0)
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
