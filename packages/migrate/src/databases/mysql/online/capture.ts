// The triggers that keep the copies in step. For most of a change they only append to a log, so a half-filled copy can
// never fail or deadlock a write. Just before the cut-over they write to the copies themselves, which are complete by
// then and have their own foreign keys. From there on the tables can be swapped at any moment.
import { columnOf, findColumn, label, sameTable, tableAt } from '../../../catalog/lookup.js'
import type { Table, Trigger } from '../../../catalog/model.js'
import type { Link } from '../../../catalog/references.js'
import { refersTo } from '../../../changes/draft/guards.js'
import { rowAs } from '../../../changes/references/held-keys.js'
import { literal, standard } from '../syntax.js'
import { createTriggers } from '../triggers.js'
import { gainedThrough, indexHint, logCascades, logging } from './cascades.js'
import { CopiedRow, differsExactly } from './copied-row.js'
import type { ServerFacts } from './facts.js'
import { type FamilyMember, memberAt, surroundingsOf, type TableFamily } from './family.js'
import { STAGE, stateOf, workName } from './names.js'
import { type ExclusiveWork, hasTrigger } from './step.js'
import { addKey } from './work-maps.js'

const { quote } = standard
const OLD = rowAs(standard, 'old')
const NEW = rowAs(standard, 'new')

/** A locking read sees the latest stage whatever the writer's snapshot is, and keeps it until the writer commits. */
const STAGE_NOW = stateOf('stage', ' lock in share mode')

type RowEvent = 'insert' | 'update' | 'delete'

/** The triggers of one table of the family, or of an ancestor. */
export function captureTriggers(family: TableFamily, facts: ServerFacts, table: Table): Trigger[] {
  const member = family.members.find(({ before }) => before === table)
  const number = member?.number ?? family.members.length + family.ancestors.indexOf(table) + 1
  const trigger = (timing: 'before' | 'after', event: RowEvent, body: string): Trigger => {
    const name = workName(`${timing}_${event}`, number)
    // The user's `after` triggers may write rows that refer to this one, so it must reach the copy before they run.
    const first = table.triggers.find((each) => each.event === event && each.listed?.timing === 'AFTER')
    const order = timing === 'after' && first ? ` precedes ${quote(first.name)}` : ''
    const head = `create trigger ${name} ${timing} ${event} on ${standard.table(table)} for each row${order}`
    return { name, definition: `${head}\n${withoutIsolation(facts, body)}` }
  }
  const logsCascades = `${STAGE_NOW} between ${STAGE.logging} and ${member ? STAGE.logging : STAGE.linking}`
  const before = (['update', 'delete'] as const).flatMap((event) => {
    const statements = logCascades(family, table, event)
    return statements.length > 0 ? trigger('before', event, when(logsCascades, statements)) : []
  })
  if (!member) return before
  const after = (['insert', 'update', 'delete'] as const).map((event) => {
    const body = `case sign(${STAGE_NOW} - ${STAGE.logging})
when 0 then ${block(logRow(member, event))}
when 1 then ${block(mirrorRow(family, facts, member, event))}
else do 0; end case`
    return trigger('after', event, body)
  })
  return [...before, ...after]
}

/** An ancestor is not locked, as that would lock every table that its writes can cascade into. */
export function creating(family: TableFamily, table: Table, triggers: readonly Trigger[]): ExclusiveWork[] {
  const tables = surroundingsOf(family, table)
  const isMissing = ({ name }: Trigger): string => `not ${hasTrigger(name, table.name)}`
  if (!memberAt(family, table))
    return triggers.map((trigger) => ({ tables, needed: isMissing(trigger), sql: [trigger.definition] }))
  const sql = [
    `lock tables ${standard.table(table)} write`,
    ...createTriggers(table, triggers),
    'unlock tables',
  ]
  return [{ tables, needed: isMissing(triggers.at(-1) as Trigger), sql }]
}

/** It goes by a trigger's name alone, as its table may have been renamed. */
export function dropping(family: TableFamily, table: Table, triggers: readonly Trigger[]): ExclusiveWork[] {
  const tables = surroundingsOf(family, table)
  return triggers.map(({ name }) => ({
    tables,
    needed: hasTrigger(name),
    sql: [`drop trigger if exists ${name}`],
  }))
}

function block(statements: readonly string[]): string {
  return statements.map((statement) => `${statement};`).join('\n')
}

export function when(condition: string, statements: readonly string[]): string {
  return `if ${condition} then ${block(statements)} end if`
}

/** A statement of a trigger that fails the write. The server takes 128 characters. */
export function signal(message: string): string {
  return `signal sqlstate '23000' set message_text = ${literal(`Keywright: ${message}`.replace(/[^ -[\]-~]/g, '?').slice(0, 128))}`
}

/** Under this setting of MariaDB's, a lock on a row that is newer than the writer's snapshot fails the write. */
function withoutIsolation({ settings }: ServerFacts, body: string): string {
  return settings.innodb_snapshot_isolation === undefined
    ? body
    : withSettingOff('innodb_snapshot_isolation', body)
}

/** A block that runs a statement without a setting of the writer's session, and puts that back whatever happens. */
function withSettingOff(name: string, statement: string): string {
  const restore = `set session ${name} = keywright_${name}`
  return `begin
declare keywright_${name} int default @@session.${name};
declare exit handler for sqlexception begin ${restore}; resignal; end;
${block([`set session ${name} = 0`, statement, restore])}
end`
}

function logRow(member: FamilyMember, event: RowEvent): string[] {
  const { identity } = member
  const [old, now] = [OLD, NEW].map((row) =>
    logging(
      member,
      identity.map(({ name }) => row(name)),
    ),
  ) as [string, string]
  if (event !== 'update') return [event === 'insert' ? now : old]
  const moves = identity.map((column) => differsExactly(column, OLD(column.name), NEW(column.name)))
  return [old, when(moves.join(' or '), [now])]
}

function mirrorRow(family: TableFamily, facts: ServerFacts, member: FamilyMember, event: RowEvent): string[] {
  const { copy } = member
  const isOld = new CopiedRow(family, member, OLD, 'subqueries').isAt(copy)
  if (event === 'delete') return [mirrorDelete(family, facts, member, `delete from ${copy} where ${isOld}`)]
  const row = new CopiedRow(family, member, NEW, 'subqueries')
  const values = [...row.values()]
  const ready = [...pairKeys(family, member, row, event), ...refuseLosses(member, row)]
  if (event === 'insert') {
    const [names, sql] = [values.map(([name]) => quote(name)), values.map(([, value]) => value)]
    return [...ready, `insert into ${copy} (${names.join(', ')}) values (${sql.join(', ')})`]
  }
  const assignments = values.map(([name, value]) => `${quote(name)} = ${value}`).join(', ')
  return [...ready, ...refuseMoves(family, member), `update ${copy} set ${assignments} where ${isOld}`]
}

/**
 * Where MySQL runs foreign keys outside InnoDB, `replace` deletes a row without their actions. So the copy's must not
 * act either if rows still refer to the one that has gone.
 */
function mirrorDelete(
  family: TableFamily,
  facts: ServerFacts,
  { before }: FamilyMember,
  statement: string,
): string {
  const referring = family.draft.links
    .filter((link) => link.constraint && sameTable(link.target, before))
    .map((link) => isReferredTo(family, link))
  if (facts.settings.innodb_native_foreign_keys !== 'OFF' || referring.length === 0) return statement
  return `if ${referring.join(' or ')} then ${withSettingOff('foreign_key_checks', statement)}; else ${statement}; end if`
}

/** Gives new keys to the old ones that the row brings. */
function pairKeys(family: TableFamily, { before }: FamilyMember, row: CopiedRow, event: RowEvent): string[] {
  return row.held.map(({ map, keys, column, isHeld, found }) => {
    const add = addKey(family, map, keys)
    const isOwnKey = map.root.table === before && map.root.column.name === column
    if (!isOwnKey || (map.root.effect === 'added' && event === 'update'))
      return when(`${isHeld} and ${found} is null`, add)
    // To look for a key that is not there would lock the gap into which other writers insert theirs.
    const moves = map.by.map((name) => `not (${OLD(name)} <=> ${NEW(name)})`).join(' or ')
    return when(event === 'insert' ? 'true' : moves, add)
  })
}

/** A column that refers to several tables may be given a value for which its new type has no place. */
function refuseLosses({ before, values }: FamilyMember, row: CopiedRow): string[] {
  return [...values].flatMap(([name, { kind }]) => {
    if (kind === 'lookup' || !columnOf(before, name)) return []
    const message = `${label(before, name)} is being changed, and its new type cannot hold this value.`
    return when(`${NEW(name)} is not null and ${row.valueOf(name)} is null`, [signal(message)])
  })
}

/** Without a cascade, nothing would pass a new value of a composite key on to the copies of a row's children. */
function refuseMoves(family: TableFamily, { before }: FamilyMember): string[] {
  return [...family.draft.relinked].flatMap(([link, { columns }]) => {
    if (!sameTable(link.target, before) || link.constraint?.onUpdate === 'cascade') return []
    const child = tableAt(family.catalog, link.table) as Table
    return gainedThrough(family, child, columns, before).map((name) => {
      const moves = differsExactly(findColumn(before, name), OLD(name), NEW(name))
      const message = `${label(before, name)} is becoming part of the key, and cannot change while ${label(child)} refers to the row.`
      return when(moves, [when(isReferredTo(family, link), [signal(message)])])
    })
  })
}

/** Whether a row refers to the trigger's old row. */
function isReferredTo({ catalog }: TableFamily, link: Link): string {
  const hint = indexHint(tableAt(catalog, link.table) as Table, link.columns)
  return `exists (select 1 from ${standard.table(link.table)} as t${hint} where ${refersTo(catalog.syntax, link, 'old')} lock in share mode)`
}
