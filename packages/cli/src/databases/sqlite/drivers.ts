import { loadModule } from '../../project/modules.js'
import type { DriverPackage, DriverSession, QueryResult, RawRow } from '../driver.js'

interface SyncStatement {
  columns(): readonly unknown[]
  readonly reader?: boolean
  safeIntegers(on: boolean): unknown
  all(values: readonly unknown[]): RawRow[]
  run(values: readonly unknown[]): { changes: number | bigint }
}

interface SyncDatabase {
  prepare(text: string): SyncStatement
  close(): void
}

/** libsql copies the interface of better-sqlite3. */
function syncDriver(module: string, through: readonly string[]): DriverPackage<string> {
  return {
    module,
    through,
    async open(path, file): Promise<DriverSession> {
      const db = new (loadModule<new (file: string) => SyncDatabase>(path))(file)
      return {
        async run(text, values): Promise<QueryResult> {
          const statement = db.prepare(text)
          statement.safeIntegers(true)
          return (statement.reader ?? statement.columns().length > 0)
            ? { rows: statement.all(values), count: 0 }
            : { rows: [], count: Number(statement.run(values).changes) }
        },
        close: async () => db.close(),
      }
    },
  }
}

interface CallbackDatabase {
  all(text: string, values: readonly unknown[], done: (error: Error | null, rows: RawRow[]) => void): void
  close(done: () => void): void
}

const sqlite3: DriverPackage<string> = {
  module: 'sqlite3',
  async open(path, file): Promise<DriverSession> {
    const { Database } = loadModule<{
      Database: new (file: string, done: (error: Error | null) => void) => CallbackDatabase
    }>(path)
    const db = await new Promise<CallbackDatabase>((resolve, reject) => {
      const opening: CallbackDatabase = new Database(file, (error) =>
        error ? reject(error) : resolve(opening),
      )
    })
    const all = (text: string, values: readonly unknown[]): Promise<RawRow[]> =>
      new Promise((resolve, reject) =>
        db.all(text, values, (error, rows) => (error ? reject(error) : resolve(rows))),
      )
    return {
      async run(text, values): Promise<QueryResult> {
        const rows = await all(text, values)
        const [changed] = await all('select changes() as count', [])
        return { rows, count: Number(changed?.count) }
      },
      close: () => new Promise<void>((resolve) => db.close(resolve)),
    }
  },
}

export const sqliteDrivers: readonly DriverPackage<string>[] = [
  syncDriver('better-sqlite3', []),
  syncDriver('libsql', ['@libsql/client']),
  sqlite3,
]
