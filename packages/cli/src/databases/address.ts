import { fileURLToPath } from 'node:url'
import { usageError } from '../terminal/usage-error.js'

export interface ServerAddress {
  readonly kind: 'postgres' | 'mysql'
  /** A host name, or the path of a socket. */
  readonly host: string | undefined
  readonly port: number | undefined
  readonly user: string | undefined
  readonly password: string | undefined
  readonly database: string | undefined
  /** The query's parameters, with names in lower case and without `-` or `_`. */
  readonly parameters: ReadonlyMap<string, string>
}

export interface FileAddress {
  readonly kind: 'sqlite' | 'pglite'
  readonly path: string
}

type Address = ServerAddress | FileAddress

const SERVERS: Readonly<Record<string, ServerAddress['kind']>> = {
  postgres: 'postgres',
  postgresql: 'postgres',
  mysql: 'mysql',
  mysql2: 'mysql',
  mariadb: 'mysql',
}

/** The shortest user part after which the rest parses, so that a password may hold a bare `@`, `#` or `/`. */
const SERVER = /^\/\/(?:(.*?)@)??(\[[^\]]+\]|[^/?@:#\s]*)(?::(\d+))?(?:\/([^?@]*))?(?:\?([\w.-]+=.*)?)?$/

/** Reads a database URL. Errors name `source` and never repeat the text, which may hold a password. */
export function parseAddress(input: string, source: string): Address {
  const text = input
    .trim()
    .replace(/^(["'])(.*)\1$/, '$2')
    .replace(/^jdbc:/i, '')
  const unset = /\$\{(\w+)\}/.exec(text)
  if (unset) throw usageError(`${source} uses the variable ${unset[1]}, which is not set.`)
  const [, prefix = '', rest = ''] = /^([a-z][\w+]+):(.*)$/i.exec(text) ?? []
  const scheme = prefix.toLowerCase()
  if (scheme === 'file' || scheme === 'sqlite') return { kind: 'sqlite', path: filePath(rest) }
  if (scheme === 'pglite') return { kind: 'pglite', path: filePath(rest) }
  if (scheme === '' && /^[^@=]+\.(db|sqlite3?)$/i.test(text)) return { kind: 'sqlite', path: text }
  const kind = Object.hasOwn(SERVERS, scheme) ? SERVERS[scheme] : undefined
  if (kind === undefined) {
    const proxy = /^(prisma|libsql)/.test(scheme)
      ? ` Keywright needs a direct connection, which ${scheme}: is not.`
      : ''
    throw usageError(`${source} must start with postgres://, mysql://, file: or pglite:.${proxy}`)
  }
  return serverAddress(kind, rest, source)
}

function serverAddress(kind: ServerAddress['kind'], rest: string, source: string): ServerAddress {
  const match = SERVER.exec(rest)
  if (!match || Number(match[3] ?? 0) > 65_535) {
    const hint = source.includes('.env') ? ' A # there starts a comment, unless the URL is in quotes.' : ''
    throw usageError(`${source} is not a URL of the form ${kind}://user:password@host:port/database.${hint}`)
  }
  const [, credentials = '', host = '', port, database = '', query = ''] = match
  const parameters = new Map(
    query.split('&').map((pair): [string, string] => {
      const [name, value] = splitOnce(pair, '=')
      return [name.toLowerCase().replace(/[-_]/g, ''), decode(value)]
    }),
  )
  const [user, password] = splitOnce(credentials, ':')
  const socket = parameters.get('host') ?? parameters.get('socket') ?? parameters.get('socketpath')
  return {
    kind,
    host: socket ?? (decode(host).replace(/^\[|\]$/g, '') || undefined),
    port: Number(port ?? parameters.get('port')) || undefined,
    user: decode(user) || parameters.get('user'),
    password: decode(password) || parameters.get('password'),
    database: decode(database) || parameters.get('dbname'),
    parameters,
  }
}

function filePath(rest: string): string {
  const [path] = splitOnce(rest, '?')
  return path.startsWith('///') ? fileURLToPath(`file:${path}`) : decode(path.replace(/^\/\//, ''))
}

function splitOnce(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator)
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + 1)]
}

/** Text with a bare `%` was not encoded, and is taken as it stands. */
function decode(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

/** The address without its password or parameters. */
export function describeServer({ kind, user, host, port, database }: ServerAddress): string {
  return `${kind}://${user ? `${user}@` : ''}${host ?? 'localhost'}${port ? `:${port}` : ''}/${database ?? ''}`
}
