import type { Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { counterName, REKEY_PREFIX } from '@keywright/sql/internal'
import { label } from '../../catalog/lookup.js'
import type { Column, Place } from '../../catalog/model.js'
import { placeLabel } from '../../catalog/references.js'
import type { Syntax } from '../../catalog/syntax.js'
import { familyOf, textLength } from '../../catalog/types.js'
import type { Draft } from '../draft/draft.js'
import { isOwnMap } from '../draft/own-names.js'
import { bytes, MAPS, UNSTORABLE, unstorable } from '../draft/own-tables.js'
import { keyColumns, type Lookup, workColumn } from '../draft/reshape.js'
import { joinOnce, ONCE } from '../draft/work-tables.js'
import { counterOf, highestCounted, highestOf, raiseIfCounted } from './counters.js'
import { highMarks } from './generators.js'
import { NEW_KEY } from './new-keys.js'

/**
 * The key map `rekey:<table>` leads from every key that a row has had to the one it has now. A mapping's
 * `origin` counts the re-keys since its key was in use, which is how the way back finds the last one. It is null
 * for a key that a way back has replaced, as no row returns to that.
 */
export class OldKeys {
  readonly name: string
  readonly #draft: Draft

  readonly #key: Place
  readonly #map: string

  constructor(draft: Draft, key: Place) {
    this.name = REKEY_PREFIX + label(key.table)
    this.#draft = draft

    this.#key = key
    this.#map = bytes(draft.syntax, this.name)
  }

  /** The highest integer among the keys of earlier re-keys. A counter stays above it, so that no old key has two meanings. */
  highestInteger(): string {
    const { syntax } = this.#draft
    const digits = syntax.isDigits('external_id', 15)
    return `(select max(${syntax.int64('external_id')}) from ${MAPS} where ${this.#isAnySpelling('map')} and ${digits})`
  }

  /** Records the keys that `lookup` replaces. */
  remember(lookup: Lookup): void {
    const { syntax, up } = this.#draft
    const { table, column } = this.#key
    const old = syntax.toText(`t.${syntax.quote(column.name)}`, column)
    if (familyOf(column) === 'text') {
      const where = placeLabel(this.#key)
      up.guardRows(table, [], {
        expected: `Checks that the key map can hold every ${where}.`,
        problem: `${where} holds keys that are ${UNSTORABLE}. The key map of old keys could not hold them. Correct them first.`,
        where: unstorable(syntax, old),
      })
    }
    this.#guardReaders()
    up.guard(
      `Checks that no key of ${label(table)} was another row's before an earlier re-key.`,
      `a key of ${label(table)} is in the key map ${this.name} as the old key of another row. Delete that mapping first.`,
      `select 1 from ${syntax.table(table)} as t join ${MAPS} as m on ${this.#isAnySpelling('m.map')} and m.external_id = ${old} where m.internal_key <> m.external_id`,
    )
    const [from, to] = [lookup.keys[0] as Column, lookup.fields[0] as Column]
    up.write(`Keeps the old keys of ${label(table)} in the key map ${this.name}.`, [
      ...this.respell(),
      `delete from ${MAPS} where map = ${this.#map} and external_id = internal_key`,
      ...this.#redirect(lookup, '+'),
      `insert into ${MAPS} (map, external_id, internal_key, origin)
select ${this.#map}, ${syntax.toText(from.name, from)}, ${syntax.toText(to.name, to)}, 1 from ${lookup.name}`,
    ])
  }

  /**
   * To the way back every row without an old key is a newer one, so where the re-key has not run it would
   * replace them all. A table that was empty has no old keys either, but then its rows have the strategy's.
   */
  guardWayBack(current: Column, strategy: Strategy): void {
    const { syntax } = this.#draft
    const { table } = this.#key
    const rows = `select 1 from ${syntax.table(table)} as t`
    const counter = counterOf(strategy, this.#key)
    const text = syntax.toText(`t.${syntax.quote(current.name)}`, current)
    const made =
      counter === undefined
        ? hasShape(syntax, text, strategy)
        : `${highestCounted(syntax, counter)} is not null`
    this.#draft.down.guard(
      `Checks that ${label(table)} was re-keyed.`,
      `${label(table)} has not been re-keyed to ${strategy.name} here. Run this reverse migration only once and after its migration.`,
      `${rows} where not exists (select 1 from ${MAPS} where map = ${this.#map} and origin = 1) and not exists (${rows} where ${made})`,
    )
  }

  /** The lookup of the way back, from the column as it has become: a row's last key, or a fresh one if it is newer. `keys` is SQL for `from`. */
  restore(current: Column, strategy: Strategy, keys: string): Lookup {
    const { syntax } = this.#draft
    const { table, column } = this.#key
    const key = `t.${syntax.quote(column.name)}`
    const last = `map = ${this.#map} and origin = 1`
    // The old keys may have come from a counter, whose blocks the old application still draws.
    const counter = counterName(table, column.name)
    const integer = familyOf(column) === 'integer'
    const used = [
      `(select max(${syntax.fromText('external_id', column)}) from ${MAPS} where ${last})`,
      ...(integer ? highMarks(this.#draft, this.#key, strategy) : []),
    ]
    const fresh = integer
      ? `${ONCE} + row_number() over (partition by m.origin order by ${key})`
      : syntax.fromText(freshText(syntax, column), column)
    const lookup = this.#draft.down.addLookup({
      keys: keyColumns([current]),
      fields: [workColumn(NEW_KEY, column)],
      select: `select ${key}, coalesce(${syntax.fromText('m.external_id', column)}, ${fresh})
from ${keys} as t${integer ? ` ${joinOnce(highestOf(syntax, used))}` : ''}
left join ${MAPS} as m on m.map = ${this.#map} and m.internal_key = ${syntax.toText(key, current)} and m.origin = 1`,
      source: table,
      reason: `Finds the old keys of ${label(table)}, and makes fresh ones for newer rows.`,
    })
    this.#draft.down.write(`Points the key map ${this.name} at the restored keys.`, [
      `delete from ${MAPS} where ${last}`,
      ...this.#redirect(lookup, '-'),
      ...this.#link(lookup),
      ...(integer ? [raiseIfCounted(syntax, counter, `(select max(${NEW_KEY}) from ${lookup.name})`)] : []),
    ])
    return lookup
  }

  #guardReaders(): void {
    const { table } = this.#key
    const readers = this.#draft.catalog.capabilities.access?.oldKeyReaders?.(table)
    if (readers === undefined) return
    this.#draft.up.guardData(
      `Checks that only those who can read ${label(table)} will see its old keys.`,
      `an account that cannot read ${label(table)} would see its old keys. Grant it SELECT on that table or revoke its SELECT on ${MAPS}.`,
      readers,
    )
  }

  #isAnySpelling(map: string): string {
    return isOwnMap(this.#draft.syntax, map, REKEY_PREFIX, [this.name])
  }

  /** An earlier re-key may have been planned on a server that spells the table otherwise. The two share one map. */
  respell(): string[] {
    if (!this.#draft.syntax.dialect.tableCase) return []
    return [
      `update ${MAPS} set map = ${this.#map} where ${this.#isAnySpelling('map')} and map <> ${this.#map}`,
    ]
  }

  /** Records the keys that the way back from `adopt` replaces. `lookup` also has the rows that keep theirs. */
  rememberRenumbered(lookup: Lookup): void {
    const { from, to } = this.#textsOf(lookup)
    const row = `${this.#rowOf(lookup)} and ${from} <> ${to}`
    this.#draft.down.write(`Keeps the keys of the renumbered rows in the key map ${this.name}.`, [
      `update ${MAPS} set internal_key = (select ${to} ${row}) where map = ${this.#map} and exists (select 1 ${row})`,
      ...this.#link(lookup),
    ])
  }

  /** Leads from the keys that a way back replaces. A key that is in use again stands for its row alone. */
  #link(lookup: Lookup): string[] {
    const { from, to } = this.#textsOf(lookup)
    const changed = `from ${lookup.name} as w where ${from} <> ${to}`
    // MariaDB indexes a derived table, where it would scan a plain subquery for each mapping.
    const forget = (key: string, further = ''): string =>
      `delete from ${MAPS} where map = ${this.#map}${further} and external_id in (select id from (select distinct ${key} as id ${changed}) as ids)`
    return [
      forget(from),
      `insert into ${MAPS} (map, external_id, internal_key)\nselect ${this.#map}, ${from}, ${to} ${changed}`,
      forget(to, ' and origin is null'),
    ]
  }

  /** A `from` clause for the lookup's row `w` that replaces the key to which a mapping leads. */
  #rowOf({ name, keys }: Lookup): string {
    const from = keys[0] as Column
    return `from ${name} as w where w.${from.name} = ${this.#draft.syntax.fromText(`${MAPS}.internal_key`, from)}`
  }

  /** The two keys in a lookup's row `w`, as the key map holds them. */
  #textsOf({ keys, fields }: Lookup): { from: string; to: string } {
    const text = (column: Column): string => this.#draft.syntax.toText(`w.${column.name}`, column)
    return { from: text(keys[0] as Column), to: text(fields[0] as Column) }
  }

  /** Leads earlier mappings to the keys of `lookup`. `origin` is negative on the way, so that no two meet in its index. */
  #redirect(lookup: Lookup, sign: '+' | '-'): string[] {
    const { to } = this.#textsOf(lookup)
    const row = this.#rowOf(lookup)
    return [
      `delete from ${MAPS} where map = ${this.#map} and not exists (select 1 ${row})`,
      `update ${MAPS} set origin = -(origin ${sign} 1), internal_key = (select ${to} ${row}) where map = ${this.#map}`,
      `update ${MAPS} set origin = -origin where map = ${this.#map} and origin < 0`,
    ]
  }
}

/** Whether a key's text could be one of this strategy's. Time-based integers are longer than any `int`. */
function hasShape(syntax: Syntax, text: string, strategy: Strategy): string {
  const { column } = definitionOf(strategy)
  const length = syntax.byteLength(text)
  if (column.kind === 'uuid') return `${length} = 36 and substr(${text}, 15, 1) = '${strategy.name.at(-1)}'`
  return column.kind === 'text' ? `${length} = ${column.length}` : `${length} > 10`
}

/** A random key for a column of UUIDs or text. */
export function freshText(syntax: Syntax, column: Column): string {
  const length = familyOf(column) === 'text' ? textLength(column) : 36
  return length >= 36 ? syntax.randomUuid : `substr(replace(${syntax.randomUuid}, '-', ''), 1, ${length})`
}
