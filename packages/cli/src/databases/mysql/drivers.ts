import { loadModule } from '../../project/modules.js'
import { withParameters } from '../address.js'
import {
  CONNECT_TIMEOUT_MS,
  type DatabaseTarget,
  type DriverPackage,
  type DriverSession,
  type QueryResult,
  type RawRow,
} from '../driver.js'

type MysqlAnswer = RawRow[] | { affectedRows?: number }

interface MysqlConnection {
  on(event: 'error', listener: () => void): void
  query(text: string): Promise<unknown>
  execute(text: string, values: readonly unknown[]): Promise<unknown>
  end(): Promise<void>
}

/** The application's choice of how values are sent and read. Keywright makes its own. */
const VALUE_OPTIONS =
  /^(charset|collation|flags|debug|typeCast|rowsAsArray|metaAsArray|nestTables|namedPlaceholders|decimalNumbers|\w+AsNumber)$/

const EXACT_VALUES = { supportBigNumbers: true, bigNumberStrings: true, dateStrings: true }

/** mysql2 and mariadb differ only in a few options and in how they wrap an answer. */
function mysqlDriver(
  module: string,
  scheme: string,
  extra: object,
  unwrap: (answer: unknown) => MysqlAnswer,
): DriverPackage<DatabaseTarget> {
  return {
    module,
    async open(path, target): Promise<DriverSession> {
      const driver = loadModule<{ createConnection(settings: object | string): Promise<MysqlConnection> }>(
        path,
      )
      const connection = await driver.createConnection(
        settingsOf(target, scheme, { ...EXACT_VALUES, ...extra }),
      )
      // The next query reports a lost connection.
      connection.on('error', () => {})
      return {
        async run(text, values): Promise<QueryResult> {
          // The server binds values: the client would take a `?` inside a quoted name for a placeholder.
          const answer = unwrap(
            await (values.length > 0 ? connection.execute(text, values) : connection.query(text)),
          )
          return Array.isArray(answer)
            ? { rows: answer, count: 0 }
            : { rows: [], count: Number(answer.affectedRows ?? 0) }
        },
        close: () => connection.end(),
      }
    },
  }
}

/** Each driver takes either a URL or options. */
function settingsOf({ url, options = {} }: DatabaseTarget, scheme: string, own: object): object | string {
  if (url === undefined) {
    const kept = Object.entries(options).filter(([name]) => !VALUE_OPTIONS.test(name))
    return { connectTimeout: CONNECT_TIMEOUT_MS, ...Object.fromEntries(kept), ...own }
  }
  const spelled = url.replace(/^\w+/, scheme).replace(/(?<=[?&])socket=/, 'socketPath=')
  const timeout = /[?&]connectTimeout=/.test(url) ? {} : { connectTimeout: CONNECT_TIMEOUT_MS }
  const tls = options.ssl ? { ssl: JSON.stringify(options.ssl) } : {}
  return withParameters(spelled, VALUE_OPTIONS, { ...timeout, ...tls, ...own })
}

export const mysqlDrivers: readonly DriverPackage<DatabaseTarget>[] = [
  mysqlDriver('mysql2/promise', 'mysql', {}, (answer) => (answer as [MysqlAnswer])[0]),
  mysqlDriver('mariadb', 'mariadb', { autoJsonMap: false }, (answer) => answer as MysqlAnswer),
]
