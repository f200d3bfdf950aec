// A schema change cannot roll back here, so whatever the server will object to must show before the first one.
// Rather than predict its limits and settings, these steps ask it: they make each change on an empty copy of its
// table, and create a trigger that does nothing as each account that will own one. They are plain SQL, so a generated
// migration asks the server on which it runs.
import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { label, nameOf, sameTable } from '../../catalog/lookup.js'
import type { Check, Table, Trigger } from '../../catalog/model.js'
import { is } from '../../catalog/sql-text/tokens.js'
import { guard } from '../../changes/draft/guards.js'
import { type Edit, foreignKeyWork, missingFrom, type Reshape } from '../../changes/draft/reshape.js'
import type { Step } from '../../changes/draft/step.js'
import { alterTable } from './alter-table.js'
import { addShadows, triggersSetAside } from './shadow.js'
import { isTable, literal, standard, tokenize } from './syntax.js'
import { beforeEachRow, createTriggers, dropTriggers, fenceName } from './triggers.js'

const COPY = 'keywright_rehearsal'
const DROP_COPY = `drop table if exists ${COPY}`

/** The steps that fail if a later one would for any reason but the rows. `fenced` are the tables that get a fence. */
export function rehearse(reshape: Reshape, catalog: Catalog, fenced: readonly TableName[]): Step[] {
  const { edits, lookups } = reshape
  const foreignKeys = foreignKeyWork(catalog, edits)
  const makesValues = lookups.length > 0 || edits.some(({ values }) => values.size > 0)
  const parents = foreignKeys.flatMap(({ add }) => add)
  const onlyForeignKeys = foreignKeys
    .filter(({ table }) => !edits.some(({ before }) => sameTable(before, table)))
    .map(({ after }): Edit => ({ before: after, after, values: new Map() }))
  // `sql_require_primary_key` allows no copy of a table without a key, but does allow the one statement that adds it.
  const copied = [...edits, ...onlyForeignKeys].filter(
    ({ before, after }) => before.primaryKey || !after.primaryKey || fenced.length > 0,
  )
  const withOwnTriggers = fenced.length > 0 ? fenced.slice(0, 1) : edits.filter(changesTriggers).map(tableOf)
  const steps = [
    ...(makesValues ? [rowsAreLogged(catalog)] : []),
    // MariaDB does not ask for this privilege.
    ...(catalog.product === 'MySQL'
      ? parents.map((key) => mayRefer(catalog, key.target, key.targetColumns))
      : []),
    ...withOwnTriggers.map(tryOwnTrigger),
    ...edits.flatMap(tryDefiners),
    ...copied.flatMap((edit) => tryOnCopy(catalog, edit)),
  ]
  return [...new Map(steps.map((step) => [step.sql.join(), step])).values()]
}

export function isRehearsal({ kind, undo }: Pick<Step, 'kind' | 'undo'>): boolean {
  return kind === 'guard' && undo !== undefined
}

/** The failure of a rehearsal, worded as a guard words its own. */
export function objectionTo({ reason }: Pick<Step, 'reason'>, cause: unknown): unknown {
  const { message, sqlState } = cause as { message: string; sqlState?: string }
  // The states that start with 08 are those of a lost connection.
  if (!sqlState || sqlState.startsWith('08')) return cause
  const objection = `the server objects to the step "${reason}" It says: ${message}`
  return new Error(`Keywright: ${objection}\nChange the table, grant or setting, and try again.`, { cause })
}

function tableOf({ before }: Edit): TableName {
  return nameOf(before)
}

function changesTriggers({ before, after }: Edit): boolean {
  return (
    missingFrom(before.triggers, after.triggers).length +
      missingFrom(after.triggers, before.triggers).length >
    0
  )
}

/** A replica that repeats the statements would draw other random keys. */
function rowsAreLogged({ syntax }: Catalog): Step {
  return guard(
    syntax,
    'Checks that replicas will get the same values.',
    'binlog_format is STATEMENT. A replica would make other keys than this server. Set it to ROW or MIXED first.',
    "select 1 from dual where @@log_bin and @@sql_log_bin and @@binlog_format = 'STATEMENT'",
  )
}

function mayRefer({ syntax }: Catalog, parent: TableName, columns: readonly string[]): Step {
  const names = columns.map(literal).join(', ')
  return guard(
    syntax,
    `Checks that this account can add foreign keys to ${label(parent)}.`,
    `this account could not restore the foreign keys to ${label(parent)}. Grant it REFERENCES on that table.`,
    `select 1 from information_schema.columns where ${isTable(parent)} and column_name in (${names}) and not find_in_set('references', privileges)`,
  )
}

function tryOwnTrigger(table: TableName): Step {
  const reason = `Checks that this account can create triggers on ${label(table)}.`
  return tryTrigger(table, idleTrigger(table, 'delete'), reason)
}

/** A trigger that is dropped must come back as its own account's, which takes a privilege that few accounts have. */
function tryDefiners(edit: Edit): Step[] {
  const { before, after } = edit
  const created = [...triggersSetAside(edit), ...missingFrom(after.triggers, before.triggers)]
  return created.flatMap(({ name, event = 'update', definition, sqlMode }) => {
    const tokens = tokenize(definition)
    if (!is(tokens[1], 'definer')) return []
    const head = definition.slice(0, tokens.find((token) => is(token, 'trigger'))?.start)
    const idle = idleTrigger(before, event)
    const trial = { ...idle, sqlMode, definition: head + idle.definition.slice('create '.length) }
    const reason = `Checks that this account can restore the trigger ${name} of ${label(before)}, which is another account's.`
    return tryTrigger(before, trial, reason)
  })
}

function idleTrigger(table: TableName, event: string): Trigger {
  return beforeEachRow(event, table, fenceName(table, 'trial'), 'do 0')
}

function tryTrigger(table: TableName, trigger: Trigger, reason: string): Step {
  const drop = dropTriggers(table, [trigger])
  const sql = [...createTriggers(table, [trigger]), ...drop]
  return { kind: 'guard', sql, reason, lock: 'metadata', repeatable: true, undo: drop }
}

function tryOnCopy(catalog: Catalog, edit: Edit): Step[] {
  const { before, after } = edit
  const onCopy = { ...edit, ...copiesOf(catalog, edit) }
  const alters = before === after ? [] : [...addShadows(catalog.syntax, onCopy), ...alterTable(onCopy).sql]
  if (before !== after && alters.length === 0) return []
  const step: Step = {
    kind: 'guard',
    reason: `Tries the change of ${label(before)} on an empty copy.`,
    sql: [DROP_COPY, ...createCopy(before), ...alters, DROP_COPY],
    lock: 'none',
    repeatable: true,
    undo: [DROP_COPY],
  }
  return [step]
}

/** Both sides of an edit as they are on the copy. MySQL numbers a copy's checks, so there all are dropped and added. */
function copiesOf({ product }: Catalog, { before, after }: Edit): Pick<Edit, 'before' | 'after'> {
  const copy = (table: Table, checks: readonly Check[]): Table => ({
    ...table,
    schema: undefined,
    name: COPY,
    checks: product === 'MySQL' ? checks : table.checks,
  })
  const numbered = before.checks.map((_, at) => ({ name: `${COPY}_chk_${at + 1}`, definition: '' }))
  const unnamed = after.checks.map(({ definition }) => ({
    definition: definition.slice(tokenize(definition).find((token) => is(token, 'check'))?.start),
  }))
  return { before: copy(before, numbered), after: copy(after, unnamed) }
}

/**
 * A temporary copy goes with the session, even if a migrator stops at the failure. It takes a privilege, and cannot
 * have every feature of a table, so the server that runs this decides.
 */
function createCopy(table: Table): string[] {
  const copy = `table ${COPY} like ${standard.table(table)}`
  // SQL cannot find this out without a further privilege.
  if (table.namesTablespace) return [`create ${copy}`]
  const isGranted = `privilege_type = 'CREATE TEMPORARY TABLES' and cast(replace(grantee, '''', '') as binary) = cast(current_user() as binary)`
  const isPlain = `table_type = 'BASE TABLE' and row_format <> 'Compressed' and lower(create_options) in ('', 'row_format=dynamic', 'row_format=compact')`
  const canBeTemporary = [
    `exists (select 1 from information_schema.user_privileges where ${isGranted} union all select 1 from information_schema.schema_privileges where ${isGranted} and cast(database() as binary) like cast(table_schema as binary))`,
    `exists (select 1 from information_schema.tables where ${isTable(table)} and ${isPlain})`,
    `not exists (select 1 from information_schema.statistics where ${isTable(table)} and index_type = 'FULLTEXT')`,
  ]
  const rest = literal(` ${copy}`)
  return [
    `set @keywright_copy = concat(if(${canBeTemporary.join('\n  and ')},\n  'create temporary', 'create'), ${rest})`,
    'prepare keywright_copy from @keywright_copy',
    'execute keywright_copy',
    'deallocate prepare keywright_copy',
  ]
}
