// A map that is opened with an entity records it, so that a change of that entity's keys can find the map.
// The record's token also guards writes: a change replaces it, and a mapping is only stored while the token that
// its writer knows is there. A writer that has lost its token records again, and first asks what the column now is.
import { randomUUID } from 'node:crypto'
import { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { Session } from '../connection.js'
import { largestOf, readColumnFacts } from '../dialect/column-facts.js'
import type { Dialect } from '../dialect/index.js'
import type { Host, KeyColumn } from '../host.js'
import { holdsIntegers } from '../keys/canonical.js'
import { type Statement, sql } from '../statement.js'
import { type Task, wait } from '../task.js'
import { Rekeys } from './rekeys.js'
import { OWNER_PREFIX, prefixEnd, recordedName } from './reserved-names.js'

/** How a writer may store mappings, until its token goes. */
export interface Permit {
  /** True while the token is there. */
  readonly isValid: Statement
  /** The name to store mappings under. */
  readonly map: string
}

/** One handle's record of the entity of one map. */
export class MapOwner<Tx> {
  readonly rekeys: Rekeys<Tx>
  /** The last permit. A rollback or a change may have ended it. */
  permit: Permit | undefined
  readonly #dialect: Dialect
  readonly #table: Statement
  readonly #map: string
  readonly #key: KeyColumn
  readonly #record: string

  constructor({ dialect, schema }: Host<Tx>, table: Statement, map: string, key: KeyColumn) {
    const entity = recordedName(key.table, schema)
    this.rekeys = new Rekeys(dialect, table, map, entity, key.column)
    this.#dialect = dialect
    this.#table = table
    this.#map = map
    this.#key = key
    this.#record = `${OWNER_PREFIX}${entity}.${key.column}`
  }

  /** Records the entity if need be. Throws `UNSUPPORTED` if its column no longer takes this program's keys. */
  *renew(session: Session<Tx>): Task<Permit> {
    const { bytes, holdRow } = this.#dialect
    const token = (yield* this.findToken(session)) ?? (yield* this.record(session))
    // After the token is known, so that a change which comes between the two takes it away.
    yield* this.checkColumn(session)
    const newKeysMap = yield* this.rekeys.mapForNewKeys(session)
    // An old snapshot would still show the token once the trigger that reads `newKeysMap` is gone.
    const hold = (newKeysMap && holdRow) || sql``
    this.permit = {
      isValid: sql`exists (select 1 from ${this.#table} where map = ${bytes(this.#record)} and external_id = ${bytes(token)} ${hold})`,
      map: newKeysMap ?? this.#map,
    }
    return this.permit
  }

  private *findToken(session: Session<Tx>): Task<string | undefined> {
    const { bytes, selectBytes, decodeBytes } = this.#dialect
    const [row] = yield* wait(
      session.query(sql`select ${selectBytes(sql`external_id`)} as token from ${this.#table}
        where internal_key = ${bytes(this.#map)} and map = ${bytes(this.#record)} limit 1`),
    )
    return row && decodeBytes(row.token as string)
  }

  /** Each writer's row has an id of its own, so that two first transactions never wait for each other. */
  private *record(session: Session<Tx>): Task<string> {
    const { bytes } = this.#dialect
    const map = bytes(this.#map)
    // A program that is out of date must leave no record of its column.
    yield* this.checkColumn(session)
    const ofUnknownOrigin = yield* wait(
      session.query(sql`select 'yes' as found from (select 1 as one) as one
        where exists (select 1 from ${this.#table} where map = ${map})
        and not exists (select 1 from ${this.#table} where internal_key = ${map}
          and map >= ${bytes(OWNER_PREFIX)} and map < ${bytes(prefixEnd(OWNER_PREFIX))})`),
    )
    const token = randomUUID()
    for (const record of ofUnknownOrigin.length > 0 ? [OWNER_PREFIX, this.#record] : [this.#record]) {
      yield* wait(
        session.execute(sql`insert into ${this.#table} (map, external_id, internal_key)
          values (${bytes(record)}, ${bytes(token)}, ${map})`),
      )
    }
    return token
  }

  private *checkColumn(session: Session<Tx>): Task<void> {
    const { table, column, strategy } = this.#key
    const facts = yield* readColumnFacts(this.#dialect, session, table, column)
    // A map may be filled before its table is created, but a column that an online re-key replaced is gone for good.
    const isUsable = facts ? takesKeys(facts.type, this.#key) : !(yield* this.rekeys.haveHappened(session))
    if (isUsable) return
    throw new KeywrightError(
      'UNSUPPORTED',
      `The key map "${this.#map}" would get ${strategy.name}() keys, but ${table.name}.${column} is ${facts?.type ?? 'gone'}. If the table was re-keyed, deploy the program that declares its new key.`,
    )
  }
}

/** A type that is not known here is taken to fit. */
function takesKeys(type: string, key: KeyColumn): boolean {
  if (holdsIntegers(key)) return !/uuid|char|text|binary/i.test(type)
  if (/^(uuid|binary\(16\))$/i.test(type)) return definitionOf(key.strategy).column.kind === 'uuid'
  return largestOf(type) === undefined
}
