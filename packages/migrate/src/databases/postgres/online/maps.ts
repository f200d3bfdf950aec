import { label } from '../../../catalog/lookup.js'
import type { Column } from '../../../catalog/model.js'
import { placeLabel } from '../../../catalog/references.js'
import { unsized } from '../../../catalog/types.js'
import { keyColumns } from '../../../changes/draft/reshape.js'
import { type OnlineStep, WORK } from '../../online.js'
import { closeSchema } from '../access.js'
import { syntax } from '../syntax.js'
import { newKeyMaker, oldKeyMaker } from './fresh-keys.js'
import { recordOldKey } from './old-key-map.js'
import { forgetLastValue } from './sequences.js'
import type { Shape, WorkMap } from './shape.js'
import { routine, transaction } from './step.js'

const { quote, literal } = syntax

/** Enough to outlast a tick whose keys are all taken. */
const ATTEMPTS = 10_000

/**
 * A plan that was made while the map was small would go on scanning it as it grows. A sequence can only be
 * scanned, which then looks so costly that each read of it would be compiled.
 */
const BY_INDEX = ' set enable_seqscan = off set jit = off'

/** The new key of an old one. It is made if there is none yet. */
export function toNew(map: WorkMap, old: string): string {
  return `${WORK}.to_new_${map.number}(${old}::${unsized(map.root.column)})`
}

export function toOld(map: WorkMap, key: string): string {
  return `${WORK}.to_old_${map.number}(${key}::${unsized(map.column)})`
}

/** The old key of a row that came with both. Where `defaulted`, the given old key may be the column's default. */
export function reconcile(map: WorkMap, old: string, key: string, defaulted: boolean): string {
  return `${WORK}.reconcile_${map.number}(${old}::${unsized(map.root.column)}, ${key}::${unsized(map.column)}, ${defaulted})`
}

/** The new key that the map holds for an old one, or null. */
export function mapped(map: WorkMap, old: readonly string[]): string {
  const match = old.map((value, at) => `m.key_${at + 1} = ${value}`).join(' and ')
  return `(select m.new_key from ${map.workTable} as m where ${match})`
}

/** For an added column: a key that no row has. */
export function unusedKey(map: WorkMap): string {
  return `${WORK}.unused_${map.number}()`
}

/** Makes the keys of the existing rows in one pass that only reads them, before any trigger needs the map. */
export function createMap(shape: Shape, map: WorkMap): OnlineStep[] {
  const { root, lookup, workTable: table } = map
  const keys = lookup?.keys ?? keyColumns([root.column])
  const columns = [...keys, { ...map.column, name: 'new_key' }]
  const by = map.rowKey.map(quote).join(', ')
  const forth = newKeyMaker(shape, map)
  const isAdded = root.effect === 'added'
  const back = shape.sideBySide && !isAdded ? oldKeyMaker(shape, map) : undefined
  const rows = `from ${syntax.table(root.table)}`
  const select = forth.keyOfExisting
    ? `select *, ${forth.keyOfExisting} from (select ${by} ${rows} order by ${by}) as ordered`
    : (lookup?.select ?? `select ${by}, ${by} ${rows}`)
  const sql = [
    `create table ${table} (${columns.map((column) => `${column.name} ${syntax.typeOf(column)}`).join(', ')})`,
    closeSchema(WORK),
    `insert into ${table}\n${select}`,
    `alter table ${table} add unique (${keys.map(({ name }) => name).join(', ')}), add primary key (new_key)`,
    `analyze ${table}`,
    ...(isAdded ? [unusedRoutine(shape, map, forth.key)] : pairingRoutines(shape, map, forth.key, back?.key)),
  ]
  const reason = `Gives each row of ${label(root.table)} its new key, in a work table.`
  return [...forth.prepare, ...(back?.prepare ?? []), transaction('expand', reason, sql, 'none')]
}

function attempts(map: WorkMap, type: Column, body: string): string {
  const message = `Keywright found no free key for ${placeLabel(map.root)}.`
  return `declare
  made ${unsized(type)};
begin
  for attempt in 1..${ATTEMPTS} loop
    ${body}
  end loop;
  raise exception using errcode = 'unique_violation', message = ${literal(message)};
end`
}

function unusedRoutine({ facts }: Shape, map: WorkMap, key: string): string {
  const body = `made := ${key};
    insert into ${map.workTable} (new_key) values (made) on conflict do nothing;
    if found then return made; end if;`
  return routine(facts, unusedKey(map), unsized(map.column), attempts(map, map.column, body))
}

/**
 * Get-or-create, in both directions if `oldKey` makes old keys. The loser of a race waits at the insert and then
 * reads the winner's row; above read committed it cannot see that row, and PostgreSQL fails it with a
 * serialization error.
 */
function pairingRoutines(
  { facts }: Shape,
  map: WorkMap,
  newKey: string,
  oldKey: string | undefined,
): string[] {
  const table = map.workTable
  const name = (what: string): string => `${WORK}.${what}_${map.number}`
  const [oldType, newType] = [unsized(map.root.column), unsized(map.column)]
  const remember = `begin
  insert into ${table} values ($1, $2) on conflict do nothing;
  if not found then return false; end if;
  ${recordOldKey(map, '$1', '$2')};
  return true;
end`
  const getOrCreate = (from: string, to: string, fresh: string, pair: string, afterwards = ''): string =>
    `if $1 is null then return null; end if;
    select ${to} into made from ${table} where ${from} = $1;
    if found then return made; end if;
    made := ${fresh};${afterwards}
    if ${name('remember')}(${pair}) then return made; end if;`
  const disagree = `Keywright: the old key %s and the new key %s are not those of one row of %s. Write only one of the two columns.`
  const agree = `declare
  known ${oldType};
begin
  if $1 is null and $2 is null then return null; end if;
  if $1 is not null and $2 is not null then
    if ${name('remember')}($1, $2) then return $1; end if;
    select key_1 into known from ${table} where new_key = $2;
    if known = $1 or ($3 and found and not exists (select from ${table} where key_1 = $1)) then return known; end if;
  end if;
  raise exception using errcode = 'check_violation', message = format('${disagree}', $1, $2, ${literal(label(map.root.table))});
end`
  const forth = attempts(map, map.column, getOrCreate('key_1', 'new_key', newKey, '$1, made'))
  const oneWay = [
    routine(facts, `${name('remember')}(${oldType}, ${newType})`, 'boolean', remember),
    routine(facts, `${name('to_new')}(${oldType})`, newType, forth, BY_INDEX),
  ]
  if (oldKey === undefined) return oneWay
  const back = attempts(
    map,
    map.root.column,
    getOrCreate('new_key', 'key_1', oldKey, 'made, $1', forgetLastValue(map.root.column)),
  )
  return [
    ...oneWay,
    routine(facts, `${name('to_old')}(${newType})`, oldType, back, BY_INDEX),
    routine(facts, `${name('reconcile')}(${oldType}, ${newType}, boolean)`, oldType, agree, BY_INDEX),
  ]
}
