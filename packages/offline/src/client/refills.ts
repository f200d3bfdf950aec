import { integerText } from '../protocol/fields.js'
import type { KeyShape, LeasedPart } from '../protocol/key-shape.js'
import { isObject } from '../protocol/messages.js'
import type { Local } from './local.js'
import type { Ownership } from './ownership.js'
import { newId, type StoredStock } from './records.js'
import type { State } from './state.js'
import { keysIn, stockName } from './stock.js'
import { BACKGROUND_PAUSE_MS, strangeAnswer } from './transport.js'

/** Tops stocks up from the factory. */
export class Refills {
  readonly #local: Local
  readonly #ownership: Ownership
  readonly #running = new Map<string, Promise<void>>()
  #pausedUntil = 0

  constructor(local: Local, ownership: Ownership) {
    this.#local = local
    this.#ownership = ownership
  }

  /** Tops up if the stock is low, or joins a top-up that is under way. */
  whenLow(shape: KeyShape): Promise<void> {
    return this.#running.get(stockName(shape)) ?? this.#start(shape, false)
  }

  /** Makes a pool full. It joins no earlier attempt, which may be about to fail. */
  async fill(shape: KeyShape): Promise<void> {
    await this.#running.get(stockName(shape))?.catch(() => {})
    await this.#start(shape, true)
  }

  /** A failure is expected while offline. It is reported when it matters, as the cause of `KEYS_EXHAUSTED`. */
  inBackground(shapes: Iterable<KeyShape>, justConnected = false): void {
    if (!justConnected && performance.now() < this.#pausedUntil) return
    for (const shape of shapes) {
      if (!shape.leased) continue
      this.whenLow(shape).catch(() => {
        this.#pausedUntil = performance.now() + BACKGROUND_PAUSE_MS
      })
    }
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#running.values())
  }

  #start(shape: KeyShape, toFull: boolean): Promise<void> {
    const name = stockName(shape)
    const running = this.#lease(shape, toFull).finally(() => {
      if (this.#running.get(name) === running) this.#running.delete(name)
    })
    this.#running.set(name, running)
    return running
  }

  async #lease(shape: KeyShape, toFull: boolean): Promise<void> {
    const { entity, leased, madeOffline } = shape
    if (!leased || !madeOffline) return
    const { route, size, lowWater } = leased
    const name = stockName(shape)
    const isDue = (stock: StoredStock): boolean =>
      keysIn(stock) <= (toFull && route === 'keys' ? size - 1 : lowWater)
    if (!isDue(await this.#local.read((state) => state.stock(name)))) return
    const asked = await this.#local.write(async (state) => {
      const stock = await state.stock(name)
      if (!isDue(stock)) return undefined
      const isNew = stock.asking?.route !== route
      if (!stock.asking || isNew) {
        stock.asking = { id: newId(), route, count: route === 'keys' ? size - keysIn(stock) : undefined }
        await state.saveStock(name, stock)
      }
      return { ...stock.asking, clientId: state.meta.clientId, isNew }
    })
    if (!asked) return
    const body = route === 'apps' ? {} : { entity, count: asked.count }
    const ranges = rangesOf(leased, await this.#ownership.post(route, asked.clientId, body, asked.id))
    await this.#local.write((state) => addRanges(state, name, asked.id, ranges))
    // A repeated request asks for what was missing at its time.
    if (!asked.isNew) await this.#lease(shape, toFull)
  }
}

async function addRanges(
  state: State,
  name: string,
  askedId: string,
  added: StoredStock['ranges'],
): Promise<void> {
  const { ranges, asking } = await state.stock(name)
  if (asking?.id === askedId) await state.saveStock(name, { ranges: [...ranges, ...added] })
}

function rangesOf({ route, size }: LeasedPart, answer: Record<string, unknown>): StoredStock['ranges'] {
  const { appId } = answer
  if (route === 'apps' && Number.isInteger(appId)) {
    return [{ appId: appId as number, start: '1', next: '1', end: String(size + 1) }]
  }
  const ranges = route === 'partitions' ? [answer] : answer.ranges
  if (!Array.isArray(ranges) || ranges.length === 0) throw strangeAnswer(route)
  return ranges.map((range: unknown) => {
    const [start, end] = isObject(range) ? [integerText(range.start), integerText(range.end)] : []
    if (!start || !end || BigInt(start) >= BigInt(end)) throw strangeAnswer(route)
    return { start, next: start, end }
  })
}
