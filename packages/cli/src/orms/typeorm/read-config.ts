// Loads a data source as TypeORM's own command does, and never starts it. `initialize()` is where TypeORM connects,
// synchronizes and migrates, so it is replaced before the file runs, by a call that never returns.
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import type { Reference } from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'
import { readText } from '../../project/read-text.js'
import type { ImportFile, LiveReading } from '../loading/loaded-config.js'
import {
  type DataSourceDetails,
  type LiveColumn,
  type LiveDataSource,
  type LiveEntity,
  type LiveNamingStrategy,
  type LoadedEntity,
  NEST_ROOT,
} from './data-source.js'
import { connectionOf, schemaOf } from './dialects.js'
import { nestDataSource } from './read-nest-module.js'

interface TypeOrmClasses {
  readonly DataSource: { readonly prototype: LiveDataSource }
  readonly DefaultNamingStrategy: { readonly prototype: LiveNamingStrategy }
}

/** The methods on which the names of keys and indexes depend. */
const CONSTRAINT_METHODS = ['primaryKeyName', 'foreignKeyName', 'indexName', 'getTableName']

export async function readConfigFile(path: string, importFile: ImportFile): Promise<LiveReading> {
  const require = createRequire(path)
  const main = require.resolve('typeorm')
  const { DataSource, DefaultNamingStrategy } = require(main) as TypeOrmClasses
  const isModule = NEST_ROOT.test(readText(path))
  let isInFactory = false
  const started = new Set<LiveDataSource>()
  const firstStart = new Promise<void>((resolve) => {
    DataSource.prototype.initialize = function (this: LiveDataSource): Promise<never> {
      // One that an imported file starts may be another than this file's own.
      if (isModule ? isInFactory : isCalledFrom(path)) {
        started.add(this)
        resolve()
      }
      return new Promise(() => {})
    }
  })
  // TypeORM imports the files that patterns name through this module.
  const imports = require(join(dirname(main), 'util/ImportUtils.js')) as Record<string, unknown>

  // A file that waits for its data source to start never gets to its end.
  const stalled = firstStart.then(() => setImmediate()).then(() => [...started])
  const exports = async (): Promise<Record<string, unknown>> => {
    if (!isModule) return importFile(path)
    const make = await nestDataSource(path, importFile)
    isInFactory = true
    return { default: await make() }
  }
  const [source, ...others] = await Promise.race([exports().then(dataSourcesIn), stalled])
  if (!source || others.length > 0) throw new Error('It must export exactly one DataSource')
  const { synchronize, migrations, migrationsTableName } = source.options
  const build = async (options: object, load: ImportFile): Promise<readonly LiveEntity[]> => {
    imports.importOrRequireFile = async (file: string): Promise<unknown[]> => [await load(file), 'commonjs']
    source.setOptions({ subscribers: [], ...options })
    // TypeORM may object to the entities, as between an edit and its migration. The connection is still known.
    return source.buildMetadatas().then(
      () => source.entityMetadatas,
      () => [],
    )
  }
  const entities = await build({ migrations: [] }, oneAtATime(importFile))
  const listed: unknown[] = Object.values(migrations ?? {})
  const classNames = listed.flatMap((entry) => (typeof entry === 'function' ? entry.name : []))
  const patterns = listed.filter((entry) => typeof entry === 'string')
  const matched: string[] = []
  // Only their paths are needed, and a project may have hundreds.
  await build({ entities: [], migrations: patterns }, async (file) => {
    matched.push(file)
    return {}
  })
  const isKnown = migrations !== undefined && (patterns.length === 0 || matched.length > 0)
  const details: DataSourceDetails = {
    synchronize: Boolean(synchronize),
    naming: namingOf(source.namingStrategy, DefaultNamingStrategy.prototype),
    migrationsTableName,
    migrationPatterns: patterns,
    migrations: isKnown ? { files: matched, classNames } : undefined,
    entities: entities.map(namesOf),
    references: entities.flatMap((entity) => referencesOf(entity, schemaOf(source))),
  }
  return {
    connection: connectionOf(source),
    schema: schemaOf(source),
    details,
    answer: ({ method, args }) => source.namingStrategy[method]?.(...args),
  }
}

function namingOf(strategy: LiveNamingStrategy, usual: LiveNamingStrategy): DataSourceDetails['naming'] {
  const isUsual = (method: string): boolean => strategy[method] === usual[method]
  if (!CONSTRAINT_METHODS.every(isUsual)) return 'own-constraints'
  const methods = Object.getOwnPropertyNames(usual)
  return methods.every(isUsual) ? 'default' : 'own'
}

/** The loader would run a file twice that two imports reach at once, and TypeORM would see two classes. */
function oneAtATime(importFile: ImportFile): ImportFile {
  let previous: ReturnType<ImportFile> = Promise.resolve({})
  return (path) => {
    previous = previous.then(() => importFile(path))
    return previous
  }
}

function isCalledFrom(path: string): boolean {
  const { stack = '' } = new Error()
  const [, , , caller = ''] = stack.split('\n')
  return caller.includes(path) || caller.includes(pathToFileURL(path).href)
}

async function dataSourcesIn(exported: Record<string, unknown>): Promise<LiveDataSource[]> {
  const values = await Promise.all([exported, exported.default, ...Object.values(exported)])
  const sources = values.filter(isDataSource)
  // The loader wraps a default export, so that one data source can show as two objects.
  return sources.filter((source, at) => sources.findIndex(({ options }) => options === source.options) === at)
}

function isDataSource(value: unknown): value is LiveDataSource {
  return (value as Record<string, unknown> | undefined)?.['@instanceof'] === Symbol.for('DataSource')
}

function namesOf({ name, tableName, columns }: LiveEntity): LoadedEntity {
  const names = columns.map((column) => [column.propertyPath, column.databaseName])
  return { entityName: name, tableName, columns: Object.fromEntries(names) }
}

function referencesOf({ relations }: LiveEntity, usualSchema: string | undefined): Reference[] {
  const tableOf = ({ entityMetadata: { tableName, schema } }: LiveColumn): TableName => ({
    name: tableName,
    schema: schema === usualSchema ? undefined : schema,
  })
  const sides = relations.flatMap(({ joinColumns, inverseJoinColumns }) => [joinColumns, inverseJoinColumns])
  return sides.flatMap((columns) => {
    const [first] = columns
    if (!first?.referencedColumn) return []
    return {
      table: tableOf(first),
      columns: columns.map((column) => column.databaseName),
      target: tableOf(first.referencedColumn),
      targetColumns: columns.flatMap((column) => column.referencedColumn?.databaseName ?? []),
    }
  })
}
