// Gives each measurement a database of its own with the same rows.
import {
  connectTo,
  createDatabase,
  type Database,
  type RawConnection,
} from '../test/harness/databases/database.ts'
import type { ServerKind } from '../test/harness/selection.ts'

/** A database that lasts for one measurement. */
export type Copy = Pick<Database, 'kind' | 'name' | 'url' | 'connect' | 'query' | 'exec'>

/** Runs `work` on a new database, and drops it. */
export type WithCopy = <T>(work: (copy: Copy) => Promise<T>) => Promise<T>

export async function withDatabase<T>(
  kind: ServerKind,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const database = await createDatabase(kind)
  return work(database).finally(database.drop)
}

async function fill(copy: Pick<Copy, 'exec'>, script: string): Promise<void> {
  const start = performance.now()
  await copy.exec(script)
  console.log(`${'loaded in'.padEnd(16)}${((performance.now() - start) / 1000).toFixed(1).padStart(7)} s`)
}

/** Gives `use` the means to make databases that hold what `script` makes. */
export function withCopies(
  kind: ServerKind,
  script: string,
  use: (withCopy: WithCopy) => Promise<void>,
): Promise<void> {
  if (kind === 'postgres') return withPostgresCopies(script, use)
  // MySQL and MariaDB cannot copy a database, so each is loaded anew.
  return use((work) => withDatabase(kind, (copy: Database) => fill(copy, script).then(() => work(copy))))
}

/** Copying the files of a template is much quicker than loading rows. */
function withPostgresCopies(script: string, use: (withCopy: WithCopy) => Promise<void>): Promise<void> {
  return withDatabase('postgres', (home: Database) =>
    withPostgresCopy(
      home,
      'template0',
      async (template: Copy, close: () => Promise<unknown>): Promise<void> => {
        await template.exec(
          "set maintenance_work_mem = '512MB'; set work_mem = '256MB'; set synchronous_commit = off",
        )
        await fill(template, script)
        await template.exec('vacuum (freeze, analyze)')
        // Only a database without connections can be copied.
        await close()
        await use((work) => withPostgresCopy(home, template.name, work))
      },
    ),
  )
}

let made = 0

async function withPostgresCopy<T>(
  home: Database,
  template: string,
  work: (copy: Copy, close: () => Promise<unknown>) => Promise<T>,
): Promise<T> {
  const name = `${home.name}_${++made}`
  const [server] = await home.query("select current_setting('server_version_num')::integer as version")
  // From PostgreSQL 15 the default writes every page to the log.
  const strategy = server?.version >= 150_000 ? ' strategy file_copy' : ''
  await home.exec(`create database ${name} template ${template}${strategy}`)
  const url = Object.assign(new URL(home.url), { pathname: `/${name}` }).href
  const address = { kind: home.kind, name, url }
  const connections: RawConnection[] = []
  const connect = async (): Promise<RawConnection> => {
    const connection = await connectTo(address)
    connections.push(connection)
    return connection
  }
  const close = (): Promise<unknown> =>
    Promise.allSettled(connections.map((connection) => connection.close()))
  try {
    const { query, exec } = await connect()
    return await work({ ...address, connect, query, exec }, close)
  } finally {
    await close()
    await home.exec(`drop database ${name} with (force)`)
  }
}
