// Where a re-key keeps the column names, the old application's statements still run after the cut-over, and some
// hold old keys. Such a key must never reach another row, so no new key may equal an old one. A foreign key then
// refuses to store it, and a trigger does the same for the other columns until the cleanup ends.
import type { Strategy } from '@keywright/core'
import { forgetLayout } from '@keywright/sql/internal'
import { label } from '../../../catalog/lookup.js'
import type { Table } from '../../../catalog/model.js'
import { type Link, linksFrom, placeLabel } from '../../../catalog/references.js'
import { elementOf, familyOf } from '../../../catalog/types.js'
import { inline } from '../../../changes/draft/own-tables.js'
import { counterOf, highestOf, raiseCounter } from '../../../changes/keys/counters.js'
import { meets, rowAs, valuesIn } from '../../../changes/references/held-keys.js'
import type { OnlineStep } from '../../online.js'
import { asInteger } from '../../online-keys.js'
import { syntax } from '../syntax.js'
import { type Pair, replacingMaps, type Shape, type WorkMap } from './shape.js'
import { locking, transaction } from './step.js'
import { LAST, trigger } from './triggers.js'

/** The maps whose new keys take the place of the old ones, under the same names. */
function swappedMaps(shape: Shape): WorkMap[] {
  return shape.sideBySide ? [] : replacingMaps(shape)
}

function clashMessage({ root }: WorkMap): string {
  return `Keywright: a new key of ${label(root.table)} is another row's old key, so a write with the old key would reach the wrong row. Run "keywright abort", and start again. If that recurs, give the strategy another epoch, or use --suffix.`
}

/** The new key that the old key `o.key_1` would be taken for. Absent where the two cannot meet, as for UUIDs. */
function takenAsNew({ root, column }: WorkMap): string | undefined {
  if (familyOf(column) === 'integer') return asInteger(syntax, 'o.key_1', root.column)
  return familyOf(column) === 'text'
    ? syntax.parseKey('o.key_1::text', { ...column, type: 'text' })
    : undefined
}

export function checkKeysApart(shape: Shape, phase: OnlineStep['phase']): OnlineStep[] {
  return swappedMaps(shape).flatMap((map): OnlineStep[] => {
    const old = takenAsNew(map)
    if (old === undefined) return []
    const clashes = `select count(*) from ${map.workTable} as o join ${map.workTable} as n on n.new_key = ${old}
    where n.key_1 <> o.key_1 having count(*) > 0`
    const reason = `Checks that no new key of ${label(map.root.table)} is another row's old key.`
    return [
      { ...transaction(phase, reason, [syntax.guard(clashes, clashMessage(map))], 'none'), kind: 'guard' },
    ]
  })
}

/** At the cut-over: what the locking change records for a column that has new keys under its old name. */
export function handOverKeys(shape: Shape): string[] {
  return swappedMaps(shape).flatMap((map) => {
    const { root, workTable } = map
    const site = { dialect: syntax.dialect, schema: undefined }
    const forget = inline(syntax, forgetLayout(site, root.table, root.column.name))
    const counter = counterOf(root.strategy as Strategy, root)
    if (counter === undefined) return [forget]
    const [lowest, highest] = ['min', 'max'].map((end) => `(select ${end}(new_key) from ${workTable})`)
    if (familyOf(root.column) !== 'integer')
      return raiseCounter(syntax, counter, highest as string).sql.concat(forget)
    // Old keys may have risen into the new ones since the last check. Each of these reads one end of an index.
    const firstRisen = `(select min(key_1) from ${workTable} where key_1 >= ${lowest})`
    const used = highestOf(syntax, [highest, `(select max(key_1) from ${workTable})`])
    return [
      syntax.guard(`select where ${firstRisen} <= ${highest}`, clashMessage(map)),
      ...raiseCounter(syntax, counter, used).sql,
      forget,
    ]
  })
}

/** The columns that could store an old key after the cut-over: their type takes one, and no foreign key objects. */
function openColumns(shape: Shape): Pair[] {
  const isOpen = ({ table, old, shadow, map }: Pair): boolean => {
    if (!map || linksFrom(shape.draft.links, { table, column: old }).some(isEnforced)) return false
    const families = [familyOf(elementOf(shadow)), familyOf(elementOf(old))]
    return families[0] === families[1] || families.includes('text')
  }
  return shape.sideBySide ? [] : shape.pairs.filter(isOpen)
}

function isEnforced({ constraint, constraints }: Link): boolean {
  // Children that each have a foreign key of their own may have a sibling without one.
  if (constraints && !constraints.some(({ table }) => !table.parents)) return false
  return constraint !== undefined && !constraint.options?.includes('not enforced')
}

export function unconstrainedReferences(shape: Shape): Pair[] {
  return openColumns(shape).filter(({ old, map }) => old !== map?.root.column && !old.inherited)
}

function tablesOf(pairs: readonly Pair[]): Table[] {
  return [...new Set(pairs.map(({ table }) => table))]
}

/** At the cut-over, once the columns have their names. */
export function refuseOldKeys(shape: Shape): string[] {
  const pairs = openColumns(shape)
  return tablesOf(pairs).flatMap((table) => {
    const body = pairs.flatMap((pair) => (pair.table === table ? refusals(pair) : [])).join('\n  ')
    const event = 'before insert or update'
    return trigger(shape, table, { name: LAST, job: 'refuse', event, when: 'true', body })
  })
}

function refusals({ table, old, shadow, map, held }: Pair): string[] {
  const { value, rows } = valuesIn(syntax, { ...shadow, name: old.name })
  const sources = ['(select new.*) as t', ...(rows ? [rows] : [])].join(', ')
  const kinds = held.length > 0 ? held : [{ map: map as WorkMap, where: undefined }]
  return kinds.map(({ map: { root, workTable }, where }) => {
    const conditions = [
      `m.key_1 = ${syntax.parseKey(value, root.column)}`,
      'm.key_1::text collate "C" <> m.new_key::text',
      ...(where ? [meets(syntax, where, rowAs(syntax, 't'))] : []),
    ]
    const message = `Keywright: ${label(table, old.name)} was given a key that ${placeLabel(root)} had before its re-key. Read the row again.`
    return `if exists (select from ${sources}, ${workTable} as m where ${conditions.join(' and ')}) then
    raise exception using errcode = 'foreign_key_violation', message = ${syntax.literal(message)};
  end if;`
  })
}

/** Comes as late as it can, as the triggers read the work tables. */
export function stopRefusing(shape: Shape): OnlineStep[] {
  return tablesOf(openColumns(shape)).map((table) =>
    transaction(
      'cleanup',
      `Drops the trigger that refuses old keys in ${label(table)}.`,
      [`drop trigger if exists ${LAST} on ${syntax.table(table)}`],
      locking('access exclusive', [table]),
    ),
  )
}
