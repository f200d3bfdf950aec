// Fills the copies, and compares them with their tables. All reads here are plain ones at read committed, which lock
// none of the application's rows. A row that changes meanwhile is in the log, and is copied again.
import { columnOf, label, nameOf } from '../../../catalog/lookup.js'
import type { Column, Table } from '../../../catalog/model.js'
import { linksFrom } from '../../../catalog/references.js'
import { familyOf } from '../../../catalog/types.js'
import { rowAs } from '../../../changes/references/held-keys.js'
import type { OnlineStep } from '../../online.js'
import { standard } from '../syntax.js'
import { CopiedRow, differsExactly, type HeldKey, type RowSpelling } from './copied-row.js'
import { addLateIndexes } from './copies.js'
import type { FamilyMember, TableFamily } from './family.js'
import { addKeys, type KeyPairing } from './work-maps.js'

const { quote } = standard
const ROW = rowAs(standard, 't')

/** A log's columns have work names, as a user's column may be called `entry`. */
function loggedAs({ identity }: FamilyMember, alias: string): RowSpelling {
  return (name) => `${alias}.key_${identity.findIndex((column) => column.name === name) + 1}`
}

export function createLogs({ identity, log, batch }: FamilyMember): string[] {
  const keys = identity.map((column, at) => `key_${at + 1} ${standard.typeOf(column)} null`)
  return [
    `create table ${log} (entry bigint unsigned not null primary key, ${keys.join(', ')}) engine = InnoDB`,
    `create table ${batch} like ${log}`,
  ]
}

/** Ends in a `where` clause. A row with a key that has no new one yet was written since, so it is in the log. */
function insertRows(family: TableFamily, member: FamilyMember, source: string, copy: string): string {
  const row = new CopiedRow(family, member, ROW, 'joins')
  const values = row.values()
  const isPaired = row.held.map(({ isHeld, found }) => `(${found} is not null or (${isHeld}) is not true)`)
  return `insert into ${copy} (${[...values.keys()].map(quote).join(', ')})
select straight_join ${[...values.values()].join(', ')}
from ${source}${row.joins}
where ${isPaired.join(' and ') || 'true'}`
}

/** Takes the rows that a log names out of the copy. */
function evict(family: TableFamily, member: FamilyMember, log: string, copy: string): string {
  const row = new CopiedRow(family, member, loggedAs(member, 'l'), 'joins')
  const isLogged = row.isAt(copy)
  return `delete ${copy} from ${log} as l${row.joins} straight_join ${copy} on ${isLogged}`
}

function heldKeys(family: TableFamily, member: FamilyMember): HeldKey[] {
  const row = new CopiedRow(family, member, ROW, 'subqueries')
  row.values()
  return row.held
}

/** A reference without a constraint may hold a key that no row has. It gets a new one, which no row has either. */
export function pairOrphans(family: TableFamily, map: KeyPairing): string[] {
  const isLoose = (table: Table, name: string): boolean => {
    const column = columnOf(table, name)
    const links = column ? linksFrom(family.draft.links, { table, column }) : []
    return links.some(({ constraint }) => !constraint)
  }
  return family.members.flatMap((member) =>
    heldKeys(family, member)
      .filter((held) => held.map.name === map.name && isLoose(member.before, held.column))
      .flatMap(({ keys, isHeld }) =>
        addKeys(family, map, keys, `from ${standard.table(member.before)} as t where ${isHeld}`),
      ),
  )
}

/** How a walk over a table names its place: each column of the key, and SQL that spells its value as SQL. */
export function walkingKey(columns: readonly Column[]): { column: string; literal: string }[] {
  return columns.map((column) => ({ column: ROW(column.name), literal: literalOf(column) }))
}

function literalOf({ name, type, collation }: Column): string {
  const value = ROW(name)
  // An enum is sorted by its number.
  if (familyOf({ type }) === 'integer' || /^(decimal|enum|set|bit|year)/.test(type))
    return `cast(${value} + 0 as char)`
  if (collation) return `concat('_${collation.split('_')[0]} x''', hex(${value}), ''' collate ${collation}')`
  return /binary|blob/.test(type) ? `concat('x''', hex(${value}), '''')` : `quote(cast(${value} as char))`
}

export function copyRows(family: TableFamily, member: FamilyMember): OnlineStep {
  const { before, identity, filling } = member
  const source = `${standard.table(before)} as t${before.primaryKey ? ' force index (primary)' : ''}`
  return {
    phase: 'backfill',
    kind: 'data',
    reason: `Copies ${label(before)}.`,
    table: nameOf(before),
    rewrites: true,
    lock: 'none',
    sql: [insertRows(family, member, source, filling)],
    action: {
      kind: 'ranges',
      source,
      key: walkingKey(identity),
      evict: evict(family, member, member.log, filling),
      indexes: addLateIndexes(member),
    },
  }
}

/** Copies the rows that the logs name once more. With a `stage`, it goes on until they are empty, and moves to that. */
export function replayLogs(
  family: TableFamily,
  phase: OnlineStep['phase'],
  reason: string,
  stage?: number,
): OnlineStep {
  const statements = family.members.map((member) => replayBatch(family, member))
  const logs = family.members.map((member, at) => ({
    take: `insert into ${member.batch} select * from ${member.log} order by entry`,
    evict: evict(family, member, member.log, member.copy),
    statements: statements[at]?.length ?? 0,
  }))
  const lock = stage === undefined ? 'none' : 'writes wait, briefly'
  return {
    phase,
    kind: 'data',
    reason,
    lock,
    sql: statements.flat(),
    action: { kind: 'replay', logs, stage },
  }
}

function replayBatch(family: TableFamily, member: FamilyMember): string[] {
  const { before, identity, log, batch, copy } = member
  const logged = loggedAs(member, 'l')
  const distinct = `select distinct ${identity.map(({ name }) => logged(name)).join(', ')} from ${batch} as l`
  const isLogged = identity.map(({ name }) => `${ROW(name)} = ${logged(name)}`).join(' and ')
  const source = `(${distinct}) as l straight_join ${standard.table(before)} as t on ${isLogged}`
  return [
    ...heldKeys(family, member).flatMap(({ map, keys, isHeld }) =>
      addKeys(family, map, keys, `from ${source} where ${isHeld}`),
    ),
    evict(family, member, batch, copy),
    insertRows(family, member, source, copy),
    `delete ${log} from ${batch} as l straight_join ${log} force index (primary) on ${log}.entry = l.entry`,
    `delete from ${batch}`,
  ]
}

/** One statement, which sees both tables at one moment. It counts the rows that differ, or that only one of them has. */
export function compareRows(family: TableFamily, member: FamilyMember): OnlineStep {
  const { before, after, copy, identity } = member
  const copied = rowAs(standard, 's')
  const row = new CopiedRow(family, member, ROW, 'joins')
  // Nothing refers to an added key yet, so any will do.
  const isAdded = (name: string): boolean =>
    family.keys.some(
      ({ table, column, effect }) => effect === 'added' && table === before && column.name === name,
    )
  const differences = [...row.values()].flatMap(([name, value]) => {
    if (isAdded(name)) return []
    const isRewritten = member.values.has(name) && columnOf(before, name)
    const isLost = isRewritten ? [`(${ROW(name)} is not null and ${copied(name)} is null)`] : []
    return [differsExactly(columnOf(after, name) as Column, copied(name), value), ...isLost]
  })
  const isCopy = row.isAt('s')
  const found = `count(${copied((identity[0] as Column).name)})`
  const sql = `select count(case when ${differences.join('\n  or ')} then 1 end) + abs((select count(*) from ${copy}) - ${found}) as wrong
from ${standard.table(before)} as t${row.joins} left join ${copy} as s on ${isCopy}`
  return {
    phase: 'cut-over',
    kind: 'guard',
    reason: `Compares every row of ${label(before)} with its copy.`,
    table: nameOf(before),
    lock: 'none',
    sql: [sql],
    action: { kind: 'verify' },
  }
}
