import type { AppWiring } from '../../init/wiring.js'
import type { CallNode } from '../../source/syntax.js'
import { NEST_ROOT } from './data-source.js'
import { ENTITY } from './schema.js'
import { initializeCalls, listMigrations } from './wire/data-sources.js'
import { rootsIn, wireNest } from './wire/nest-module.js'
import { MODULE, wireStart } from './wire/start.js'

const BY_HAND = `import { keywright } from '${MODULE}'\n\nconst kw = await keywright(dataSource)`
const REFUSED_DRIVER =
  /\btype:\s*['"`](mongodb|mssql|oracle|sap|spanner|cockroachdb|aurora-\w+|sqljs|capacitor|cordova|expo|nativescript|react-native)['"`]/

export function wire(wiring: AppWiring): void {
  const entities = wiring.sources(ENTITY)
  wiring.schemaFiles.push(...entities.map(({ path }) => wiring.shown(path)))
  const declaring = wiring.sources(/new (\w+\.)?DataSource\(/)
  listMigrations(wiring, declaring)
  if (wiring.isDone) return
  const modules = wiring.sources(NEST_ROOT).filter((file) => rootsIn(file).length > 0)
  const loaded = wiring.context.loaded?.files ?? []
  const foreign = [...declaring, ...modules].filter(
    ({ path, text }) => REFUSED_DRIVER.test(text) && !loaded.includes(path),
  )
  for (const { path, text } of foreign) {
    const driver = REFUSED_DRIVER.exec(text)?.[1]
    wiring.notes.push(
      `${wiring.shown(path)} is left alone: Keywright does not support the "${driver}" driver.`,
    )
  }
  const roots = modules.filter((file) => !foreign.includes(file))
  wireNest(wiring, roots)

  // Under TypeOrmModule, its own files start the data source that it provides. Others are scripts, such as seeds.
  const starts = wiring
    .sources(/\.initialize\(\)/)
    .filter(({ text }) => roots.length === 0 || !/@nestjs\//.test(text))
  const calls = starts.flatMap((file) => {
    const all = (): CallNode[] => initializeCalls(file, declaring, foreign)
    return all().map((_call, at) => ({ file, call: () => all()[at] as CallNode }))
  })
  for (const { file, call } of calls) wiring.attempt(file, BY_HAND, () => wireStart(wiring, file, call))
  if (roots.length + calls.length === 0)
    wiring.leave('No call of initialize() is found. Add this after it, and after any migrations', BY_HAND)
  if (entities.some(({ text }) => /@VersionColumn\b|\bversion:\s*true/.test(text)))
    wiring.notes.push(
      'Saves of entities with a version column are now checked, and a stale one throws STALE_VERSION.',
    )
}
