// What a map needs to know of its entity's re-keys. During an online one, the old and the new application share the
// map. It holds old keys until the end, so the new application reads it through `rekey:<table>`, and stores its
// mappings under a name at which the change's trigger turns them into old keys.
import { KeywrightError } from '@keywright/core'
import type { Session } from '../connection.js'
import type { Dialect } from '../dialect/index.js'
import { isGivenOrShown } from '../dialect/table-case.js'
import { type Statement, sql } from '../statement.js'
import { type Task, wait } from '../task.js'
import { REKEY_PREFIX, SHADOW_PREFIX } from './reserved-names.js'

export class Rekeys<Tx> {
  readonly #dialect: Dialect
  readonly #table: Statement
  readonly #entity: string
  readonly #newKeysMap: string
  readonly #isOldKey: Statement
  readonly #isUnderWay: Statement
  /** True for the new application, while the map holds old keys. Absent where no such change can run. */
  readonly #translates: Statement | undefined

  constructor(dialect: Dialect, table: Statement, map: string, entity: string, column: string) {
    const { bytes } = dialect
    const markers = sql`select 1 from ${table} where map = ${bytes(SHADOW_PREFIX + entity)}`
    const has = (id: string): Statement => sql`exists (${markers} and external_id = ${bytes(id)})`
    this.#dialect = dialect
    this.#table = table
    this.#entity = entity
    this.#newKeysMap = `${SHADOW_PREFIX}${entity}:${map}`
    this.#isOldKey = isGivenOrShown(dialect, sql`r.map`, REKEY_PREFIX + entity)
    this.#isUnderWay = sql`exists (${markers})`
    this.#translates = dialect.holdRow && sql`${has(`column:${column}`)} and not ${has(`left:${map}`)}`
  }

  /** A stored key, as this application knows it. */
  shown(stored: Statement): Statement {
    return this.#translated(stored, sql`r.internal_key`, sql`r.external_id = ${stored}`)
  }

  /** A key of this application, as it is stored. */
  stored(key: Statement): Statement {
    return this.#translated(key, sql`r.external_id`, sql`r.internal_key = ${key} and r.origin = 1`)
  }

  /** The name under which this application must store its mappings, if that is not the map's own. */
  *mapForNewKeys(session: Session<Tx>): Task<string | undefined> {
    if (!this.#translates) return undefined
    const rows = yield* wait(session.query(sql`select 'yes' as found where ${this.#translates}`))
    return rows.length > 0 ? this.#newKeysMap : undefined
  }

  *haveHappened(session: Session<Tx>): Task<boolean> {
    const any = sql`select 'yes' as found from ${this.#table} as r where ${this.#isOldKey} limit 1`
    return (yield* wait(session.query(any))).length > 0
  }

  /** Throws `INVALID_KEY` for a key that a finished re-key has replaced, as a link to it would lead nowhere. */
  *refuseReplaced(session: Session<Tx>, key: string): Task<void> {
    const { bytes, selectBytes, decodeBytes } = this.#dialect
    const [row] = yield* wait(
      session.query(sql`select ${selectBytes(sql`r.internal_key`)} as successor from ${this.#table} as r
        where ${this.#isOldKey} and r.external_id = ${bytes(key)} and r.internal_key <> r.external_id
          and not ${this.#isUnderWay}`),
    )
    if (!row) return
    throw new KeywrightError(
      'INVALID_KEY',
      `${this.#entity} was re-keyed, and its key ${key} is now ${decodeBytes(row.successor as string)}. Link the id to that key.`,
    )
  }

  #translated(key: Statement, other: Statement, match: Statement): Statement {
    if (!this.#translates) return key
    return sql`coalesce((select ${other} from ${this.#table} as r
      where ${this.#translates} and ${this.#isOldKey} and ${match}), ${key})`
  }
}
