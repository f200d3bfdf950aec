import type { DataSource, ObjectLiteral, QueryRunner } from 'typeorm'
import { knownIfOpen } from '../host/raw-transactions.js'
import { Gate } from '../single-connection/gate.js'
import { around, firstTime } from './around.js'
import { withoutBigints } from './reads.js'

const GATE: unique symbol = Symbol.for('keywright.typeorm.gate')

/**
 * Makes a driver with one connection behave like a pool of one. TypeORM gives all callers on SQLite the
 * same query runner, so that one caller's rollback would erase the writes of another.
 */
export function gateRunners(dataSource: DataSource): Gate {
  const { driver } = dataSource
  const known: Gate | undefined = Reflect.get(driver, GATE)
  if (known) return known
  const timeoutMs = Reflect.get(driver.options, 'timeout') ?? Reflect.get(driver.options, 'busyTimeout')
  const gate = new Gate(timeoutMs, () => knownIfOpen(dataSource))
  Object.defineProperty(driver, GATE, { value: gate })
  const statements = new WeakMap<object, unknown>()
  const guard = (runner: QueryRunner): QueryRunner => {
    type Query = (sql: string, parameters?: unknown, structured?: boolean) => Promise<unknown>
    around(runner, 'query', (_, query: Query, sql, parameters, structured) =>
      gate.statement(runner, sql, (text) => query(text, parameters, structured)),
    )
    around(runner, 'release', async (_, release: () => Promise<void>) => {
      while (gate.isHeldBy(runner) && runner.isTransactionActive) await runner.rollbackTransaction()
      await release()
    })
    return runner
  }
  const shared: QueryRunner | undefined = Reflect.get(driver, 'queryRunner')
  if (shared) guard(shared)
  around(driver, 'createQueryRunner', (_, create: (mode: string) => QueryRunner, mode) => {
    const connection: object | undefined = Reflect.get(driver, 'databaseConnection')
    if (!connection) return guard(create(mode))
    Reflect.set(driver, 'queryRunner', undefined)
    const runner = create(mode)
    // Prepared statements belong to the connection.
    if (statements.has(connection)) Reflect.set(runner, 'stmtCache', statements.get(connection))
    else statements.set(connection, Reflect.get(runner, 'stmtCache'))
    return guard(runner)
  })
  return gate
}

interface PgliteResult {
  readonly rows?: ObjectLiteral[]
  readonly affectedRows?: number
  rowCount?: number | undefined
}

/** typeorm-pglite passes on PGlite's own results, in which TypeORM may find no count of changed rows. */
export async function completePgliteResults(dataSource: DataSource): Promise<void> {
  const runner = dataSource.createQueryRunner()
  const connection: object = await runner.connect()
  await runner.release()
  if (!firstTime(connection, 'results')) return
  around(connection, 'query', async (_, query: (...args: unknown[]) => Promise<PgliteResult>, ...args) => {
    const result = await query(...args)
    if (result?.rows) {
      result.rowCount ??= result.affectedRows
      withoutBigints(result.rows)
    }
    return result
  })
}
