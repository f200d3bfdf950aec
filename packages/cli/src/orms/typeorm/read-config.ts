// Loads a data source as TypeORM's own command does, and never starts it. `initialize()` is where TypeORM connects,
// synchronizes and migrates, so it is replaced before the file runs, by a call that never returns.
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import type { Reference } from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'
import type { ConfigReading, ImportFile } from '../loading/loaded-config.js'
import type {
  DataSourceDetails,
  LiveColumn,
  LiveDataSource,
  LiveEntity,
  LoadedEntity,
} from './data-source.js'
import { connectionOf, schemaOf } from './dialects.js'

export async function readConfigFile(path: string, importFile: ImportFile): Promise<ConfigReading> {
  const require = createRequire(path)
  const main = require.resolve('typeorm')
  const { DataSource } = require(main) as { DataSource: { prototype: LiveDataSource } }
  const started = new Set<LiveDataSource>()
  const firstStart = new Promise<void>((resolve) => {
    DataSource.prototype.initialize = function (this: LiveDataSource): Promise<never> {
      // One that an imported file starts may be another than this file's own.
      if (isCalledFrom(path)) {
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
  const [source, ...others] = await Promise.race([importFile(path).then(dataSourcesIn), stalled])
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
    migrationsTableName,
    migrations: isKnown ? { files: matched, classNames } : undefined,
    entities: entities.map(namesOf),
    references: entities.flatMap((entity) => referencesOf(entity, schemaOf(source))),
  }
  return { connection: connectionOf(source), schema: schemaOf(source), details }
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
