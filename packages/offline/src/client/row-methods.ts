import type { KeywrightError } from '@keywright/core'
import type { RowValues } from '../protocol/fields.js'
import { asRow, keyOf, valuesOf, versionOf } from './arguments.js'
import type { Local } from './local.js'
import { type ClientModel, rowOf, writtenOf } from './model.js'
import type { LocalRecord } from './records.js'
import type { State } from './state.js'
import { drawKey, NO_KEY } from './stock.js'
import type { Entities, VersionedStore } from './types.js'
import { change, create, rowError } from './writes.js'

/** A write transaction that may draw a key of this entity, and is repeated if there was none. */
export type Drawing = <T>(
  model: ClientModel,
  work: (state: State) => Promise<T | typeof NO_KEY>,
) => Promise<T>

const MODIFY_ATTEMPTS = 100

/** The methods that a client and a store without a server share. */
export function rowMethods<S extends Entities>(local: Local, drawing: Drawing): VersionedStore<S> {
  async function put(entity: string, given: unknown): Promise<RowValues> {
    const model = local.model(entity)
    const { shape } = model
    const row = asRow(model, given)
    const has = (property: string): boolean => row[property] !== undefined && row[property] !== null
    if (has('version')) return update(entity, row, row)
    const supplied = shape.parts.some((part) => has(part.property)) ? shape.encode(row, true) : undefined
    const values = valuesOf(model, row)
    const entry = await drawing<LocalRecord>(model, async (state) => {
      const key = supplied ?? (await drawKey(state, shape))
      return key === NO_KEY ? key : create(state, model, key, values)
    })
    return writtenOf(model, entry)
  }

  async function checked(
    entity: string,
    expected: unknown,
    changes: RowValues | undefined,
  ): Promise<RowValues> {
    const model = local.model(entity)
    const key = keyOf(model, expected)
    const version = versionOf(model, expected as RowValues)
    const values = changes && valuesOf(model, changes, key)
    return writtenOf(model, await local.write((state) => change(state, model, key, version, values)))
  }

  async function update(entity: string, expected: unknown, changes: unknown): Promise<RowValues> {
    return checked(entity, expected, asRow(local.model(entity), changes))
  }

  async function get(entity: string, locator: unknown): Promise<RowValues | undefined> {
    const model = local.model(entity)
    const key = keyOf(model, locator)
    const entry = await local.read((state) => state.entry(entity, key))
    return entry && !entry.removed ? rowOf(model, key, entry) : undefined
  }

  async function modify(
    entity: string,
    key: RowValues,
    edit: (row: RowValues) => unknown,
  ): Promise<RowValues> {
    const model = local.model(entity)
    for (let attempt = 1; ; attempt++) {
      const row = await get(entity, key)
      if (!row) throw rowError('NOT_FOUND', model, model.shape.encode(key))
      const expected = { ...row }
      const changes = await edit(row)
      try {
        return await update(entity, expected, changes)
      } catch (error) {
        if ((error as KeywrightError).code !== 'STALE_VERSION' || attempt === MODIFY_ATTEMPTS) throw error
        await new Promise((resolve) => setTimeout(resolve, Math.random() * Math.min(250, 2 ** attempt)))
      }
    }
  }

  async function list(entity: string): Promise<RowValues[]> {
    const model = local.model(entity)
    const entries = await local.read((state) => state.entries(entity))
    return entries
      .filter((entry) => !entry.removed)
      .sort((first, second) => model.shape.compare(first.key, second.key))
      .map((entry) => rowOf(model, entry.key, entry))
  }

  async function nextKey(entity: string): Promise<RowValues> {
    const model = local.model(entity)
    return model.shape.decode(
      await drawing<LocalRecord['key']>(model, (state) => drawKey(state, model.shape)),
    )
  }

  return {
    ...{ put, update, modify, get, list, nextKey },
    remove: (entity: string, expected: unknown) => checked(entity, expected, undefined),
    subscribe: (listener: () => void) => local.subscribe(listener),
    close: () => local.close(),
  } as unknown as VersionedStore<S>
}
