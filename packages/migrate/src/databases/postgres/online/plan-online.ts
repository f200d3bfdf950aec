import { forgetLayout } from '@keywright/sql/internal'
import type { Catalog } from '../../../catalog/catalog.js'
import { inline } from '../../../changes/draft/own-tables.js'
import { draftChange } from '../../../changes/index.js'
import type { MigrationConnection } from '../../../connection.js'
import type { Plan } from '../../../plan/model.js'
import { checkObstacles } from '../../../plan/obstacles.js'
import { lockingPlan } from '../../../plan/plan-change.js'
import { withSuspects } from '../../../plan/suspects/settle.js'
import { refuseOffenders, withCounts } from '../../../plan/try-plan.js'
import { refusal } from '../../../refusal.js'
import { DEFAULT_SUFFIX, type OnlinePlanOptions, type OnlineStep, WORK } from '../../online.js'
import { recompileRoutines } from '../recompile.js'
import { syntax } from '../syntax.js'
import { abortSteps } from './abort.js'
import { analyze, backfill, compare, uncheckedRows } from './backfill.js'
import { cutOver } from './cut-over.js'
import { readFacts } from './facts.js'
import { createMap, mapTable } from './maps.js'
import { idOf, migrationOf } from './migration.js'
import { type Mirror, mirrorsOf } from './mirrors.js'
import { acceptKeys, addColumns, pauseFirstVersions } from './new-columns.js'
import { checkOnlineObstacles } from './obstacles.js'
import { dropOldColumns } from './old-columns.js'
import { copyOldKeys, redirectOldKeys } from './old-key-map.js'
import { remarksOf } from './remarks.js'
import { allTables, type Renames, renamesOf } from './renames.js'
import { type OnlineChange, type Shape, shadowsOf, shapeOf } from './shape.js'
import { DROP_WORK, transaction } from './step.js'
import { completeMap, keepInStep, passOn } from './triggers.js'
import { lastLookForMaps, sharedMapsOf } from './user-maps.js'

/** Plans an online change and tries it against the rows, changing nothing. Throws `MIGRATION_REFUSED`. */
export async function planOnline(
  connection: MigrationConnection,
  catalog: Catalog,
  change: OnlineChange,
  options: OnlinePlanOptions,
): Promise<Plan> {
  const drafted = draftChange(catalog, change, options)
  const { draft } = drafted
  const planned = lockingPlan(drafted)
  const settle = (): Promise<Plan> => withSuspects(connection, drafted, planned, options)
  const facts = await readFacts(connection)
  const shape = shapeOf(draft, planned, change, facts, options.suffix ?? DEFAULT_SUFFIX)
  if (shape.edits.length === 0 && change.kind === 'widen' && planned.steps.length > 0)
    throw refusal('Only a sequence has to be widened, which rewrites no row. Run this without --online.')
  if (shape.edits.length === 0) return { ...(await settle()), steps: [] }
  const mirrors = mirrorsOf(shape)
  checkOnlineObstacles(shape, mirrors)
  // `adopt` may replace a column that the offline change leaves alone.
  checkObstacles(draft, shape.edits)
  const offline = await settle()
  const unfillable = shape.edits.flatMap((edit) => uncheckedRows(shape, edit))
  await refuseOffenders(connection, { ...offline, steps: [...offline.steps, ...unfillable] })
  const unrenamed = allTables(shape, offline.tables)
  const renames = renamesOf(shape, unrenamed)
  const apply = withSql(stepsUntilReady(shape, mirrors))
  const finish = withSql(stepsOfFinish(shape, mirrors, renames))
  const id = idOf(offline, renames)
  return {
    ...offline,
    ...remarksOf(shape, mirrors, offline),
    steps: await withCounts(connection, syntax, [...apply, ...finish]),
    down: [],
    includesSetup: true,
    tables: renames.tables,
    online: {
      id,
      searchPath: facts.searchPath,
      finishAt: apply.length,
      unrenamed,
      formerNames: renames.formerNames,
      shadows: shadowsOf(shape),
      abort: abortSteps(shape, mirrors),
      migration: migrationOf(shape, offline, renames, id),
    },
  }
}

function withSql(steps: readonly OnlineStep[]): OnlineStep[] {
  return steps.filter(({ sql }) => sql.length > 0)
}

function stepsUntilReady(shape: Shape, mirrors: readonly Mirror[]): OnlineStep[] {
  const { change, draft, edits, maps } = shape
  const shared = sharedMapsOf(shape)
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
    ...shared.map((each) => each.start()),
    ...maps.flatMap((map) => (change.kind === 'add-key' ? [] : completeMap(shape, map))),
    ...shared.map((each) => each.complete()),
    ...edits.map((edit) => addColumns(shape, edit)),
    ...edits.flatMap((edit) => acceptKeys(shape, edit)),
    ...edits.flatMap(pauseFirstVersions),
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

function stepsOfFinish(shape: Shape, mirrors: readonly Mirror[], renames: Renames): OnlineStep[] {
  const { change, edits, maps } = shape
  const shared = sharedMapsOf(shape)
  const recompile = recompileRoutines(edits)
  return [
    ...edits.flatMap((edit) => compare(shape, edit, 'cut-over')),
    ...lastLookForMaps(shape, shared),
    cutOver(shape, mirrors, renames.up),
    transaction('cleanup', recompile.reason, recompile.sql, 'none'),
    ...shared.map((each) => each.finish()),
    ...mirrors.flatMap(({ cleanup = [] }) => cleanup),
    ...edits.map((edit) => dropOldColumns(shape, edit)),
    ...maps.flatMap((map) => (change.kind === 'rekey' ? redirectOldKeys(map, mapTable(map)) : [])),
    transaction('cleanup', 'Drops the work tables and functions.', [DROP_WORK], 'none'),
  ]
}
