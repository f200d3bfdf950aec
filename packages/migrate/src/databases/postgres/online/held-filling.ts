// Keeps a column in step with its shadow where it holds mapped keys as text, in an array or in only some rows.
// Text that spells no key, and the values of rows that meet no condition, are the same in both columns.
import { label } from '../../../catalog/lookup.js'
import type { Column } from '../../../catalog/model.js'
import { elementOf, familyOf, isArray, unsized } from '../../../catalog/types.js'
import { keepsValues, meetsNone, rewritten, rowAs } from '../../../changes/references/held-keys.js'
import { syntax } from '../syntax.js'
import { changed, eitherWay, type Filling } from './either-way.js'
import { mapped, toNew, toOld } from './maps.js'
import type { Pair, WorkMap } from './shape.js'

const { quote, literal } = syntax

type Convert = (map: WorkMap, key: string) => string

export function mappedHeld(pair: Pair): Filling {
  const { table, old, shadow, held } = pair
  const [from, to] = [quote(old.name), quote(shadow.name)]
  const forth = `new.${to} := ${shadowValue(pair, 'new', toNew)};`
  const back = `new.${from} := ${oldValue(pair)};`
  const disagree = `Keywright: ${label(table, old.name)} and ${shadow.name} do not hold the keys of the same rows. Write only one of the two columns.`
  const both = rejectIf(differ(pair, `new.${to}`, shadowValue(pair, 'new', toNew)), disagree)
  const condition = held[0]?.where
  const known: Convert = (map, key) => mapped(map, [key])
  const ways = {
    forth,
    back,
    // An insert that gives the shadow finds the default in the old column.
    inserted: old.default === undefined ? both : back,
    updated: both,
    dependsOn: condition && quote(condition.column.name),
  }
  return {
    column: shadow,
    onWrite: [eitherWay(pair, ways), ...rejectUnfit(pair)].join('\n  '),
    pending: `t.${to} is null and t.${from} is not null`,
    value: shadowValue(pair, 't', (map, key) => `coalesce(${known(map, key)}, ${toNew(map, key)})`),
    wrong: `${differ(pair, `t.${to}`, shadowValue(pair, 't', known))} or (t.${to} is null) <> (t.${from} is null)`,
  }
}

/**
 * Rows of two tables can have the same key, so an update can lead to another table and change neither column. If it
 * names the shadow, the new application wrote it. This is the condition and the body of a trigger for that case.
 */
export function movedByShadow(pair: Pair): { when: string; body: string } | undefined {
  const condition = pair.held[0]?.where
  if (!condition || !pair.twoWay) return undefined
  const [from, to] = [quote(pair.old.name), quote(pair.shadow.name)]
  return {
    when: `${changed(quote(condition.column.name))} and new.${to} = old.${to} and new.${from} = old.${from}`,
    body: `new.${from} := ${oldValue(pair)};`,
  }
}

function shadowValue({ old, shadow, held }: Pair, alias: string, convert: Convert): string {
  const changes = held.map(({ map, where }) => ({
    where,
    from: map.root.column,
    to: map.column,
    convert: (key: string) => convert(map, key),
  }))
  const rewrite = { from: old, to: shadow, changes, keepsOtherText: true }
  return `${rewritten(syntax, rewrite, rowAs(syntax, alias))}::${unsized(shadow)}`
}

function oldValue({ old, shadow, held }: Pair): string {
  const changes = held.map(({ map, where }) => ({
    where,
    from: map.column,
    to: map.root.column,
    convert: (key: string) => toOld(map, key),
  }))
  return rewritten(syntax, { from: shadow, to: old, changes, keepsOtherText: true }, rowAs(syntax, 'new'))
}

/** Compares two values of the shadow. A UUID that is held as text may be in either letter case. */
function differ({ shadow, held }: Pair, a: string, b: string): string {
  const isText = (column: Column): boolean => familyOf(elementOf(column)) === 'text'
  const anyCase = isText(shadow) && held.some(({ map }) => familyOf(map.column) === 'uuid')
  return anyCase ? syntax.differ(`lower(${a}::text)`, `lower(${b}::text)`) : syntax.differ(a, b)
}

/** Fails a write that one of the two columns could not keep, as the guards do for the existing rows. */
function rejectUnfit({ table, old, shadow, held }: Pair): string[] {
  const row = rowAs(syntax, 'new')
  const either = (test: (value: string) => string): string =>
    `(${test(row(old.name))} or ${test(row(shadow.name))})`
  const name = label(table, old.name)
  const conditions = held.flatMap(({ where }) => where ?? [])
  const rejections: string[] = []
  if (syntax.arrays && isArray(old)) {
    const message = `Keywright: while its keys change, ${name} takes only arrays of one dimension that start at 1.`
    rejections.push(rejectIf(either(syntax.arrays.isNoList), message))
  }
  if (conditions.length > 0 && !keepsValues(old, shadow)) {
    const message = `Keywright: ${name} becomes ${shadow.type}, and can no longer refer to a table that keeps its keys.`
    const isSet = either((value) => `${value} is not null`)
    rejections.push(rejectIf(`${isSet} and ${meetsNone(syntax, conditions, row)}`, message))
  }
  return rejections
}

function rejectIf(condition: string, message: string): string {
  return `if (${condition}) then raise exception using errcode = 'check_violation', message = ${literal(message)}; end if;`
}
