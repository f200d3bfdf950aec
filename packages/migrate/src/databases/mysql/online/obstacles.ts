import { label, labels } from '../../../catalog/lookup.js'
import { foreignKeysTo } from '../../../catalog/references.js'
import { describeObstacle } from '../../../catalog/table-obstacles.js'
import type { MigrationConnection } from '../../../connection.js'
import { refusal, refuseAny } from '../../../refusal.js'
import { WORK } from '../../online.js'
import { checkPrefix } from './copies.js'
import { countReferrers, type ServerFacts } from './facts.js'
import type { FamilyMember, TableFamily } from './family.js'

const NEEDED = ['select', 'insert', 'update', 'delete', 'create', 'drop', 'alter', 'trigger', 'lock']

/** Refuses, by name, what the locking change keeps safe and this one could not. */
export function checkCopyObstacles(family: TableFamily, facts: ServerFacts): void {
  const { members, ancestors, catalog } = family
  const elsewhere = [...members.map(({ before }) => before), ...ancestors].filter(
    ({ schema }) => schema !== undefined,
  )
  const leftovers = catalog.tables.filter(({ name }) => name.startsWith(`${WORK}_`))
  refuseAny('Keywright cannot make this change safely online, and has changed nothing.', [
    ...serverProblems(facts),
    ...accountProblems(family, facts),
    ...members.flatMap((member) => [
      ...tableProblems(family, facts, member),
      ...triggerProblems(facts, member),
    ]),
    ...elsewhere.map(
      (table) =>
        `${label(table)} is in another database, and foreign keys tie it to this change. Only one can change online.`,
    ),
    ...(leftovers.length > 0 ? [`${labels(leftovers)} would be in the way. Drop or rename each.`] : []),
  ])
}

/** A foreign key from a table that is not copied would go with the old table. */
export async function refuseHiddenReferrers(
  connection: MigrationConnection,
  { catalog, members }: TableFamily,
): Promise<void> {
  for (const { before } of members) {
    if ((await countReferrers(connection, before.name)) <= foreignKeysTo(before, catalog.tables).length)
      continue
    throw refusal(
      `A table that this account cannot see refers to ${label(before)}, and would lose its foreign key. Connect as an account that sees every database, which can name it.`,
    )
  }
}

function* serverProblems({ settings }: ServerFacts): Iterable<string> {
  if (settings.wsrep_on === 'ON')
    yield 'This is a Galera cluster, whose other nodes do not respect the locks that the swap needs.'
  if (settings.group_replication_group_name)
    yield 'This server is in a replication group, whose other members do not respect the locks that the swap needs.'
  if (settings.log_bin === 'ON' && settings.binlog_format === 'STATEMENT')
    yield 'binlog_format is STATEMENT, so a replica would get other rows and keys. Set it to ROW or MIXED.'
  if (settings.innodb_autoinc_lock_mode === '0')
    yield 'innodb_autoinc_lock_mode is 0, so writers would deadlock on the copies. Set it to 1 or 2.'
  if (settings.enable_cascade_triggers === 'ON')
    yield 'enable_cascade_triggers is on, so each cascade would reach the copies twice. Turn it off.'
}

function* accountProblems({ catalog, members }: TableFamily, facts: ServerFacts): Iterable<string> {
  const refers = catalog.product === 'MySQL' && members.some(({ after }) => after.foreignKeys.length > 0)
  const lacking = [...NEEDED, ...(refers ? ['references'] : [])].filter(
    (word) => facts.privileges?.here(word) === false,
  )
  const names = lacking.map((word) => (word === 'lock' ? 'lock tables' : word).toUpperCase())
  if (names.length > 0)
    yield `This account lacks ${names.join(', ')} on the database ${catalog.schema}. Grant that.`
  if (catalog.triggerObstacle === 'binary-log')
    yield 'The server keeps a binary log, so this account cannot create triggers. Set log_bin_trust_function_creators = 1.'
  if (!facts.seesTransactions)
    yield 'This account cannot see which transactions are older than the copies. Grant it PROCESS.'
}

function* tableProblems(
  { catalog }: TableFamily,
  facts: ServerFacts,
  member: FamilyMember,
): Iterable<string> {
  const { before, after, identity } = member
  const table = label(before)
  const engine = facts.engines.get(before.name) ?? 'InnoDB'
  yield* describeObstacle(before)
  if (engine !== 'InnoDB')
    yield `${table} is a ${engine} table, which has no transactions. Convert it to InnoDB.`
  if (identity.length === 0)
    yield `${table} has to be copied, and has no primary or unique key to tell its rows apart. Give it one.`
  for (const { name, type, computed } of identity) {
    if (computed || /^(float|double|\w*text|\w*blob)/.test(type))
      yield `The key of ${table} holds ${name}, which is ${computed ? 'generated' : type}, so the table cannot be copied in ranges.`
  }
  for (const { name = '' } of catalog.product === 'MySQL' ? after.checks : []) {
    if (!name.startsWith(checkPrefix(before)))
      yield `MySQL could give the copy of ${table} the check ${name} only by locking it for a second copy. Drop the check for the time of the change, or give it a name that begins with ${checkPrefix(before)}. Adding or renaming a check also copies the table while writes wait.`
  }
}

function* triggerProblems({ privileges }: ServerFacts, { before, after }: FamilyMember): Iterable<string> {
  for (const { name, listed, sqlMode = '' } of after.triggers) {
    const trigger = `The trigger ${name} of ${label(before)}`
    if (listed?.definer !== undefined && privileges?.setsDefiners === false)
      yield `${trigger} belongs to ${listed.definer}, and this account could not create it again. Connect as that account.`
    if (sqlMode.includes('ORACLE'))
      yield `${trigger} is written for sql_mode ORACLE. Create it under another mode.`
  }
}
