import type { Project } from '../project/project.js'
import { usageError } from '../terminal/usage-error.js'
import { describeServer, serverAddress } from './address.js'
import { chooseDriver } from './choose-driver.js'
import type { ServerConnector } from './connector.js'
import { notConnected, type Opened } from './driver.js'
import { tlsAttempts } from './tls.js'

/** `rest` is the URL after its scheme, and `source` says where it came from. */
export async function openServer(
  project: Project,
  server: ServerConnector,
  rest: string,
  source: string,
): Promise<Opened> {
  const { dialect } = server
  const address = serverAddress(server.schemes[0], rest, source)
  const description = describeServer(address)
  if (server.needsDatabase && address.database === undefined) {
    throw usageError(
      `${source} names no database. Write it as ${address.scheme}://user:password@host/database.`,
    )
  }
  const open = chooseDriver(project, server.drivers)
  let cause: unknown
  for (const tls of tlsAttempts(address, server.tlsMode)) {
    const link = await open({ ...address, tls }).catch((error: unknown) => {
      // A wrong password over TLS says more than what the attempt without it then meets.
      if (!/denied|authentication failed/i.test(String(cause))) cause = error
    })
    if (!link) continue
    try {
      if (dialect.autocommit) await link.run(dialect.autocommit.turnOn.text(dialect), [])
      const opened = { link, dialect, description }
      return (await server.prepare?.(opened, address, () => open({ ...address, tls }))) ?? opened
    } catch (error) {
      await link.close().catch(() => {})
      throw error
    }
  }
  throw notConnected(`${description} (from ${source})`, cause)
}
