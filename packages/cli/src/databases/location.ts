// Where a target leads, as far as that shows without connecting.
import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { KeywrightError } from '@keywright/core'
import { PROXY_SCHEMES, SCHEMA_FOLDERS } from '../orms/index.js'
import { type Project, shown } from '../project/project.js'
import { usageError } from '../terminal/usage-error.js'
import { describeServer, filePath, type ServerAddress, serverAddress, splitUrl } from './address.js'
import type { FileConnector, ServerConnector } from './connector.js'
import type { DatabaseTarget } from './driver.js'
import { DATABASE_HELP, FILES, SERVERS, SERVICE_SCHEMES } from './index.js'

export const IN_MEMORY = ':memory:'

const THIS_MACHINE = /^(localhost|127\.0\.0\.1|::1)$/

type Destination =
  | { readonly server: ServerConnector; readonly address: ServerAddress }
  | { readonly file: FileConnector; readonly path: string }

interface DatabaseLocation {
  /** Equal for two targets that lead to the same database and schema, whoever logs in. */
  readonly identity: string
  /** Without a password. */
  readonly description: string
}

/** Throws if the target is nothing that a driver can open. */
export function destinationOf(project: Project, target: DatabaseTarget): Destination {
  const { url = `${target.scheme}://`, source } = target
  const { scheme, rest } = splitUrl(url, source)
  const server = SERVERS.find(({ schemes }) => schemes.includes(scheme))
  if (server)
    return { server, address: addressOf(server, serverAddress(server.schemes[0], rest, source), target) }
  const file = FILES.find(({ schemes, barePath }) =>
    scheme ? schemes.includes(scheme) : barePath?.test(rest),
  )
  if (file) return { file, path: pathOf(project, scheme ? filePath(rest) : rest, target.folder) }
  const isService = [...SERVICE_SCHEMES, ...PROXY_SCHEMES].some((start) => scheme.startsWith(start))
  const hint = isService ? ` Keywright needs a direct connection, which ${scheme}: is not.` : ''
  throw usageError(`${source} must start with ${DATABASE_HELP.schemes}.${hint}`)
}

/** Absent if the target is nothing that a driver can open. */
export function locationOf(project: Project, target: DatabaseTarget): DatabaseLocation | undefined {
  try {
    const destination = destinationOf(project, target)
    if ('path' in destination)
      return { identity: destination.path, description: shown(project, destination.path) }
    const { server, address } = destination
    const host = (address.host ?? 'localhost').toLowerCase().replace(THIS_MACHINE, 'localhost')
    const schema = server.schemaAskedFor?.(address, target)
    return {
      identity: JSON.stringify([address.scheme, host, address.port, address.database, schema]),
      description: describeServer(address, schema),
    }
  } catch (error) {
    if (error instanceof KeywrightError) return undefined
    throw error
  }
}

/** What the URL leaves out comes from the options, and then from the driver's variables and defaults. */
function addressOf(server: ServerConnector, inUrl: ServerAddress, target: DatabaseTarget): ServerAddress {
  const option = (name: string): string | undefined => String(target.options?.[name] ?? '') || undefined
  const defaults = server.defaults(target.variables)
  return {
    ...inUrl,
    host: inUrl.host ?? option('socketPath') ?? option('host') ?? defaults.host,
    port: inUrl.port ?? (Number(option('port')) || defaults.port),
    user: inUrl.user ?? option('user') ?? defaults.user,
    database: inUrl.database ?? option('database') ?? defaults.database,
  }
}

/** Without a `folder` to start from, the file is sought wherever an ORM would keep it. */
function pathOf(project: Project, given: string, folder: string | undefined): string {
  if (given === IN_MEMORY) return given
  if (folder !== undefined) return resolve(folder, given)
  const schemaFolders = SCHEMA_FOLDERS.map((name) => join(project.root, name))
  const places = [project.cwd, project.root, ...schemaFolders].map((base) => resolve(base, given))
  return places.find((place) => existsSync(place)) ?? resolve(project.cwd, given)
}
