import { type KeyValue, KeywrightError } from '@keywright/core'
import type { ValueType } from '@keywright/core/internal'
import type { Session } from '../connection.js'
import type { KeyField } from '../host.js'
import type { PairSupply } from '../lease/supplies.js'
import type { KeySupply } from '../lease/supply.js'
import { isMissing, type Row } from '../row.js'
import { type Task, wait } from '../task.js'
import { convertKey } from './convert.js'

/** Draws keys that belong to no row yet. */
export type Draw<Tx> = (count: number, session: Session<Tx>) => Task<KeyValue[]>

/** Where one column's keys come from. */
export interface ColumnKeySource<Tx> {
  inHand(): KeyValue
  readonly draw: Draw<Tx>
}

/** Fills in one or two columns of the rows that lack them. Returns a task only if it may have to wait. */
export type Filler<Tx> = (rows: readonly Row[], session: Session<Tx>) => Task<void> | undefined

export function localSource<Tx>(next: () => KeyValue): ColumnKeySource<Tx> {
  return { inHand: next, draw: (count) => wait(Array.from({ length: count }, () => next())) }
}

/** A source that only throws, for keys that cannot be made without their row. */
export function noSource<Tx>(message: string): ColumnKeySource<Tx> {
  return localSource(() => {
    throw new KeywrightError('UNSUPPORTED', message)
  })
}

function converter(type: ValueType): (key: bigint) => KeyValue {
  return { bigint: (key: bigint): bigint => key, string: String, number: exactNumber }[type]
}

function exactNumber(key: bigint): KeyValue {
  const value = Number(key)
  return value <= Number.MAX_SAFE_INTEGER ? value : convertKey(key, 'number')
}

export function leasedSource<Tx>(supply: KeySupply<Tx, bigint>, type: ValueType): ColumnKeySource<Tx> {
  const convert = converter(type)
  return {
    inHand: type === 'bigint' ? supply.next.bind(supply) : () => convert(supply.next()),
    *draw(count, session) {
      return (yield* supply.draw(count, session)).map((key) => convert(key))
    },
  }
}

export function computedFiller<Tx>(property: string, compute: (row: Row) => KeyValue): Filler<Tx> {
  return (rows) => {
    for (const row of rows) row[property] ??= compute(row)
    return undefined
  }
}

export function leasedFiller<Tx>(
  { property, valueType }: KeyField,
  supply: KeySupply<Tx, bigint>,
): Filler<Tx> {
  const convert = converter(valueType)
  function* draw(rows: readonly Row[], session: Session<Tx>): Task<void> {
    const keys = yield* supply.draw(rows.length, session)
    for (const [at, row] of rows.entries()) row[property] ??= convert(keys[at] as bigint)
  }
  return (rows, session) => {
    const [only] = rows
    if (only && rows.length === 1) {
      if (!isMissing(only[property])) return undefined
      const key = supply.ready()
      if (key === undefined) return draw(rows, session)
      only[property] = convert(key)
      return undefined
    }
    return draw(
      rows.filter((row) => isMissing(row[property])),
      session,
    )
  }
}

/** A local id is unique only under the application id that it was drawn with, so both are filled or neither. */
export function pairFiller<Tx>(
  entity: string,
  app: KeyField,
  local: KeyField | undefined,
  supply: PairSupply<Tx>,
): Filler<Tx> {
  return function* (rows, session): Task<void> {
    if (local && rows.some((row) => isMissing(row[app.property]) !== isMissing(row[local.property]))) {
      throw new KeywrightError(
        'INVALID_KEY',
        `A row of "${entity}" has half of its key, which another application may complete in the same way. Give both "${app.property}" and "${local.property}", or neither.`,
        { entity },
      )
    }
    const lacking = rows.filter((row) => isMissing(row[app.property]))
    const pairs = yield* supply.draw(lacking.length, session)
    for (const [at, { appId, localId }] of pairs.entries()) {
      const row = lacking[at] as Row
      if (!isMissing(row[app.property])) continue
      row[app.property] = convertKey(appId, app.valueType)
      if (local) row[local.property] = convertKey(localId, local.valueType)
    }
  }
}

/**
 * One half of a pair, for a caller who asks for each apart. The application id must not change between the
 * two, so this never refills on the spot.
 */
export function halfSource<Tx>(
  entity: string,
  field: KeyField,
  half: 'appId' | 'localId',
  supply: PairSupply<Tx>,
): ColumnKeySource<Tx> {
  return {
    inHand(): KeyValue {
      const { stock } = supply
      const key = half === 'appId' ? stock.appId : stock.take()?.localId
      if (stock.low) supply.renewLater()
      if (key === undefined) throw supply.empty()
      return convertKey(key, field.valueType)
    },
    draw: noSource<Tx>(
      `The key of "${entity}" has two columns. Get both with "await kw.withKeys(entity, [row])".`,
    ).draw,
  }
}
