import type { Project } from '../project/project.js'
import { withVariables } from '../project/variables.js'
import { usageError } from '../terminal/usage-error.js'
import { describeServer, type ServerAddress } from './address.js'
import { chooseDriver } from './choose-driver.js'
import type { ServerConnector } from './connector.js'
import { type DatabaseTarget, type DriverSession, notConnected, type Opened } from './driver.js'

const TLS_OFF = /^(disabled?|false|0)$/i

/** Hands the target's URL and options to the project's driver, which alone decides what they mean. */
export async function openServer(
  project: Project,
  server: ServerConnector,
  address: ServerAddress,
  target: DatabaseTarget,
): Promise<Opened> {
  const { dialect } = server
  const { source } = target
  if (server.needsDatabase && address.database === undefined) {
    throw usageError(
      `${source} names no database. Write it as ${address.scheme}://user:password@host/database.`,
    )
  }
  assertTlsIsRead(server, address, target)
  const drivers = server.drivers.filter(({ module }) => module === (target.driver ?? module))
  const openDriver = chooseDriver(project, drivers)
  const settings = { ...target, url: target.url === undefined ? undefined : address.url }
  const open = (): Promise<DriverSession> => openDriver(settings)
  return withVariables(target.variables, async () => {
    const link = await open().catch((cause: unknown) => {
      throw notConnected(`${describeServer(address)} (from ${source})`, cause)
    })
    try {
      if (dialect.autocommit) await link.run(dialect.autocommit.turnOn.text(dialect), [])
      const reached = { ...address, ...link.server }
      const opened = { link, dialect, description: describeServer(reached) }
      return (await server.prepare?.(opened, reached, target, open)) ?? opened
    } catch (error) {
      await link.close().catch(() => {})
      throw error
    }
  })
}

/** A URL that asks for TLS only in another client's words would be opened in plain text. */
function assertTlsIsRead(
  { tls }: ServerConnector,
  { parameters }: ServerAddress,
  target: DatabaseTarget,
): void {
  const asking = [...parameters].filter(([name, value]) => name.startsWith('ssl') && !TLS_OFF.test(value))
  const [first] = asking
  if (!first || target.options?.ssl || tls.parameters.some((name) => parameters.has(name))) return
  throw usageError(
    `${target.source} asks for TLS with "${first[0]}", which the driver does not read. Write it as the driver does, as in ${tls.example}.`,
  )
}
