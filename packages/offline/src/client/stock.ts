import { KeywrightError } from '@keywright/core'
import { type KeyShape, sourceOf } from '../protocol/key-shape.js'
import type { Wire } from '../protocol/messages.js'
import type { StoredStock } from './records.js'
import type { State } from './state.js'

/** Stands in for the result of a transaction that found no key, so that the stock is topped up outside it. */
export const NO_KEY: unique symbol = Symbol('no key')

/** All two-column keys count under one application id. */
export function stockName({ entity, leased }: KeyShape): string {
  return leased?.route === 'apps' ? 'app' : `keys/${entity}`
}

export function keysIn({ ranges }: StoredStock): number {
  return ranges.reduce((sum, { next, end }) => sum + Number(BigInt(end) - BigInt(next)), 0)
}

/** A new key. It may leave the transaction only once that has committed. */
export async function drawKey(state: State, shape: KeyShape): Promise<Wire | typeof NO_KEY> {
  const { entity, parts, leased, madeOffline } = shape
  if (!madeOffline) {
    throw new KeywrightError(
      'UNSUPPORTED',
      `A client cannot make keys of "${entity}". Use a UUID, pooled(), partitioned(), or appId() with localId().`,
      { entity },
    )
  }
  for (;;) {
    const taken = leased && (await take(state, shape))
    if (leased && !taken) return NO_KEY
    const values = parts.map((part) => {
      const { kind } = sourceOf(part)
      if (kind === 'local') return [part.property, part.strategy.next()]
      return [part.property, kind === 'app-id' ? taken?.appId : taken?.key]
    })
    const key = shape.encode(Object.fromEntries(values))
    // A row that was given its key, or that a copy of this client made, may lie in the stock.
    if (!leased || !(await state.entry(entity, key))) return key
  }
}

async function take(state: State, shape: KeyShape): Promise<{ appId?: number; key: string } | undefined> {
  const stock = await state.stock(stockName(shape))
  const [range] = stock.ranges
  if (!range) return undefined
  const key = range.next
  range.next = String(BigInt(key) + 1n)
  if (range.next === range.end) stock.ranges.shift()
  await state.saveStock(stockName(shape), stock)
  return { appId: range.appId, key }
}

/** Drops the stock that a refused key came from: a copy of this client has it too, or the server forgot it. */
export async function distrustStock(state: State, shape: KeyShape, key: Wire): Promise<void> {
  if (!shape.leased) return
  const value = BigInt(key[shape.leased.property] as string)
  const stock = await state.stock(stockName(shape))
  const cameFrom = stock.ranges.some(({ appId, start, end }) =>
    appId === undefined ? BigInt(start) <= value && value < BigInt(end) : BigInt(appId) === value,
  )
  if (cameFrom) await state.saveStock(stockName(shape), { ranges: [] })
}
