import { resolve } from 'node:path'
import { readText } from '../../project/read-text.js'
import { configValue } from '../../source/config.js'
import type { SourceFile } from '../../source/source-file.js'
import { sourcesMatching } from '../../source/sources.js'
import { refusal } from '../../terminal/refusal.js'
import type { ConfigLoad, LoadedConfig } from '../loading/loaded-config.js'
import { runConfig } from '../loading/run-config.js'
import type { ConstraintNamer } from '../names.js'
import type { OrmContext } from '../orm.js'
import { type DataSourceDetails, NEST_ROOT } from './data-source.js'
import { configuredSchema } from './default-schema.js'
import { isOutOfReach } from './find-data-source.js'
import { namerOf } from './naming.js'
import { DECLARES } from './schema.js'

/** TypeORM has no file of settings: they are wherever the application's code makes its data source. */
export interface TypeOrmConfig {
  /** Every file that may hold an entity, a migration or a setting. */
  readonly files: readonly SourceFile[]
  readonly entityFiles: readonly SourceFile[]
  /** Those that may hold a migration of the data source. */
  readonly migrationFiles: readonly SourceFile[]
  /** The file whose data source lists the migrations. */
  readonly dataSource: SourceFile | undefined
  /** The schema that a migration has to choose for itself, as TypeORM's sessions are in another. */
  readonly schema: string | undefined
  readonly namer: ConstraintNamer
  /** Whether a declaration without a name is known to get TypeORM's default one. */
  readonly hasDefaultNames: boolean
  /** What the data source said when it ran. Absent if none could be loaded. */
  readonly loaded: (DataSourceDetails & Pick<LoadedConfig, 'path' | 'files'>) | undefined
}

const SETTING = /\bmigrations\s*[:,]|namingStrategy|\bsynchronize\s*[:,]/
const MIGRATION = /\bup\s*\(\s*\w*([rR]unner|\bqr?\b)/

export function readConfig(context: OrmContext): TypeOrmConfig {
  const { project, draft, loaded: config } = context
  const pattern = new RegExp(`${DECLARES.source}|${SETTING.source}|${MIGRATION.source}`)
  const files = sourcesMatching(project, draft, pattern)
  const entityFiles = files.filter((file) => DECLARES.test(file.text))
  const details = config?.details as DataSourceDetails | undefined
  const loaded = config && details && { ...details, path: config.path, files: config.files }
  const listing = files.filter(
    (file) => /DataSource|TypeOrm/.test(file.text) && configValue(file, 'migrations'),
  )
  const own = listing.find(({ path }) => loaded?.files.includes(path))
  // A compiled data source has run none of the source files.
  const ranSource =
    /\.[cm]?ts$/.test(loaded?.path ?? '') || files.some(({ path }) => loaded?.files.includes(path))
  const dataSource = own ?? (ranSource ? undefined : listing[0])
  const migrationFiles = (ranSource && listedAmong(files, loaded?.migrations)) || files
  return {
    files,
    entityFiles,
    migrationFiles,
    dataSource,
    schema: configuredSchema(context),
    namer: namerOf(context),
    hasDefaultNames: loaded
      ? loaded.naming === 'default'
      : !files.some(({ text }) => /namingStrategy/.test(text)),
    loaded,
  }
}

/** The files of the data source's migrations. Absent if its patterns name compiled files, which may be out of date. */
function listedAmong(
  files: readonly SourceFile[],
  listed: DataSourceDetails['migrations'],
): SourceFile[] | undefined {
  if (!listed) return undefined
  const isMatched = ({ path }: SourceFile): boolean => listed.files.some((file) => resolve(file) === path)
  if (listed.files.length > 0 && !files.some(isMatched)) return undefined
  return files.filter((file) => isMatched(file) || listed.classNames.some((name) => file.text.includes(name)))
}

/**
 * TypeORM's own command can load neither a NestJS module nor a data source that is not exported. Where one of those
 * fails and `--url` gives the database, the command goes on, and refuses whatever their source leaves in doubt.
 */
export async function loadConfig(load: ConfigLoad): Promise<LoadedConfig | undefined> {
  const { project, path, needsConnection } = load
  if (isOutOfReach(project, path)) {
    if (needsConnection) throw refusal('It does not export its data source')
    return undefined
  }
  try {
    return await runConfig(new URL('./read-config.js', import.meta.url), load)
  } catch (error) {
    if (needsConnection || project.config !== undefined || !NEST_ROOT.test(readText(path))) throw error
    return undefined
  }
}
