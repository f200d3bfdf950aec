// The old application's statements still run after the cut-over, and some hold old keys. The server compares text or
// bytes with a number as numbers, so `where id = 1` finds '01a2…' too, and no trigger can guard a read. A change is
// therefore refused if any old key would be taken for a new one. A foreign key then refuses to store an old key, and a
// trigger does the same for the other columns until the cleanup ends.
import { definitionOf } from '@keywright/core/internal'
import { columnOf, label, sameTable } from '../../../catalog/lookup.js'
import type { Column, Trigger } from '../../../catalog/model.js'
import { linksFrom, placeLabel } from '../../../catalog/references.js'
import { familyOf } from '../../../catalog/types.js'
import { guard, rowGuard } from '../../../changes/draft/guards.js'
import type { Step } from '../../../changes/draft/step.js'
import { formatOf } from '../../../changes/keys/formats.js'
import { NEW_KEY, nowMs } from '../../../changes/keys/new-keys.js'
import { meets, rowAs } from '../../../changes/references/held-keys.js'
import type { OnlineStep } from '../../online.js'
import { beforeEachRow } from '../triggers.js'
import { signal, when } from './capture.js'
import type { FamilyMember, TableFamily } from './family.js'
import { workName } from './names.js'
import { IS_SWAPPED } from './stand-ins.js'
import { plainStep } from './step.js'
import { type KeyPairing, replacingPairings } from './work-maps.js'

const DAY_MS = 86_400_000

/** Random text starts with more digits than this too rarely to meet a key. */
const LONGEST_CHANCE_NUMBER = 10n ** 12n

/** MariaDB refuses to compare its `uuid` type with a number. */
function isReadAsNumber(column: Column): boolean {
  return familyOf(column) === 'text' || familyOf(column) === 'binary'
}

/** Stops at the rows whose integer key would also find the keys that the strategy makes, now or in the next month. */
export function numericClashes(family: TableFamily): Step[] {
  const { syntax } = family.catalog
  return replacingPairings(family).flatMap((map) => {
    const { root, column, strategy } = map
    if (familyOf(root.column) !== 'integer' || !isReadAsNumber(column)) return []
    const others = family.catalog.product === 'MariaDB' ? 'uuid or binary(16)' : 'binary(16)'
    const name = placeLabel(root)
    return rowGuard(syntax, root.table, [], {
      expected: `Checks that no old ${name} would be taken for a ${strategy.name} key.`,
      problem: `after the swap, a statement with one of these old keys of ${name} would reach other rows, as the server reads ${strategy.name} keys in ${column.type} as numbers. Choose uuidv7 with --type ${others}, or typeid with a prefix, or integer keys. Or give these rows other keys first, or stop the application and leave --online out.`,
      where: readsAsNewKey(family, map, rowAs(syntax, 't')(root.column.name)),
    })
  })
}

function readsAsNewKey(
  { catalog: { syntax } }: TableFamily,
  { strategy, column }: KeyPairing,
  key: string,
): string {
  const format = formatOf(syntax, strategy)
  if (format.kind === 'time') {
    const samples = [0, 1, 7, 30].map((days) => {
      const tick = syntax.divide(
        `${syntax.int64(nowMs(syntax))} + ${days * DAY_MS - format.epochMs}`,
        format.unitMs,
      )
      return `${syntax.fromText(format.key(tick, '0', '0'), column)} + 0e0`
    })
    return `${key} in (${samples.join(', ')})`
  }
  const firsts = definitionOf(strategy).alphabets?.first ?? '0'
  return /[^a-z_]/i.test(firsts)
    ? `${key} between -${LONGEST_CHANCE_NUMBER} and ${LONGEST_CHANCE_NUMBER}`
    : `${key} = 0`
}

/** Whether the old key `o.key_1` would find the new key of `n`. Absent where the two cannot be compared. */
function isTakenFor({ catalog: { syntax } }: TableFamily, { root, column }: KeyPairing): string | undefined {
  const [wasInteger, isInteger] = [root.column, column].map((each) => familyOf(each) === 'integer')
  const key = `n.${NEW_KEY}`
  if (wasInteger && isInteger) return `o.key_1 = ${key}`
  if (wasInteger) return isReadAsNumber(column) ? `o.key_1 = ${key} + 0e0` : undefined
  const text = syntax.toText('o.key_1', root.column)
  if (isInteger) return `${key} = ${familyOf(root.column) === 'binary' ? 'o.key_1' : text} + 0e0`
  return `${key} = ${syntax.parseKey(text, column)}`
}

/** The same test on the keys that were really made. */
export function checkKeysApart(family: TableFamily, phase: OnlineStep['phase']): OnlineStep[] {
  return replacingPairings(family).flatMap((map) => {
    const clashes = isTakenFor(family, map)
    if (clashes === undefined) return []
    const table = label(map.root.table)
    const { reason, sql } = guard(
      family.catalog.syntax,
      `Checks that no old key of ${table} finds another row's new key.`,
      `an old key of ${table} would be taken for another row's new key. Run "keywright abort". Then choose another --type or strategy or epoch.`,
      `select 1 from ${map.name} as o join ${map.name} as n on ${clashes} where n.serial <> o.serial`,
    )
    return plainStep(phase, 'guard', reason, sql)
  })
}

/** The columns of a table that could store an old key after the cut-over, as no foreign key objects. */
export function openHolders(
  family: TableFamily,
  { before }: FamilyMember,
): { map: KeyPairing; column: Column }[] {
  return replacingPairings(family).flatMap((map) =>
    map.root.holders
      .filter(
        (place) =>
          place.table === before && !linksFrom(family.draft.links, place).some((link) => link.constraint),
      )
      .map(({ column }) => ({ map, column })),
  )
}

function isOldKey(
  { catalog: { syntax } }: TableFamily,
  { name, root }: KeyPairing,
  value: string,
  column: Column,
): string {
  // A column of bytes stores a number as its digits, and zeros after them.
  if (familyOf(column) === 'binary' && familyOf(root.column) === 'integer')
    return `hex(${value}) regexp '^(2D)?(3[0-9])+(00)*$'`
  const old = syntax.parseKey(syntax.toText(value, column), root.column)
  return `exists (select 1 from ${name} as m where m.key_1 = ${old})`
}

/** A foreign key checks nothing while one of its columns is null, so it would take the old part of a key alone. */
function refuseHalfKeys({ draft }: TableFamily, { before, after }: FamilyMember): string[] {
  const row = rowAs(draft.syntax, 'new')
  return [...draft.relinked].flatMap(([link, { columns }]) => {
    if (!sameTable(link.table, before)) return []
    const isSet = link.columns.map((name) => `${row(name)} is not null`).join(' and ')
    const optional = columns.filter((name) => !columnOf(before, name) && columnOf(after, name)?.nullable)
    return optional.map((name) =>
      when(`${isSet} and ${row(name)} is null`, [
        signal(`${label(before, name)} is part of the reference to ${label(link.target)} now. Give it too.`),
      ]),
    )
  })
}

/** Triggers for a copy. */
export function refuseOldKeys(family: TableFamily, member: FamilyMember): Trigger[] {
  const { syntax } = family.catalog
  const { before, after, copy, number } = member
  const row = rowAs(syntax, 'new')
  const refusals = openHolders(family, member).map(({ map, column }) => {
    const conditions = linksFrom(family.draft.links, { table: before, column }).flatMap(
      ({ where, target }) => (where && target.name === map.root.table.name ? meets(syntax, where, row) : []),
    )
    const isOld = isOldKey(family, map, row(column.name), columnOf(after, column.name) as Column)
    const message = `${label(before, column.name)} was given a key from before the re-key. Read the row again.`
    return when(`(${conditions.join(' or ') || 'true'}) and ${isOld}`, [signal(message)])
  })
  refusals.push(...refuseHalfKeys(family, member))
  if (refusals.length === 0) return []
  return ['insert', 'update'].map((event) =>
    beforeEachRow(event, { name: copy }, workName(`refuse_${event}`, number), when(IS_SWAPPED, refusals)),
  )
}
