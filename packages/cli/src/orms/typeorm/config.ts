import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { loadModule, resolveModule } from '../../project/modules.js'
import type { Project } from '../../project/project.js'
import type { Environment } from '../../project/variables.js'
import { configValue } from '../../source/config.js'
import type { SourceFile } from '../../source/source-file.js'
import { sourcesMatching } from '../../source/sources.js'
import { refusal } from '../../terminal/refusal.js'
import type { LoadedConfig } from '../loading/loaded-config.js'
import { runConfig } from '../loading/run-config.js'
import type { ConstraintNamer } from '../names.js'
import type { OrmContext } from '../orm.js'
import type { DataSourceDetails } from './data-source.js'
import { configuredSchema } from './default-schema.js'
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
  const listing = files.filter((file) => /DataSource/.test(file.text) && configValue(file, 'migrations'))
  const own = listing.find(({ path }) => loaded?.files.includes(path))
  // A compiled data source has run none of the source files.
  const ranSource = files.some(({ path }) => loaded?.files.includes(path))
  const dataSource = own ?? (ranSource && project.config !== undefined ? undefined : listing[0])
  const migrationFiles = (ranSource && listedAmong(files, loaded?.migrations)) || files
  return {
    files,
    entityFiles,
    migrationFiles,
    dataSource,
    schema: configuredSchema(context),
    namer: defaultNamer(project),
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

export function loadConfig(project: Project, path: string, environment: Environment): Promise<LoadedConfig> {
  return runConfig(project, new URL('./read-config.js', import.meta.url), path, environment)
}

type NamingMethod = `${'primaryKey' | 'foreignKey' | 'index'}Name`
type NamingStrategy = Record<NamingMethod, (table: string, columns: readonly string[]) => string>

/** The default naming strategy of the project's own copy of TypeORM. */
function defaultNamer(project: Project): ConstraintNamer {
  const main = resolveModule(project, 'typeorm')
  if (main === undefined) throw refusal("typeorm is not installed. Install the project's dependencies first.")
  // Its own file loads much faster than the whole of TypeORM.
  const path = join(dirname(main), 'naming-strategy/DefaultNamingStrategy.js')
  const module = loadModule<{ DefaultNamingStrategy: new () => NamingStrategy }>(
    existsSync(path) ? path : main,
  )
  const strategy = new module.DefaultNamingStrategy()
  const methods = { primary: 'primaryKey', foreign: 'foreignKey', unique: 'index', index: 'index' } as const
  return (kind, table, columns) => strategy[`${methods[kind]}Name`](table, columns)
}
