import { sameTable } from '../../../catalog/lookup.js'
import type { Column, Table } from '../../../catalog/model.js'
import type { Link } from '../../../catalog/references.js'
import { isArray, unsized } from '../../../catalog/types.js'
import { isSet, refersTo } from '../../../changes/draft/guards.js'
import type { Edit } from '../../../changes/draft/reshape.js'
import { firstOf } from '../../../changes/draft/work-tables.js'
import { rewritten, rowAs } from '../../../changes/references/held-keys.js'
import { syntax } from '../syntax.js'
import { changed, eitherWay, type Filling } from './either-way.js'
import { mappedHeld } from './held-filling.js'
import { mapped, reconcile, toNew, toOld, unusedKey } from './maps.js'
import { forgetLastValue } from './sequences.js'
import { addedIn, editsAbove, ownPairsIn, type Pair, type Shape, type WorkMap } from './shape.js'

const { quote } = syntax

export function fillingsOf(shape: Shape, edit: Edit): Filling[] {
  const [map] = shape.maps
  const inherited = editsAbove(shape, edit.before).flatMap((parent) => fillingsOf(shape, parent))
  return [
    ...new Map(inherited.map((filling) => [filling.column.name, filling])).values(),
    ...ownPairsIn(shape, edit.before).map((pair) => {
      if (pair.held.length > 0) return mappedHeld(pair)
      return pair.map ? mappedKey(pair, pair.map) : copy(edit, pair)
    }),
    ...addedIn(edit).flatMap((column) => {
      if (map) return secondKey(map)
      return constantOf(edit, column) === undefined ? fromParent(shape, edit, column) : []
    }),
  ]
}

/** The value of a column that `--fill` adds. It is the column's default until the cut-over. */
export function constantOf({ values }: Edit, { name }: Column): string | undefined {
  const value = values.get(name)
  return value?.kind === 'expression' ? value.sql(quote) : undefined
}

/** The shadow is a copy of the old column. If the mirror of a foreign key cascades first, its write is undone until the original's. */
function copy({ values }: Edit, { old, shadow }: Pair): Filling {
  const [from, to] = [quote(old.name), quote(shadow.name)]
  const value = values.get(old.name)
  const of = (alias: string): string => {
    const row = rowAs(syntax, alias)
    if (value?.kind === 'keys') return rewritten(syntax, value, row)
    const copied = value?.kind === 'expression' ? value.sql(row) : row(old.name)
    // Arrays of two integer types cannot be compared.
    return isArray(shadow) ? `${copied}::${unsized(shadow)}` : copied
  }
  return {
    column: shadow,
    onWrite: `new.${to} := ${of('new')};`,
    pending: `t.${to} is null and t.${from} is not null`,
    value: of('t'),
    wrong: `t.${to} is distinct from ${of('t')}`,
  }
}

/** The map pairs the values of the two columns. */
function mappedKey(pair: Pair, map: WorkMap): Filling {
  const { old, shadow } = pair
  const [from, to] = [quote(old.name), quote(shadow.name)]
  const forth = `new.${to} := ${toNew(map, `new.${from}`)};`
  const back = `new.${from} := ${toOld(map, `new.${to}`)};`
  const both = (defaulted: boolean): string =>
    `new.${from} := ${reconcile(map, `new.${from}`, `new.${to}`, defaulted)};`
  const defaulted = old.default !== undefined || old.generator !== undefined
  // What a reference's own sequence gave is no key of any row.
  const inserted = (defaulted && old !== map.root.column ? back : both(defaulted)) + forgetLastValue(old)
  const known = mapped(map, [`t.${from}`])
  return {
    column: shadow,
    onWrite: eitherWay(pair, { forth, back, inserted, updated: both(false) }),
    pending: `t.${to} is null and t.${from} is not null`,
    value: `coalesce(${known}, ${toNew(map, `t.${from}`)})`,
    wrong: `t.${to} is distinct from ${known} or (t.${to} is null) <> (t.${from} is null)`,
  }
}

/** Only a row from before the trigger may take its key from the map: a later one may reuse a primary key. */
function secondKey(map: WorkMap): Filling {
  const key = quote(map.column.name)
  const of = (row: string): string => {
    const by = map.rowKey.map((name) => `${row}.${quote(name)}`)
    return `coalesce(${mapped(map, by)}, ${unusedKey(map)})`
  }
  return {
    column: map.column,
    onWrite: `if new.${key} is null and tg_op = 'INSERT' then new.${key} := ${unusedKey(map)};
  elsif new.${key} is null then new.${key} := coalesce(old.${key}, ${of('old')});
  end if;`,
    pending: `t.${key} is null`,
    value: of('t'),
    wrong: undefined,
  }
}

/** The references of a table that gain the columns of a composite key. */
export function grownLinks({ draft }: Shape, table: Table): Link[] {
  return [...draft.relinked.keys()].filter((link) => sameTable(link.table, table))
}

/** The constant that the parent's column of this name is filled with, if it is new there too. */
export function parentConstant({ edits }: Shape, link: Link, column: Column): string | undefined {
  const parent = edits.find(({ before }) => sameTable(before, link.target))
  return parent && constantOf(parent, column)
}

/** A column of a composite key, taken from the row that this one refers to unless the writer gives it. */
function fromParent(shape: Shape, { before: table }: Edit, column: Column): Filling {
  const name = quote(column.name)
  const links = grownLinks(shape, table)
  const refers = links.map((link) => `(${isSet(syntax, link)})`).join(' or ')
  // Under a deferred constraint the parent may still be to come, and will get the constant.
  const constant = parentConstant(shape, links[0] as Link, column)
  const of = (lock: string): string =>
    firstOf([
      ...links.map(
        (link) =>
          `(select p.${name} from ${syntax.table(link.target)} as p where ${refersTo(syntax, link)}${lock})`,
      ),
      ...(constant === undefined ? [] : [`case when ${refers} then ${constant} end`]),
    ])
  const moved = [...new Set(links.flatMap((link) => link.columns))].map((each) => changed(quote(each)))
  return {
    column,
    // The lock is the one that the foreign key takes anyway. It keeps the parent's value from changing meanwhile.
    onWrite: `if new.${name} is null or (tg_op = 'UPDATE' and (${moved.join(' or ')}) and not (${changed(name)})) then
    select ${of(' for key share')} into new.${name} from (select new.*) as t;
  end if;`,
    pending: `t.${name} is null and (${refers})`,
    value: of(''),
    wrong: links
      .map(
        (link) =>
          `exists (select from ${syntax.table(link.target)} as p where ${refersTo(syntax, link)} and p.${name} is distinct from t.${name})`,
      )
      .join(' or '),
  }
}
