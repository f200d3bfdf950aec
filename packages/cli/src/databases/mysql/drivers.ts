import { loadModule } from '../../project/modules.js'
import {
  CONNECT_TIMEOUT_MS,
  type DriverPackage,
  type DriverSession,
  type QueryResult,
  type RawRow,
  type ServerTarget,
} from '../driver.js'

type MysqlAnswer = RawRow[] | { affectedRows?: number }

interface MysqlConnection {
  on(event: 'error', listener: () => void): void
  query(text: string): Promise<unknown>
  execute(text: string, values: readonly unknown[]): Promise<unknown>
  end(): Promise<void>
}

/** mysql2 and mariadb differ only in a few options and in how they wrap an answer. */
function mysqlDriver(
  module: string,
  extra: object,
  unwrap: (answer: unknown) => MysqlAnswer,
): DriverPackage<ServerTarget> {
  return {
    module,
    async open(path, target): Promise<DriverSession> {
      const { host, port, user, password, database, tls, parameters } = target
      const driver = loadModule<{ createConnection(options: object): Promise<MysqlConnection> }>(path)
      const connection = await driver.createConnection({
        ...(host?.startsWith('/') ? { socketPath: host } : { host, port }),
        ...{ user, password, database },
        ssl: tls && { ...tls, verifyIdentity: tls.checkServerIdentity === undefined },
        connectTimeout: CONNECT_TIMEOUT_MS,
        supportBigNumbers: true,
        bigNumberStrings: true,
        dateStrings: true,
        allowPublicKeyRetrieval: parameters.get('allowpublickeyretrieval') === 'true',
        ...extra,
      })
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

export const mysqlDrivers: readonly DriverPackage<ServerTarget>[] = [
  mysqlDriver('mysql2/promise', {}, (answer) => (answer as [MysqlAnswer])[0]),
  mysqlDriver('mariadb', { autoJsonMap: false }, (answer) => answer as MysqlAnswer),
]
