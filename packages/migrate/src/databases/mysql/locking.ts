import { KEY_REQUIRED_PREFIX, type TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { label, nameOf, sameList, sameTable, tableAt } from '../../catalog/lookup.js'
import type { ForeignKey, Table } from '../../catalog/model.js'
import { foreignKeysTo } from '../../catalog/references.js'
import { foreignKeyClause } from '../../catalog/standard-sql.js'
import { guard } from '../../changes/draft/guards.js'
import {
  allEdits,
  type Edit,
  foreignKeyWork,
  isLight,
  missingFrom,
  type Reshape,
  recordedTables,
} from '../../changes/draft/reshape.js'
import { inStage, type Step } from '../../changes/draft/step.js'
import { fillLookup, lookupBody, lookupStep } from '../../changes/draft/work-tables.js'
import type { LockingPlanner } from '../database.js'
import { alterTable, leavingColumns, withBackingIndexes } from './alter-table.js'
import { LIMIT_LOCK_WAITS, RESTORE_LOCK_WAITS } from './lock-waits.js'
import { rehearse } from './rehearsal.js'
import { sameTriggers } from './same-triggers.js'
import { script } from './script.js'
import { liftLimits, restoreLimits } from './settings.js'
import { fillShadows } from './shadow.js'
import { standard } from './syntax.js'
import { createTriggers, dropTriggers, fence, SQL_MODE } from './triggers.js'

export const locking: LockingPlanner = { steps, script }

/** Each schema change commits by itself. So all that can fail on data comes first, while nothing is lost yet. */
function steps(reshape: Reshape, catalog: Catalog): Step[] {
  const { syntax } = catalog
  const { edits, lookups, byHand } = reshape
  const foreignKeys = foreignKeyWork(catalog, edits)
  // After a script that was run by hand has failed, nothing would allow writes again.
  const fenced = !byHand && (foreignKeys.length > 0 || edits.some(({ values }) => values.size > 0))
  const changing = [
    ...recordedTables(reshape),
    ...edits.map(({ before }) => nameOf(before)),
    ...foreignKeys.flatMap(({ table, drop }) => [table, ...drop.map((key) => key.target)]),
  ]
  const stopped = fenced ? tablesToFence(catalog, changing) : []
  const fences = stopped.map(fence)
  const alter = (table: TableName, reason: string, actions: readonly string[], lock: string): Step => ({
    kind: 'schema',
    table,
    reason,
    lock,
    sql: actions.length > 0 ? [`alter table ${syntax.table(table)}\n  ${actions.join(',\n  ')}`] : [],
  })
  const newKeys = lookups.map((lookup) => {
    const drop = `drop table if exists ${lookup.name}`
    const create = `create table ${lookup.name} ${lookupBody(syntax, lookup)} engine = InnoDB`
    return { ...lookupStep(lookup, [drop, create, fillLookup(lookup)], 'row locks'), undo: [drop] }
  })
  const newValues = edits.flatMap((edit) => fillShadows(syntax, edit))
  const dropLinks = foreignKeys.map(({ table, drop }) => {
    const actions = drop.map((key) => `drop foreign key ${syntax.quote(key.name as string)}`)
    return alter(
      table,
      `Drops the foreign keys of ${label(table)} for the time of the change.`,
      actions,
      'metadata',
    )
  })
  const restoreLinks = foreignKeys.map(({ table, after, add }) => {
    const actions = add.map(
      (key) => `add ${key.definition ?? foreignKeyClause(syntax, qualified(key, table, catalog))}`,
    )
    const reason = `Restores the foreign keys of ${label(table)}, which checks every link.`
    return alter(table, reason, [...keepIndexNames(after, add), ...actions], 'shared (blocks writes)')
  })
  const body = [
    ...inStage('new-keys', newKeys),
    ...inStage('new-values', newValues),
    ...inStage('record', reshape.record),
    ...inStage('change', [...dropLinks, ...edits.flatMap(reshapeTable)]),
    ...inStage('links', restoreLinks),
    ...inStage('tidy', reshape.closing),
  ]
  const checks = [
    session(
      `Turns strict SQL mode on in this session${byHand ? '' : ', and lets it write while others are stopped'}.`,
      [
        'set @keywright_migrating = 1, @keywright_sql_mode = coalesce(@keywright_sql_mode, @@session.sql_mode)',
        `set session sql_mode = ${SQL_MODE} ${statsExpiry('0')}`,
        ...(byHand ? [] : [...LIMIT_LOCK_WAITS, liftLimits('change')]),
      ],
    ),
    ...edits.filter((edit) => !byHand && !isLight(edit)).map((edit) => sameShape(catalog, edits, edit)),
    ...(byHand ? [] : edits.flatMap((edit) => sameTriggers(syntax, edit))),
    ...reshape.guards,
    ...(byHand ? [] : rehearse(reshape, catalog, stopped)),
  ]
  const tidy: Step[] = [
    ...fences.map(({ lift }) => lift),
    {
      kind: 'schema',
      repeatable: true,
      lock: 'none',
      reason: 'Drops the work tables.',
      sql: lookups.map(({ name }) => `drop table if exists ${name}`),
    },
    session('Restores the settings of this session.', [
      `set session sql_mode = @keywright_sql_mode ${statsExpiry('default')}`,
      ...(byHand ? [] : [...RESTORE_LOCK_WAITS, restoreLimits('change')]),
      'set @keywright_migrating = null, @keywright_sql_mode = null',
    ]),
  ]
  return [
    ...inStage('check', checks),
    ...inStage(
      'stop-writes',
      fences.map(({ raise }) => raise),
    ),
    ...body.map((step) => ({ ...step, frozen: fenced })),
    ...inStage('tidy', tidy),
  ]
}

function session(reason: string, sql: readonly string[]): Step {
  return { kind: 'session', reason, sql, lock: 'none' }
}

/** MySQL otherwise tells an `auto_increment` of up to a day ago. MariaDB has no such setting, and skips the comment. */
function statsExpiry(seconds: string): string {
  return `/*!80003 , session information_schema_stats_expiry = ${seconds} */`
}

/**
 * The tables to stop writes to. A foreign key's action fires no trigger, so they include every table whose
 * writes could cascade into the others.
 */
function tablesToFence(catalog: Catalog, changing: readonly TableName[]): TableName[] {
  const passive = ['no action', 'restrict']
  const tables = [...changing]
  const distinct: TableName[] = []
  for (const table of tables) {
    if (distinct.some((other) => sameTable(other, table))) continue
    distinct.push(table)
    for (const { target, onDelete, onUpdate } of tableAt(catalog, table)?.foreignKeys ?? []) {
      const acts = !passive.includes(onDelete) || !passive.includes(onUpdate)
      if (acts && tableAt(catalog, target)) tables.push(target)
    }
  }
  return distinct
}

/** A target without a database would be looked for in that of the referring table. */
function qualified(key: ForeignKey, table: TableName, catalog: Catalog): ForeignKey {
  if (table.schema === undefined) return key
  return { ...key, target: { schema: key.target.schema ?? catalog.schema, name: key.target.name } }
}

/** Adding a foreign key renames an index that MySQL once made for it, unless that index is added with it. */
function keepIndexNames({ indexes }: Table, keys: readonly ForeignKey[]): string[] {
  return indexes
    .filter(
      ({ name, unique, columns }) =>
        !unique && keys.some((key) => key.name !== name && sameList(key.columns, columns)),
    )
    .flatMap(({ name, definition }) => [`drop index ${standard.quote(name as string)}`, `add ${definition}`])
}

function reshapeTable(edit: Edit): Step[] {
  const { before, after } = edit
  const step = { kind: 'schema', lock: 'metadata', repeatable: true } as const
  const drop = dropTriggers(before, missingFrom(before.triggers, after.triggers))
  const create = createTriggers(after, missingFrom(after.triggers, before.triggers))
  return [
    { ...step, sql: drop, reason: `Drops Keywright's trigger on ${label(before)}.` },
    alterTable(edit),
    { ...step, sql: create, reason: `Creates Keywright's trigger on ${label(before)}.` },
  ]
}

/**
 * A column, key or trigger that the plan has not seen would stop the change half-way, or fire on the rewrite.
 * Such an index would silently lose the columns that are replaced.
 */
function sameShape(catalog: Catalog, edits: readonly Edit[], edit: Edit): Step {
  const { syntax } = catalog
  const { before } = edit
  const schema = before.schema === undefined ? 'database()' : syntax.literal(before.schema)
  const count = (view: string, schemaColumn: string, tableColumn: string, further = ''): string =>
    `(select count(*) from information_schema.${view} where ${schemaColumn} = ${schema} and ${tableColumn} = ${syntax.literal(before.name)}${further})`
  const neighbours = allEdits(catalog, edits)
    .map((other) => other.before)
    .filter((other) => other.schema === before.schema)
  const incoming = foreignKeysTo(before, neighbours)
  const own = " and left(trigger_name, 16) <> 'keywright_fence_'"
  // The trigger that demands a key may be missing: nothing is lost with it, and a later check can say why it is.
  const lasting = before.triggers.filter(({ name }) => !name.startsWith(KEY_REQUIRED_PREFIX))
  const isLasting = `${own} and instr(trigger_name, ${syntax.literal(KEY_REQUIRED_PREFIX)}) <> 1`
  const among = (names: readonly (string | undefined)[]): string =>
    `(${['', ...new Set(names)].map((name = '') => syntax.literal(name)).join(', ')})`
  const replaced = leavingColumns(edit).map(({ name }) => name)
  const known = ['PRIMARY', ...withBackingIndexes(before).map(({ name }) => name)]
  const differences = [
    `${count('statistics', 'table_schema', 'table_name', ` and column_name in ${among(replaced)} and index_name not in ${among(known)}`)} > 0`,
    `${count('columns', 'table_schema', 'table_name')} <> ${before.columns.length}`,
    `${count('triggers', 'event_object_schema', 'event_object_table', own)} > ${before.triggers.length}`,
    `${count('triggers', 'event_object_schema', 'event_object_table', isLasting)} <> ${lasting.length}`,
    `${count('referential_constraints', 'constraint_schema', 'table_name')} <> ${before.foreignKeys.length}`,
    `${count('referential_constraints', 'constraint_schema', 'referenced_table_name', ' and unique_constraint_schema = constraint_schema')} <> ${incoming.length}`,
  ]
  return guard(
    syntax,
    `Checks that ${label(before)} is as it was when this was planned.`,
    `${label(before)} has other columns or indexes or foreign keys or triggers than this migration was made for. Generate it again.`,
    `select 1 from dual where ${differences.join(' or ')}`,
  )
}
