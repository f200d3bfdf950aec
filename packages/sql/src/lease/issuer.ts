import { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { Session } from '../connection.js'
import type { EntityModel, KeyField } from '../host.js'
import type { Task } from '../task.js'
import { firstFreeApp } from './app-stock.js'
import { APP_COUNTER, issueApp, MAX_APP_ID, type Partition, takePartition } from './apps.js'
import { takeBlock } from './blocks.js'
import { CountedColumn } from './column.js'
import type { CounterRange } from './counters.js'
import type { LeaseLine } from './line.js'

const NEED = 'Keys for offline clients are leased'

/**
 * Leases for holders outside this process, such as offline clients, from the same counters. Each runs on the
 * session that it is given. In a transaction the counter stays locked until that ends, and the result may
 * be passed on only once it has committed.
 */
export class Issuer<Tx> {
  readonly #line: LeaseLine<Tx>
  readonly #appColumns: readonly CountedColumn[]

  constructor(line: LeaseLine<Tx>, appColumns: readonly CountedColumn[]) {
    this.#line = line
    this.#appColumns = appColumns
  }

  /** An application id that none of the handle's `appId()` columns holds. */
  application(label: string, session: Session<Tx>): Task<number> {
    const columns = this.#appColumns
    return this.#line.on(session, NEED, function* (ledger): Task<number> {
      const min = yield* firstFreeApp(ledger, columns)
      return yield* issueApp(ledger, label, { name: APP_COUNTER, min, max: MAX_APP_ID })
    })
  }

  /** A new application id and its keys in a `partitioned()` column. */
  partition(model: EntityModel<Tx>, field: KeyField, label: string, session: Session<Tx>): Task<Partition> {
    const { source } = definitionOf(field.strategy)
    if (source.kind !== 'partitioned') throw wrongStrategy(model, field, 'partitioned()')
    const column = new CountedColumn(model.table, field)
    return this.#line.on(session, NEED, function* (ledger): Task<Partition> {
      const bounds = yield* column.bounds(ledger)
      column.refuseGenerator(bounds)
      return yield* takePartition(ledger, bounds, source.size, label)
    })
  }

  /** Keys of a `pooled()` or `hilo()` column: at least one, and usually `count`. */
  keys(model: EntityModel<Tx>, field: KeyField, count: number, session: Session<Tx>): Task<CounterRange[]> {
    const { kind } = definitionOf(field.strategy).source
    if (kind !== 'pooled' && kind !== 'hilo') throw wrongStrategy(model, field, 'pooled() or hilo()')
    if (!Number.isSafeInteger(count) || count < 1) {
      throw new KeywrightError('INVALID_OPTION', 'Ask for a whole number of keys, at least one.')
    }
    const column = new CountedColumn(model.table, field)
    return this.#line.on(session, NEED, function* (ledger): Task<CounterRange[]> {
      return yield* takeBlock(ledger, column, yield* column.bounds(ledger), count)
    })
  }
}

function wrongStrategy<Tx>(model: EntityModel<Tx>, field: KeyField, wanted: string): KeywrightError {
  return new KeywrightError(
    'INVALID_OPTION',
    `"${model.name}.${field.property}" uses ${field.strategy.name}(), and this needs ${wanted}.`,
  )
}
