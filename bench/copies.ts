import { connectTo, type Database, type RawConnection } from '../test/harness/databases/database.ts'

/** A database beside the benchmark's own. */
export interface Copy extends Pick<Database, 'name' | 'url' | 'connect' | 'query' | 'exec'> {
  /** Ends its connections, so that it can be copied. */
  close(): Promise<void>
}

let made = 0

/** Runs `work` on a new database, and drops it. Copying the files of `template` is much quicker than loading rows. */
export async function withCopy<T>(
  home: Database,
  template: Copy | undefined,
  work: (copy: Copy) => Promise<T>,
): Promise<T> {
  const name = `${home.name}_${++made}`
  const [server] = await home.query("select current_setting('server_version_num')::integer as version")
  // From PostgreSQL 15 the default writes every page to the log.
  const strategy = server?.version >= 150_000 ? ' strategy file_copy' : ''
  await home.exec(`create database ${name}${template ? ` template ${template.name}${strategy}` : ''}`)
  const url = Object.assign(new URL(home.url), { pathname: `/${name}` }).href
  const connections: RawConnection[] = []
  const connect = async (): Promise<RawConnection> => {
    const connection = await connectTo({ kind: 'postgres', name, url })
    connections.push(connection)
    return connection
  }
  const close = async (): Promise<void> => {
    await Promise.allSettled(connections.map((connection) => connection.close()))
  }
  try {
    const { query, exec } = await connect()
    return await work({ name, url, connect, query, exec, close })
  } finally {
    await close()
    await home.exec(`drop database ${name} with (force)`)
  }
}
