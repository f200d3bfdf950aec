import { fileURLToPath } from 'node:url'
import { usageError } from '../terminal/usage-error.js'

export interface ServerAddress {
  /** The usual scheme of its kind of server. */
  readonly scheme: string
  /** A host name, or the path of a socket. */
  readonly host: string | undefined
  readonly port: number | undefined
  readonly user: string | undefined
  readonly database: string | undefined
  /** The URL for a driver: as it was given, but with its user and password percent-encoded. */
  readonly url: string
  /** The query's parameters, with names in lower case and without `-` or `_`. */
  readonly parameters: ReadonlyMap<string, string>
}

/** The shortest user part after which the rest parses, so that a password may hold a bare `@`, `#` or `/`. */
const SERVER = /^\/\/(?:(.*?)@)??(\[[^\]]+\]|[^/?@:#\s]*)(?::(\d+))?(?:\/([^?@]*))?(?:\?([\w.-]+=.*)?)?$/

/** A URL as people paste it, split at its scheme. That is empty if there is none, and `rest` then the whole text. */
export function splitUrl(input: string, source: string): { scheme: string; rest: string } {
  const text = input
    .trim()
    .replace(/^(["'])(.*)\1$/, '$2')
    .replace(/^jdbc:/i, '')
  const unset = /\$\{(\w+)\}/.exec(text)
  if (unset) throw usageError(`${source} uses the variable ${unset[1]}, which is not set.`)
  const [, scheme = '', rest = text] = /^([a-z][\w+]+):(.*)$/i.exec(text) ?? []
  return { scheme: scheme.toLowerCase(), rest }
}

/** Errors name `source` and never repeat the text, which may hold a password. */
export function serverAddress(scheme: string, rest: string, source: string): ServerAddress {
  const match = SERVER.exec(rest)
  if (!match || Number(match[3] ?? 0) > 65_535) {
    const hint = source.includes('.env') ? ' A # there starts a comment, unless the URL is in quotes.' : ''
    throw usageError(
      `${source} is not a URL of the form ${scheme}://user:password@host:port/database.${hint}`,
    )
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
  const login = [user, password]
    .map((part) => encodeURIComponent(decode(part)))
    .join(':')
    .replace(/:$/, '')
  const afterLogin = rest.slice('//'.length + credentials.length).replace(/^@/, '')
  return {
    scheme,
    url: `${scheme}://${login && `${login}@`}${afterLogin}`,
    host: socket ?? (decode(host).replace(/^\[|\]$/g, '') || undefined),
    port: Number(port ?? parameters.get('port')) || undefined,
    user: decode(user) || parameters.get('user'),
    database: decode(database) || parameters.get('dbname'),
    parameters,
  }
}

/** A URL without the parameters whose names match, and with those of `added`. The others stay as they are. */
export function withParameters(url: string, removed: RegExp, added: object = {}): string {
  const [start, query] = splitOnce(url, '?')
  const kept = query.split('&').filter((pair) => pair !== '' && !removed.test(splitOnce(pair, '=')[0]))
  const pairs = [
    ...kept,
    ...Object.entries(added).map(([name, value]) => `${name}=${encodeURIComponent(value)}`),
  ]
  return pairs.length > 0 ? `${start}?${pairs.join('&')}` : start
}

export function filePath(rest: string): string {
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
export function describeServer(
  { scheme, user, host, port, database }: ServerAddress,
  schema?: string,
): string {
  const server = `${user ? `${user}@` : ''}${host ?? 'localhost'}${port ? `:${port}` : ''}`
  return `${scheme}://${server}/${database ?? ''}${schema ? ` (schema ${schema})` : ''}`
}
