/**
 * Gives each key in a statement the spelling that the database holds. A column cannot do that by itself: it may
 * have to ask the database, and it never sees the value of a placeholder in a filter. So a statement with such
 * a key gets placeholders of Keywright's own, which are filled in when it runs.
 */

import { type KeyColumn, keyColumnOf, shallowCopy, type Task, wait } from '@keywright/sql/internal'
import { is, Param, Placeholder, type SQL, sql } from 'drizzle-orm'
import { declarationOf, type KeyDeclaration } from '../columns/declaration.js'
import type { DrizzleDb } from '../database.js'
import { handlesOf, type OpenHandle } from '../handles.js'
import { sharedState } from '../shared-state.js'
import { propertyOf } from '../table-config.js'
import { wrapOnce } from './changed.js'
import { sessionOf, sqlBuilderOf } from './database.js'
import { isCallersPlaceholder, type KeySlot, keySlotsOf } from './key-slots.js'
import {
  type BuiltQuery,
  batchPartOf,
  OWN_PLACEHOLDER,
  type Prepared,
  send,
  type Values,
  withPlan,
} from './prepared.js'
import { valueIn } from './write-builder.js'

const SLOTS: unique symbol = Symbol.for('keywright.drizzle.slots')

type QueryWithSlots = BuiltQuery & { readonly [SLOTS]?: readonly KeySlot[] }
type ToQuery = (this: object, statement: SQL, ...rest: unknown[]) => QueryWithSlots
type PrepareQuery = (
  this: { readonly dialect: object },
  query: QueryWithSlots,
  ...rest: unknown[]
) => Prepared

export function spellKeys(db: DrizzleDb): void {
  const builder = sqlBuilderOf(db)
  // Drizzle 1 has the second for drivers that take tagged templates.
  for (const name of '_sqlToQuery' in builder ? ['sqlToQuery', '_sqlToQuery'] : ['sqlToQuery']) {
    wrapOnce<ToQuery>(builder, name, markingSlots)
  }
  // The prototype serves transactions too. A tracing library may have put a method on the session itself.
  const session = sessionOf(db)
  for (const owner of [Object.getPrototypeOf(session), session]) {
    wrapOnce<PrepareQuery>(owner, 'prepareQuery', spelling)
  }
}

function markingSlots(toQuery: ToQuery): ToQuery {
  const state = sharedState()
  return function (statement, ...rest): QueryWithSlots {
    state.sawOtherSpelling = false
    const query = toQuery.call(this, statement, ...rest)
    if (!state.sawOtherSpelling && !query.params.some(needsCallersValue)) return query
    const slots = keySlotsOf(statement, query.params.length).filter(
      ({ value }) => isCallersPlaceholder(value) || typeof value === 'string',
    )
    return slots.length > 0 ? Object.defineProperty(query, SLOTS, { value: slots }) : query
  }
}

function needsCallersValue(param: unknown): boolean {
  return typeof param === 'object' && isCallersPlaceholder(is(param, Param) ? param.value : param)
}

function spelling(prepareQuery: PrepareQuery): PrepareQuery {
  return function (query, ...rest): Prepared {
    const slots = query[SLOTS]
    const handle = slots && handlesOf(this.dialect)[0]
    if (!handle) return prepareQuery.call(this, query, ...rest)

    const params = [...query.params]
    const names = slots.map(({ position, column }) => {
      const name = `${OWN_PLACEHOLDER}key ${position}`
      // Drizzle 1 keeps a further encoder on the parameter of a placeholder.
      const { codec } = (is(params[position], Param) ? params[position] : {}) as { codec?: unknown }
      params[position] = Object.assign(sql.param(new Placeholder(name), column), { codec })
      return name
    })
    const columns = slots.map((slot) => keyColumnFor(slot, handle))
    const session = () => handle.sessions.beside({ session: this, dialect: this.dialect })
    function* spelled(given: Values): Task<Values> {
      const keys = yield* wait(
        (handle as OpenHandle).engine.keys.spellings.apply(session, (spell) =>
          (slots ?? []).map(({ value, use }, at) =>
            spell(columns[at] as KeyColumn, valueIn(value, given), use),
          ),
        ),
      )
      const values: Values = shallowCopy(given)
      for (const [at, name] of names.entries()) values[name] = keys[at]
      return values
    }

    const plain = prepareQuery.call(this, { ...query, params }, ...rest)
    return withPlan(plain, {
      streams: true,
      *run(call): Task<unknown> {
        return yield* send(plain, { ...call, values: yield* spelled(call.values) })
      },
      *batch(values) {
        return yield* batchPartOf(plain, yield* spelled(values))
      },
      query: () => query,
    })
  }
}

const keyColumns = new WeakMap<OpenHandle, WeakMap<KeyDeclaration, KeyColumn>>()

/** The column under its name in this database, with the key that it refers to. */
function keyColumnFor({ column }: KeySlot, handle: OpenHandle): KeyColumn {
  const declaration = declarationOf(column) as KeyDeclaration
  const known = keyColumns.get(handle) ?? new WeakMap<KeyDeclaration, KeyColumn>()
  keyColumns.set(handle, known)
  let keyColumn = known.get(declaration)
  if (!keyColumn) {
    const model = handle.model(declaration.table)
    const property = propertyOf(declaration.table, { name: declaration.keyColumn.column })
    const field = [...model.keys, ...(model.references ?? [])].find((each) => each.property === property)
    keyColumn = field ? keyColumnOf(model, field) : declaration.keyColumn
    known.set(declaration, keyColumn)
  }
  return keyColumn
}
