import { Buffer } from 'node:buffer'
import { randomBytes } from 'node:crypto'
import { hostname } from 'node:os'
import { KeywrightError } from '@keywright/core'
import { sql } from '../statement.js'
import { APP_LABEL_BYTES, appTable } from '../tables/leases.js'
import type { Task } from '../task.js'
import {
  type Bounds,
  type CounterRange,
  claimPartitions,
  outOfRange,
  readCounter,
  takeRange,
} from './counters.js'
import { integer, type Ledger, larger, smaller } from './ledger.js'

/** The one counter of application ids, for `appId()`, `partitioned()` and remote clients alike. */
export const APP_COUNTER = 'keywright_apps.id'
export const MAX_APP_ID: bigint = 2n ** 31n - 1n

/** An entry of the registry of application ids. */
export interface Application {
  readonly appId: number
  /** The label that its holder gave, by default the host name and process id. */
  readonly label: string
  /** By the database's clock. */
  readonly issuedAt: Date
}

export interface Partition extends CounterRange {
  readonly appId: number
}

/** Issues and records an application id. `within` is the user's own limit, such as a column's. */
export function* issueApp(ledger: Ledger, label: string, within?: Bounds, token?: bigint): Task<number> {
  if (Buffer.byteLength(label) > APP_LABEL_BYTES || label.includes('\0')) {
    throw new KeywrightError(
      'INVALID_OPTION',
      `An application's label has at most ${APP_LABEL_BYTES} bytes and no NUL character. Use a shorter, plain one.`,
    )
  }
  const { dialect } = ledger
  const apps = ledger.name(appTable)
  const [top] = yield* ledger.query(sql`select ${dialect.asText(sql`max(id)`)} as id from ${apps}`)
  const min = larger(BigInt(top?.id ?? 0) + 1n, within?.min ?? 1n)
  const assertFits = (id: bigint): void => {
    if (!within || id <= within.max) return
    throw new KeywrightError(
      'KEYS_EXHAUSTED',
      `"${within.name}" has run out of keys: its column has no room for application ids above ${within.max}. Widen it with "keywright generate widen".`,
    )
  }
  // Checked before as well, so that a holder who keeps trying uses up no ids.
  if (within) assertFits(larger(min, (yield* readCounter(ledger, APP_COUNTER)).next))
  const { start: id } = yield* takeRange(ledger, { name: APP_COUNTER, min, max: MAX_APP_ID }, 1)
  assertFits(id)
  yield* ledger.execute(
    sql`insert into ${apps} (id, label, issued_at_ms, token)
    values (${id}, ${dialect.bytes(label)}, ${dialect.nowMs}, ${token ?? sql`null`})`,
  )
  return Number(id)
}

/** Issues an application id whose partition lies above every key in use, and starts within the bounds. */
export function* takePartition(
  ledger: Ledger,
  bounds: Bounds,
  size: number,
  label: string,
  token?: bigint,
): Task<Partition> {
  const width = BigInt(size)
  const firstAbove = (key: bigint): bigint => (key + width - 1n) / width
  const { name } = bounds
  const counter = yield* readCounter(ledger, name)
  const free = larger(bounds.min, counter.next)
  if (firstAbove(free) * width > bounds.max) throw outOfRange(bounds)
  const min = firstAbove(free)
  // Every table draws on the same ids, so the old keys of one must not use most of them up.
  if (min > MAX_APP_ID / 2n && min > (yield* readCounter(ledger, APP_COUNTER)).next) {
    throw new KeywrightError(
      'INVALID_OPTION',
      `"${name}" has keys up to ${free - 1n}, too high for partitions of ${size}. Use a larger size, or hilo().`,
    )
  }
  const isClaimed = counter.partitionSize === width && counter.max === bounds.max
  const frozen = isClaimed ? counter.next : yield* claimPartitions(ledger, bounds, width)
  const appId = yield* issueApp(
    ledger,
    label,
    {
      name,
      min: larger(min, firstAbove(frozen)),
      max: bounds.max / width,
    },
    token,
  )
  const start = BigInt(appId) * width
  return { appId, start, end: smaller(start + width, bounds.max + 1n) }
}

export function* findApp(ledger: Ledger, appId: number): Task<Application | undefined> {
  const { dialect } = ledger
  const [row] = yield* ledger.query(sql`
    select ${dialect.selectBytes(sql`label`)} as label, ${dialect.asText(sql`issued_at_ms`)} as issued
    from ${ledger.name(appTable)} where id = ${appId}`)
  if (!row) return undefined
  const issuedAt = new Date(Number(integer(row, 'issued')))
  return { appId, label: dialect.decodeBytes(row.label ?? ''), issuedAt }
}

export function defaultLabel(): string {
  return `${hostname().slice(0, 60)}:${process.pid}`
}

export function newToken(): bigint {
  return randomBytes(8).readBigUInt64BE() >> 1n
}

/** Whether an id that was issued inside a transaction is still this holder's, and was not rolled back. */
export function* stillIssued(ledger: Ledger, appId: number, token: bigint): Task<boolean> {
  const found = yield* ledger.query(sql`
    select ${ledger.dialect.asText(sql`id`)} as id from ${ledger.name(appTable)}
    where id = ${appId} and token = ${token}`)
  return found.length === 1
}
