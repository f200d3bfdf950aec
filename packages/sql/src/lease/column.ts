import { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { largestOf, readColumnFacts } from '../dialect/column-facts.js'
import { quoteTable, type TableName } from '../dialect/index.js'
import { isAnySpelling } from '../dialect/table-case.js'
import type { KeyField } from '../host.js'
import { raw, type Statement, sql } from '../statement.js'
import { counterTable } from '../tables/leases.js'
import type { Task } from '../task.js'
import { type Bounds, MAX_KEY } from './counters.js'
import { publish } from './events.js'
import { type Ledger, larger, smaller } from './ledger.js'
import { counterName } from './seed.js'
import { WARNING_SHARE } from './status.js'

const COUNTED: readonly string[] = ['hilo', 'pooled', 'partitioned']

export interface ColumnBounds extends Bounds {
  /** What the database fills the column with, if anything. */
  readonly generator: string | undefined
}

export function liveGenerator(table: TableName, column: string, generator: string): KeywrightError {
  return new KeywrightError(
    'UNSUPPORTED',
    `"${counterName(table, column)}" is still filled by the database (${generator}), whose keys would collide with Keywright's. Remove that with "keywright generate adopt ${table.name} --to <strategy>" and migrate.`,
  )
}

/** A user's column of counted keys. It is read anew for each lease, since migrations change it under us. */
export class CountedColumn {
  readonly name: string
  readonly #table: TableName
  readonly #column: string
  readonly #limit: bigint
  /** Whether its keys come from a counter that is named after its table. */
  readonly #hasOwnCounter: boolean
  readonly #blockSize: number | undefined
  #warned = false

  constructor(table: TableName, field: KeyField) {
    const { source, valueType } = definitionOf(field.strategy)
    this.name = ('name' in source ? source.name : undefined) ?? counterName(table, field.column)
    this.#hasOwnCounter = COUNTED.includes(source.kind) && this.name === counterName(table, field.column)
    if (source.kind === 'hilo') this.#blockSize = source.blockSize
    if (source.kind === 'pooled') this.#blockSize = source.size
    this.#table = table
    this.#column = field.column
    this.#limit = [valueType, field.valueType].includes('number') ? BigInt(Number.MAX_SAFE_INTEGER) : MAX_KEY
  }

  /** The keys above the highest in the table that the column can hold. */
  *bounds(ledger: Ledger): Task<ColumnBounds> {
    const { dialect } = ledger
    const { max, generator } = yield* this.facts(ledger)
    const [top] = yield* ledger.query(sql`
      select ${dialect.asText(sql`max(${raw(dialect.quote(this.#column))})`)} as highest${this.#selectOtherSpellings(ledger)}
      from ${raw(quoteTable(dialect, this.#table))}`)
    const [highest] = /^-?\d+(?=(\.\d*)?$)/.exec(top?.highest ?? '0') ?? []
    if (highest === undefined) throw this.#notIntegers()
    const min = larger(BigInt(highest) + 1n, BigInt(top?.free ?? 1))
    return { name: this.name, min, max, generator, blockSize: this.#blockSize }
  }

  *facts(ledger: Ledger): Task<Pick<ColumnBounds, 'max' | 'generator'>> {
    const facts = yield* readColumnFacts(ledger.dialect, ledger.connection, this.#table, this.#column)
    if (!facts) {
      throw new KeywrightError(
        'NOT_SET_UP',
        `${this.#title()} leases its keys, but the database has no such column. Run your migrations first.`,
      )
    }
    const largest = largestOf(facts.type)
    if (largest === undefined) throw this.#notIntegers()
    return { max: smaller(largest, this.#limit), generator: facts.generator }
  }

  refuseGenerator({ generator }: ColumnBounds): void {
    if (generator !== undefined) throw liveGenerator(this.#table, this.#column, generator)
  }

  /** Warns when a lease reaches far into the range: on the channel each time, on the process once. */
  watch(next: bigint, max: bigint): void {
    if (Number(next) < Number(max) * WARNING_SHARE) return
    publish({ type: 'low', name: this.name, next, max })
    if (this.#warned) return
    this.#warned = true
    process.emitWarning(
      `${this.#title()} has used its keys up to ${next - 1n} of ${max}. Widen it before they run out: "keywright generate widen ${this.#table.name}".`,
      { code: 'KEYWRIGHT_KEYS_LOW' },
    )
  }

  /** Selects, as `free`, how far the counter has got under other spellings of the table, such as a migration's. */
  #selectOtherSpellings(ledger: Ledger): Statement {
    const { dialect } = ledger
    if (!dialect.tableCase || !this.#hasOwnCounter) return sql``
    return sql`, (select ${dialect.asText(sql`max(next_value)`)} from ${ledger.name(counterTable)}
      where ${isAnySpelling(dialect, sql`name`, [this.name])} and name <> ${dialect.bytes(this.name)}) as free`
  }

  #title(): string {
    return `"${counterName(this.#table, this.#column)}"`
  }

  #notIntegers(): KeywrightError {
    return new KeywrightError(
      'INVALID_OPTION',
      `${this.#title()} counts its keys, but is not a column of integers. Make it a bigint, or choose a strategy such as uuidv7().`,
    )
  }
}
