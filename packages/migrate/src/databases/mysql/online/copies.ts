// The empty copies, and their foreign keys. A constraint's name is unique in its database, so those of a copy have
// work names until the old table is gone.
import type { TableName } from '@keywright/sql/internal'
import { columnOf, label } from '../../../catalog/lookup.js'
import type { Check, ForeignKey, Index } from '../../../catalog/model.js'
import { afterColumns, is } from '../../../catalog/sql-text/tokens.js'
import { columnList, foreignKeyClause } from '../../../catalog/standard-sql.js'
import { keyChanges, missingFrom } from '../../../changes/draft/reshape.js'
import { indexClause, withBackingIndexes } from '../alter-table.js'
import { when } from '../conditional.js'
import { isTable, literal, standard, tokenize } from '../syntax.js'
import { type FamilyMember, leadsOutside, memberAt, surroundingsOf, type TableFamily } from './family.js'
import { isWorkName, workName } from './names.js'
import { type ExclusiveWork, fromForeignKeys, hasTable, spelled } from './step.js'

const { quote } = standard

/** Without this the server would let go of the table half-way, and have to wait for it a second time. */
const AT_ONCE = 'algorithm = inplace, lock = exclusive'

/** MySQL renames a check together with its table if its name begins like this. It can rename no other without a copy. */
export function checkPrefix({ name }: TableName): string {
  return `${name}_chk_`
}

/** `like` keeps what `show create table` would garble or leave out. */
export function createCopy({ catalog }: TableFamily, member: FamilyMember): string[] {
  const { before, after, copy, filling } = member
  const rekeyed = keyChanges(member) && after.primaryKey
  const keyOptions = afterColumns(before.primaryKey?.definition ?? '', tokenize)
  const checks = catalog.product === 'MySQL' ? renamedChecks(member) : changedChecks(member)
  const actions = [
    ...checks.drop.map((name) => `drop constraint ${quote(name)}`),
    // An index that the server once made for a foreign key would be replaced with it. One that is added by name stays.
    ...before.indexes.map(({ name }) => `drop index ${quote(name as string)}`),
    ...(rekeyed && before.primaryKey ? ['drop primary key'] : []),
    ...missingFrom(after.columns, before.columns).map(
      ({ name, definition }) => `${columnOf(before, name) ? 'modify' : 'add'} column ${definition}`,
    ),
    ...(rekeyed ? [`add primary key (${columnList(standard, rekeyed.columns)})${keyOptions}`] : []),
    ...withBackingIndexes(after)
      .filter((index) => !canWait(member, index))
      .map(addIndex),
    ...checks.add.map((definition) => `add ${definition}`),
  ]
  return [
    `create table ${copy} (nothing int not null primary key) engine = InnoDB`,
    `create table ${filling} like ${standard.table(before)}`,
    ...(actions.length > 0
      ? [`alter table ${filling}\n  ${[...actions, 'algorithm = copy'].join(',\n  ')}`]
      : []),
  ]
}

function addIndex(index: Index): string {
  return `add ${index.definition ?? indexClause(index)}`
}

/** A plain index is built far sooner by sorting than row by row. An auto-increment column needs its own at once. */
function canWait({ after }: FamilyMember, { unique, columns, definition = '' }: Index): boolean {
  const isPlain = !unique && !is(tokenize(definition)[0], 'fulltext', 'spatial', 'vector')
  return isPlain && !columnOf(after, columns[0] ?? '')?.generator
}

/** The indexes that wait until the copy has its rows. These statements can be repeated. */
export function addLateIndexes(member: FamilyMember): string[] {
  const indexes = withBackingIndexes(member.after).filter((index) => canWait(member, index))
  const [first] = indexes
  if (!first) return []
  const isFirst = `${isTable({ name: member.filling })} and index_name = ${literal(first.name as string)}`
  const statement = `alter table ${member.filling} ${indexes.map(addIndex).join(', ')}`
  return when(`not exists (select 1 from information_schema.statistics where ${isFirst})`, statement)
}

/** Gives a filled copy the name that the triggers know. */
export function putInPlace(family: TableFamily, { copy, filling, spare }: FamilyMember): ExclusiveWork {
  const sql = [`rename table ${copy} to ${spare}, ${filling} to ${copy}`]
  return { tables: surroundingsOf(family), needed: hasTable(filling), sql }
}

function changedChecks({ before, after }: FamilyMember): Record<'drop' | 'add', string[]> {
  return {
    drop: missingFrom(before.checks, after.checks).map(({ name }) => name as string),
    add: missingFrom(after.checks, before.checks).map(({ definition }) => definition),
  }
}

/** `like` has numbered the checks anew. */
function renamedChecks({ before, after, filling }: FamilyMember): Record<'drop' | 'add', string[]> {
  const prefix = checkPrefix({ name: filling })
  const renamed = ({ name = '', definition }: Check): string => {
    const condition = definition.slice(tokenize(definition).find((token) => is(token, 'check'))?.start)
    return `constraint ${quote(prefix + name.slice(checkPrefix(before).length))} ${condition}`
  }
  return { drop: before.checks.map((_, at) => `${prefix}${at + 1}`), add: after.checks.map(renamed) }
}

function workNameOf({ number, after }: FamilyMember, key: ForeignKey): string {
  return workName('link', number, after.foreignKeys.indexOf(key) + 1)
}

function addToCopy(
  family: TableFamily,
  member: FamilyMember,
  keys: readonly ForeignKey[],
  name: 'copy' | 'filling',
): string {
  const actions = keys.map((key) => {
    const parent = memberAt(family, key.target)
    const target = parent ? { name: parent[name] } : key.target
    return `add ${foreignKeyClause(standard, { ...key, name: workNameOf(member, key), target })}`
  })
  return `alter table ${member[name]} ${actions.join(', ')}, ${AT_ONCE}`
}

/** The foreign keys between copies. They are not checked, and do not act until writes go to the copies. */
export function linkCopies(family: TableFamily, member: FamilyMember): string[] {
  const keys = member.after.foreignKeys.filter((key) => !leadsOutside(family, key))
  if (keys.length === 0) return []
  const isUnlinked = `not exists (select 1 ${fromForeignKeys(member.filling, 'true')})`
  return when(isUnlinked, addToCopy(family, member, keys, 'filling'))
}

/** Those that lead out of the family come late: a stale row of a copy would keep the application from deleting its parent. */
export function linkOutside(family: TableFamily, member: FamilyMember): ExclusiveWork[] {
  const keys = member.after.foreignKeys.filter((key) => leadsOutside(family, key))
  if (keys.length === 0) return []
  const needed = `not exists (select 1 ${outwardKeys(member.copy)})`
  return [{ tables: surroundingsOf(family), needed, sql: [addToCopy(family, member, keys, 'copy')] }]
}

function outwardKeys(table: string): string {
  return fromForeignKeys(table, `not (${isWorkName('referenced_table_name')})`)
}

/** For a copy or an old table that is no longer kept in step. A rename may have changed the names of its foreign keys. */
export function unlinkOutside(family: TableFamily, member: FamilyMember, table: string): ExclusiveWork[] {
  if (!member.before.foreignKeys.some((key) => leadsOutside(family, key))) return []
  const drops = "group_concat(concat('drop foreign key `', replace(constraint_name, '`', '``'), '`'))"
  const sql = spelled(
    `(select concat('alter table ${table} ', ${drops}, ', ${AT_ONCE}') ${outwardKeys(table)})`,
  )
  return [{ tables: surroundingsOf(family), needed: `exists (select 1 ${outwardKeys(table)})`, sql }]
}

/** `restrict` is MariaDB's default. If an in-place `alter table` spells it out, the server stores `no action`. */
function withoutRestrict({ catalog }: TableFamily, clause: string): string {
  if (catalog.product !== 'MariaDB') return clause
  return clause.replace(/ ON (DELETE|UPDATE) RESTRICT(?=[A-Z ]*$)/g, '')
}

/** One statement, so that the table is never without them. */
export function restoreLinkNames(family: TableFamily, member: FamilyMember): ExclusiveWork[] {
  const { before, after } = member
  if (after.foreignKeys.length === 0) return []
  const actions = after.foreignKeys.flatMap((key) => [
    `drop foreign key ${workNameOf(member, key)}`,
    `add ${withoutRestrict(family, key.definition ?? foreignKeyClause(standard, key))}`,
  ])
  return [
    {
      tables: surroundingsOf(family),
      needed: `exists (select 1 ${fromForeignKeys(before.name, isWorkName('constraint_name'))})`,
      sql: [`alter table ${standard.table(before)} ${actions.join(', ')}, ${AT_ONCE}`],
    },
  ]
}

/** The copy counts on from its highest row, so the keys of deleted rows would come again. */
export function carryMark(family: TableFamily, { before, after, copy }: FamilyMember): ExclusiveWork[] {
  if (!after.columns.some(({ generator }) => generator)) return []
  const markOf = (table: TableName): string =>
    `(select coalesce(auto_increment, 1) from information_schema.tables where ${isTable(table)})`
  const mark = `greatest(${markOf(before)}, ${markOf({ name: copy })})`
  return [
    {
      tables: surroundingsOf(family),
      needed: `${markOf(before)} > ${markOf({ name: copy })}`,
      sql: [
        `lock tables ${standard.table(before)} write, ${copy} write`,
        ...spelled(`concat(${literal(`alter table ${copy} auto_increment = `)}, ${mark})`),
        'unlock tables',
      ],
    },
  ]
}

export function memberLabels(members: readonly FamilyMember[]): string {
  return members.map(({ before }) => label(before)).join(', ')
}
