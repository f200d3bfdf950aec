import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { ProjectDraft } from '../../project/draft.js'
import { loadModule, resolveModule } from '../../project/modules.js'
import type { Project } from '../../project/project.js'
import { configValue } from '../../source/config.js'
import type { SourceFile } from '../../source/source-file.js'
import { sourcesMatching } from '../../source/sources.js'
import { optionOf } from '../../source/values.js'
import { refusal } from '../../terminal/refusal.js'
import type { ConstraintNamer } from '../names.js'
import type { OrmContext } from '../orm.js'
import type { ConnectionSource } from '../tooling.js'
import { FILE_KINDS } from './dialects.js'
import { DECLARES } from './schema.js'

/** TypeORM has no file of settings: they are wherever the application's code makes its data source. */
export interface TypeOrmConfig {
  /** Every file that may hold an entity, a migration or a setting. */
  readonly files: readonly SourceFile[]
  readonly entityFiles: readonly SourceFile[]
  /** The file whose data source lists the migrations. */
  readonly dataSource: SourceFile | undefined
  readonly namer: ConstraintNamer
}

const SETTING = /\bmigrations\s*[:,]|namingStrategy|\bsynchronize\s*[:,]/
const MIGRATION = /\bup\s*\(\s*\w*([rR]unner|\bqr?\b)/

export function readConfig({ project, draft }: OrmContext): TypeOrmConfig {
  const pattern = new RegExp(`${DECLARES.source}|${SETTING.source}|${MIGRATION.source}`)
  const files = sourcesMatching(project, draft, pattern)
  const entityFiles = files.filter((file) => DECLARES.test(file.text))
  const dataSource = files.find((file) => /DataSource/.test(file.text) && configValue(file, 'migrations'))
  return { files, entityFiles, dataSource, namer: defaultNamer(project) }
}

export function* connections(project: Project): Iterable<ConnectionSource> {
  for (const file of sourcesMatching(
    project,
    new ProjectDraft(),
    /new (\w+\.)?DataSource\(|TypeOrmModule\.forRoot/,
  )) {
    const settings = file.findAll('ObjectExpression').find((object) => optionOf(object, 'type'))
    yield { file, settings, kind: optionOf(settings, 'type'), fileKinds: FILE_KINDS }
  }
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
