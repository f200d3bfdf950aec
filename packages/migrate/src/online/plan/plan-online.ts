import { createHash } from 'node:crypto'
import { KeywrightError } from '@keywright/core'
import { forgetLayout, type TableName } from '@keywright/sql/internal'
import { label } from '../../catalog/lookup.js'
import type { Catalog } from '../../catalog/model.js'
import type { Change } from '../../change.js'
import type { MigrationConnection } from '../../connection.js'
import { Draft } from '../../plan/draft.js'
import type { Plan } from '../../plan/model.js'
import { checkObstacles } from '../../plan/obstacles.js'
import { inline } from '../../plan/own-tables.js'
import { planChange, planIn } from '../../plan/plan-change.js'
import { syntax } from '../../postgres/syntax.js'
import { refusal } from '../../refusal.js'
import type { PreparedChange } from '../../run/model.js'
import { refuseOffenders, withCounts } from '../../run/prepare.js'
import { ONLINE_FORMAT, type OnlinePlanOptions, type OnlineStep, WORK } from '../model.js'
import { abortSteps, cutOver, DROP_WORK } from './cut-over.js'
import {
  acceptKeys,
  addColumns,
  analyze,
  backfill,
  compare,
  completeMap,
  keepInStep,
  passOn,
} from './expand.js'
import { readFacts } from './facts.js'
import { createMap, mapTable } from './maps.js'
import { migrationOf } from './migration.js'
import { type Mirror, mirrorsOf } from './mirrors.js'
import { checkOnlineObstacles } from './obstacles.js'
import { copyOldKeys, redirectOldKeys } from './old-key-map.js'
import { remarksOf } from './remarks.js'
import { allTables, renamesOf } from './renames.js'
import { isOnlineChange, type OnlineChange, type Shape, shadowsOf, shapeOf } from './shape.js'
import { transaction } from './step.js'

/** Throws `MIGRATION_REFUSED` unless this change can run online on this database. */
export function assertOnline(
  catalog: Catalog,
  change: Change,
  options: OnlinePlanOptions,
): asserts change is OnlineChange {
  if (options.suffix !== undefined && !/^[\p{L}\p{N}_]{1,30}$/u.test(options.suffix))
    throw new KeywrightError(
      'INVALID_OPTION',
      '--suffix takes 1 to 30 letters, digits and underscores, as in _v2.',
    )
  if (!isOnlineChange(change)) {
    const why =
      change.kind === 'key-map'
        ? 'renumbers rows, so it needs a maintenance window'
        : 'rewrites no row of yours'
    throw refusal(
      `--online is for widen, adopt, rekey, add-key and composite-key. ${change.kind} ${why}: run it without --online.`,
    )
  }
  if (catalog.dialect === 'postgres') {
    if (catalog.version[0] >= 14) return
    throw refusal('--online needs at least PostgreSQL 14, which can read a table in ranges of pages.')
  }
  const { steps } = planChange(catalog, change, options)
  const blocking = steps.flatMap(({ frozen, kind, lock, reason }, at) =>
    frozen || (kind !== 'session' && kind !== 'guard' && lock !== 'none') ? `\n  ${at + 1}. ${reason}` : [],
  )
  const name = catalog.dialect === 'sqlite' ? 'SQLite' : catalog.mariadb ? 'MariaDB' : 'MySQL'
  const which =
    blocking.length > 0 ? `these steps block writes:${blocking.join('')}` : 'there is nothing to do.'
  throw refusal(
    `--online needs PostgreSQL, and nothing was changed. On ${name}, ${which}\nRun it without --online, in a maintenance window.`,
  )
}

/** Plans an online change and tries it against the rows, changing nothing. Throws `MIGRATION_REFUSED`. */
export async function planOnline(
  connection: MigrationConnection,
  catalog: Catalog,
  change: OnlineChange,
  options: OnlinePlanOptions,
): Promise<PreparedChange> {
  const draft = new Draft(catalog, options)
  const offline = planIn(draft, change)
  const facts = await readFacts(connection, tablesConcerned(offline))
  const shape = shapeOf(draft, offline, change, facts, options.suffix ?? '_new')
  if (shape.edits.length === 0) return { plan: { ...offline, steps: [] } }
  const mirrors = mirrorsOf(shape)
  checkOnlineObstacles(shape, mirrors)
  // `adopt` may replace a column that the offline change leaves alone.
  checkObstacles(draft, shape.edits)
  await refuseOffenders(connection, offline)
  const unrenamed = allTables(shape, offline.tables)
  const renames = renamesOf(shape, unrenamed)
  const apply = withSql(stepsUntilReady(shape, mirrors))
  const finish = withSql([
    ...shape.edits.flatMap((edit) => compare(shape, edit, 'cut-over')),
    cutOver(shape, mirrors, renames.up),
    ...mirrors.flatMap(({ cleanup = [] }) => cleanup),
    ...shape.maps.flatMap((map) => (change.kind === 'rekey' ? redirectOldKeys(map, mapTable(map)) : [])),
    transaction('cleanup', 'Drops the work tables and functions.', [DROP_WORK], 'none'),
  ])
  const shadows = shadowsOf(shape)
  const keys = renames.tables.map(({ after, roles }) => [
    label(after),
    after.columns
      .filter(({ name }) => roles[name])
      .map(({ name, type }) => [name, type])
      .sort(),
  ])
  const id = createHash('sha256')
    .update(JSON.stringify([offline.title, keys]))
    .digest('hex')
    .slice(0, 16)
  const plan: Plan = {
    ...offline,
    ...remarksOf(shape, mirrors, offline),
    steps: await withCounts(connection, syntax, [...apply, ...finish]),
    down: [],
    includesSetup: true,
    tables: renames.tables,
    online: {
      ...{
        format: ONLINE_FORMAT,
        id,
        searchPath: facts.searchPath,
        finishAt: apply.length,
        unrenamed,
        shadows,
      },
      abort: abortSteps(shape, mirrors),
      migration: migrationOf(shape, offline, renames, id),
    },
  }
  return { plan }
}

function withSql(steps: readonly OnlineStep[]): OnlineStep[] {
  return steps.filter(({ sql }) => sql.length > 0)
}

function tablesConcerned({ tables, tree }: Plan): TableName[] {
  const under = (nodes: Plan['tree']): TableName[] =>
    nodes.flatMap(({ table, children }) => [table, ...under(children)])
  return [...tables.map(({ before }) => before), ...under(tree)]
}

function stepsUntilReady(shape: Shape, mirrors: readonly Mirror[]): OnlineStep[] {
  const { change, draft, edits, maps } = shape
  const built = (kind: Mirror['kind']): OnlineStep[] =>
    mirrors.flatMap((each) => (each.kind === kind ? each.build : []))
  const start = [
    ...draft.up.guards.flatMap(({ sql, offenders }) => (offenders ? [] : sql)),
    `create schema ${WORK}`,
    // An aborted change may have left the layout of its keys behind.
    ...maps.map(({ root, column }) =>
      inline(syntax, forgetLayout({ dialect: syntax.dialect, schema: undefined }, root.table, column.name)),
    ),
  ]
  // A unique index that is built before its column is filled makes the backfill block the inserts of children.
  // Those of a composite key need no backfill, and must come first: they make a change to the key wait for them.
  const early = change.kind === 'composite-key'
  return [
    transaction('expand', `Creates the schema ${WORK}, for work tables and functions.`, start, 'none'),
    ...maps.flatMap((map) => createMap(shape, map)),
    ...maps.flatMap((map) => (change.kind === 'add-key' ? [] : completeMap(shape, map))),
    ...edits.map((edit) => addColumns(shape, edit)),
    ...edits.flatMap((edit) => acceptKeys(shape, edit)),
    ...(early ? built('index').map((step): OnlineStep => ({ ...step, phase: 'expand' })) : []),
    ...edits.flatMap((edit) => passOn(shape, edit)),
    ...edits.flatMap((edit) => keepInStep(shape, edit)),
    ...edits.flatMap((edit) => backfill(shape, edit)),
    ...maps.flatMap((map) => (change.kind === 'rekey' ? copyOldKeys(map, mapTable(map)) : [])),
    ...edits.flatMap((edit) => analyze(shape, edit)),
    ...built('check'),
    ...(early ? [] : built('index')),
    ...built('foreign key'),
    ...edits.flatMap((edit) => compare(shape, edit, 'validate')),
  ]
}
