import { KeywrightError } from '@keywright/core'
import { checkOptions } from '@keywright/core/internal'
import { pickValues, type RowValues } from '../protocol/fields.js'
import { isObject } from '../protocol/messages.js'
import { asRow, callerOf, keyOf, valuesOf, versionOf } from './arguments.js'
import { describeConflict, resolve } from './conflicts.js'
import { Local } from './local.js'
import { writtenOf } from './model.js'
import { Ownership } from './ownership.js'
import { push } from './push.js'
import type { LocalRecord } from './records.js'
import { Refills } from './refills.js'
import { type Drawing, rowMethods } from './row-methods.js'
import { evict, receive, receiveRemoval } from './server-copies.js'
import { keysIn, NO_KEY, stockName } from './stock.js'
import { Transport } from './transport.js'
import type { ClientOptions, Entities, OfflineClient } from './types.js'

const OPTIONS = ['url', 'store', 'entities', 'caller', 'headers', 'fetch', 'timeoutMs']

/**
 * Creates and edits rows with or without a connection. It tops its keys up by itself: now, when the browser
 * comes online, and when a stock runs low. Writes are sent by `sync()`. Throws `INVALID_OPTION`.
 */
export function offlineClient<const S extends Entities>(options: ClientOptions<S>): OfflineClient<S> {
  checkOptions('offlineClient', options, OPTIONS)
  const local = new Local(options, { synced: true, caller: callerOf(options) })
  const transport = new Transport(options)
  const ownership = new Ownership(local, transport)
  const refills = new Refills(local, ownership)
  const shapes = [...local.models.values()].map((model) => model.shape)
  const connected = (): void => {
    ownership.claimInBackground(true)
    refills.inBackground(shapes, true)
  }
  let pushing: Promise<unknown> = Promise.resolve()

  const drawing: Drawing = async ({ name, shape }, work) => {
    for (;;) {
      let left = 0
      const result = await local.write(async (state) => {
        const done = await work(state)
        if (shape.leased) left = keysIn(await state.stock(stockName(shape)))
        return done
      })
      if (result !== NO_KEY) {
        if (shape.leased && left <= shape.leased.lowWater) refills.inBackground([shape])
        return result
      }
      await refills.whenLow(shape).catch((cause: Error) => {
        const message = `"${name}" has no keys left, and could not get more. ${cause.message}`
        throw new KeywrightError('KEYS_EXHAUSTED', message, { entity: name, cause })
      })
    }
  }

  async function conflicts(): Promise<object[]> {
    const entries = await local.read((state) => state.conflicted())
    const known = entries.filter(({ entity }) => local.models.has(entity))
    return known.map((entry) => describeConflict(local.model(entry.entity), entry))
  }

  const methods = {
    conflicts,
    async keysLeft(entity: string): Promise<number> {
      const { shape } = local.model(entity)
      if (!shape.leased) return shape.madeOffline ? Number.POSITIVE_INFINITY : 0
      return keysIn(await local.read((state) => state.stock(stockName(shape))))
    },
    async topUp(): Promise<void> {
      ownership.claimInBackground(true)
      for (const shape of shapes) await refills.fill(shape)
      await ownership.settled()
    },
    async pending(): Promise<object[]> {
      return (await local.read((state) => state.queue())).map(({ write: { entity, key, operation } }) => {
        return { entity, key: local.models.get(entity)?.shape.decode(key) ?? key, operation }
      })
    },
    async sync(): Promise<object[]> {
      pushing = pushing.catch(() => {}).then(() => push(local, ownership))
      await pushing
      connected()
      await ownership.settled()
      return conflicts()
    },
    async resolve(conflict: unknown, choice: unknown): Promise<RowValues | undefined> {
      if (!isObject(conflict) || (choice !== 'mine' && choice !== 'theirs' && !isObject(choice))) {
        const message = `resolve() takes one of conflicts(), and 'mine', 'theirs' or the values to write.`
        throw new KeywrightError('INVALID_OPTION', message)
      }
      const model = local.model(conflict.entity as string)
      const key = keyOf(model, conflict.key)
      const theirVersion = isObject(conflict.theirs) ? conflict.theirs.version : undefined
      const seen = { version: versionOf(model, conflict), theirVersion }
      const edits = choice === 'theirs' ? choice : valuesOf(model, choice === 'mine' ? {} : choice, key)
      const entry = await drawing<LocalRecord | undefined>(model, (state) =>
        resolve(state, model, key, seen, edits),
      )
      return entry && writtenOf(model, entry)
    },
    async receive(entity: string, rows: Iterable<unknown>): Promise<void> {
      const model = local.model(entity)
      const copies = Array.from(rows, (given) => {
        const row = asRow(model, given)
        return {
          key: model.shape.encode(row),
          version: versionOf(model, row),
          values: pickValues(model.fields, row),
        }
      })
      const keys = copies.map(({ key }) => key)
      await local.write(async (state) => {
        await state.preload(entity, keys)
        for (const copy of copies) await receive(state, model, copy.key, copy)
      })
    },
    async receiveRemoval(entity: string, locator: unknown): Promise<void> {
      const model = local.model(entity)
      const key = keyOf(model, locator)
      await local.write((state) => receiveRemoval(state, model, key))
    },
    async evict(entity: string, locator: unknown): Promise<boolean> {
      const model = local.model(entity)
      const key = keyOf(model, locator)
      return local.write((state) => evict(state, model, key))
    },
    async close(): Promise<void> {
      globalThis.removeEventListener?.('online', connected)
      transport.close()
      await Promise.allSettled([pushing, refills.settled(), ownership.settled()])
      await local.close()
    },
  }

  globalThis.addEventListener?.('online', connected)
  local.subscribe(() => ownership.claimInBackground())
  connected()
  return { ...rowMethods<S>(local, drawing), ...methods } as OfflineClient<S>
}
