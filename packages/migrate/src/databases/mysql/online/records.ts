// What an online change writes to Keywright's own tables. The bulk of the key map `rekey:<table>` is written before
// the cut-over, under a marker which tells the run-time library that its old keys are still in use. The rest follows
// straight after it, together with the counters and the user's key maps.
import { forgetLayout, SHADOW_PREFIX } from '@keywright/sql/internal'
import { label } from '../../../catalog/lookup.js'
import type { Column } from '../../../catalog/model.js'
import { familyOf } from '../../../catalog/types.js'
import { bytes, inline, MAPS } from '../../../changes/draft/own-tables.js'
import { counterOf, highestOf, raiseCounter } from '../../../changes/keys/counters.js'
import { keepHighMark } from '../../../changes/keys/generators.js'
import { NEW_KEY } from '../../../changes/keys/new-keys.js'
import { OldKeys } from '../../../changes/keys/old-keys.js'
import { renewTokens } from '../../../changes/user-maps/records.js'
import { keyMapGuards } from '../../../changes/user-maps/suspect-maps.js'
import { type UserMaps, userMapsOf } from '../../../changes/user-maps/user-maps.js'
import type { OnlineStep } from '../../online.js'
import { walkingKey } from './copying.js'
import { memberAt, type TableFamily } from './family.js'
import { setState, stateOf } from './names.js'
import { type ExclusiveWork, hasTable, plainStep } from './step.js'
import { addKeys, type KeyPairing, replacingPairings, workMapsOf } from './work-maps.js'

/** The records of one key that is replaced. */
export class ReplacedKey {
  readonly userMaps: UserMaps
  readonly #family: TableFamily
  readonly #map: KeyPairing
  readonly #oldKeys: OldKeys
  /** As SQL. */
  readonly #name: string
  readonly #marker: string

  constructor(family: TableFamily, map: KeyPairing, userMaps: UserMaps) {
    const { syntax } = family.catalog
    this.userMaps = userMaps
    this.#family = family
    this.#map = map
    this.#oldKeys = new OldKeys(family.draft, map.root)
    this.#name = bytes(syntax, this.#oldKeys.name)
    this.#marker = bytes(syntax, SHADOW_PREFIX + label(map.root.table))
  }

  /** Comes while nothing but this run adds to the work map. */
  record(): OnlineStep[] {
    const { name, root } = this.#map
    const start = [
      ...this.#oldKeys.respell(),
      `replace into ${MAPS} (map, external_id, internal_key) values (${this.#marker}, 'copy', ${this.#name})`,
      setState(`${name}_earlier`, `exists (select 1 from ${MAPS} where map = ${this.#name})`),
      setState(`${name}_recorded`, `(select coalesce(max(serial), 0) from ${name})`),
    ]
    const reason = `Keeps the old keys of ${label(root.table)} in the key map ${this.#oldKeys.name}.`
    const source = `${name} as t force index (primary)`
    const key = walkingKey(this.#map.lookup.keys)
    return [
      plainStep('backfill', 'data', `Starts the key map ${this.#oldKeys.name}.`, start),
      {
        ...plainStep('backfill', 'data', reason, [this.#insert(source)]),
        action: { kind: 'ranges', source, key },
      },
    ]
  }

  /** One transaction, which first waits for those who are storing a mapping, and keeps others from starting. */
  handOver(): string[] {
    const { catalog } = this.#family
    const { name, root, lookup, column } = this.#map
    const maps = this.userMaps
    const retired = { ...root.table, name: memberAt(this.#family, root.table)?.retired as string }
    const isNew = `exists (select 1 from ${name} as n where n.${NEW_KEY} = ${catalog.syntax.parseKey(catalog.syntax.toText('rowless_key', root.column), column)})`
    const rowless = `from (${maps.rowless(root.column, retired)}) as rowless where not ${isNew}`
    return [
      renewTokens(catalog.syntax, maps.records),
      ...addKeys(this.#family, this.#map, ['rowless_key'], rowless),
      ...maps.rewriteAfterCutOver({ ...lookup, name }, root.column.name),
      ...this.#redirect(),
      `${this.#insert(`${name} as t`)} and t.serial > ${stateOf(`${name}_recorded`)}`,
      this.#unmark(),
      inline(
        catalog.syntax,
        forgetLayout({ dialect: catalog.syntax.dialect, schema: undefined }, root.table, column.name),
      ),
    ]
  }

  forget(): ExclusiveWork {
    const sql = [`delete from ${MAPS} where map = ${this.#name} and ${this.#isOurs()}`, this.#unmark()]
    return { tables: [], needed: hasTable(this.#map.name), sql }
  }

  #unmark(): string {
    return `delete from ${MAPS} where map = ${this.#marker}`
  }

  /** Ends in a `where` clause. */
  #insert(source: string): string {
    const { syntax } = this.#family.catalog
    const { root, column } = this.#map
    const old = syntax.toText('t.key_1', root.column)
    const isKnown = `exists (select 1 from ${MAPS} as k where k.map = ${this.#name} and k.external_id = ${old})`
    return `insert into ${MAPS} (map, external_id, internal_key, origin)
select ${this.#name}, ${old}, ${syntax.toText(`t.${NEW_KEY}`, column)}, 1 from ${source}
where (${stateOf(`${this.#map.name}_earlier`)} = 0 or not ${isKnown})`
  }

  /** Selects the new key, as text, for the old one in a column of the mapping in hand. */
  #successorOf(stored: string): string {
    const { syntax } = this.#family.catalog
    const { name, root, column } = this.#map
    const old: Column = root.column
    return `(select ${syntax.toText(`w.${NEW_KEY}`, column)} from ${name} as w where w.key_1 = ${syntax.parseKey(`${MAPS}.${stored}`, old)})`
  }

  /** Whether the mapping in hand is one that this change wrote. */
  #isOurs(): string {
    return `internal_key <=> ${this.#successorOf('external_id')}`
  }

  /** Leads the keys of earlier re-keys on to the new ones. `origin` is negative on the way, so that no two meet. */
  #redirect(): string[] {
    const hasEarlier = `${stateOf(`${this.#map.name}_earlier`)} = 1 and map = ${this.#name}`
    const isEarlier = `${hasEarlier} and not (${this.#isOurs()})`
    const successor = this.#successorOf('internal_key')
    return [
      `delete from ${MAPS} where ${isEarlier} and ${successor} is null`,
      `update ${MAPS} set origin = -(origin + 1), internal_key = ${successor} where ${isEarlier}`,
      `update ${MAPS} set origin = -origin where ${hasEarlier} and origin < 0`,
    ]
  }
}

export function replacedKeysOf(family: TableFamily): ReplacedKey[] {
  const maps = replacingPairings(family)
  if (maps.length === 0) return []
  const roots = maps.map(({ root }) => root)
  const userMaps = userMapsOf(family.catalog, family.request, roots)
  return maps.map((map, at) => new ReplacedKey(family, map, userMaps[at] as UserMaps))
}

/** A change may have been ready for days, so `finish` looks once more for maps that would be left behind. */
export function recheckUserMaps(replaced: readonly ReplacedKey[]): OnlineStep[] {
  const guards = keyMapGuards(replaced.map(({ userMaps }) => userMaps))
  return guards.map(({ reason, sql }) => plainStep('cut-over', 'guard', reason, sql))
}

/** Raises the counters above every key that was given out, old or new. It reads the old tables under their work names. */
export function raiseCounters(family: TableFamily): string[] {
  const { syntax } = family.catalog
  const made = workMapsOf(family).flatMap(({ name, root, strategy }) => {
    const counter = counterOf(strategy, root)
    if (counter === undefined) return []
    const hadIntegers = root.effect === 'remapped' && familyOf(root.column) === 'integer'
    const highest = [NEW_KEY, ...(hadIntegers ? ['key_1'] : [])].map(
      (key) => `(select max(${key}) from ${name})`,
    )
    return raiseCounter(syntax, counter, highestOf(syntax, highest))
  })
  const marks = family.keys.flatMap((key) => {
    const retired = memberAt(family, key.table)?.retired
    if (!key.strategy || key.effect === 'added') return []
    return keepHighMark(syntax, key, key.strategy, { ...key.table, name: retired ?? key.table.name }) ?? []
  })
  const closing = family.draft.up.closing.filter(({ kind }) => kind === 'data')
  return [...made, ...marks, ...closing].flatMap(({ sql }) => sql)
}
