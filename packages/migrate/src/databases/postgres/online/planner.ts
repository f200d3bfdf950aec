// The order of an online change's steps. `apply` expands the tables, backfills them and validates the new shape,
// while triggers keep both shapes in step. `finish` cuts over in one short transaction, and cleans up.

import { forgetLayout } from '@keywright/sql/internal'
import { nameOf } from '../../../catalog/lookup.js'
import { inline } from '../../../changes/draft/own-tables.js'
import { keyChanges } from '../../../changes/draft/reshape.js'
import { refusal } from '../../../refusal.js'
import { FORMER_SUFFIX, type OnlinePlanner, type OnlineStep, WORK } from '../../online.js'
import { closeSchema, closeTables } from '../access.js'
import { recompileRoutines } from '../recompile.js'
import { dollarQuoted, syntax } from '../syntax.js'
import { analyze, backfill, compare, uncheckedRows } from './backfill.js'
import { clearDetached, markTrees, noteTrees, unmarkTrees } from './children.js'
import { allLocks, cutOver } from './cut-over.js'
import { readFacts } from './facts.js'
import { createMap } from './maps.js'
import { idOf, migrationOf } from './migration.js'
import type { Mirror } from './mirror.js'
import { mirrorsOf } from './mirrors.js'
import { acceptKeys, addColumns, pauseFirstVersions } from './new-columns.js'
import { checkOnlineObstacles } from './obstacles.js'
import { dropOldColumns } from './old-columns.js'
import { copyOldKeys, forgetOldKeys, HASH_JOINS, redirectOldKeys } from './old-key-map.js'
import { notesOn, warningsOn } from './remarks.js'
import { allTables, type Renames, renamesOf } from './renames.js'
import { everyEdit, pairingMaps, replacingMaps, type Shape, shapeOf } from './shape.js'
import { checkKeysApart, stopRefusing } from './stale-keys.js'
import { DROP_WORK, transaction } from './step.js'
import { completeMap, dropTriggers, keepInStep, passOn } from './triggers.js'
import { recheckKeyMaps, sharedMapsOf } from './user-maps.js'

export const online: OnlinePlanner = {
  product: 'PostgreSQL',
  takesSuffix: true,
  checkServer({ version }) {
    if (version[0] < 14)
      throw refusal('--online needs at least PostgreSQL 14, which can read a table in ranges of pages.')
  },
  async outline(connection, change, locking, suffix) {
    const shape = shapeOf(change, await readFacts(connection), suffix)
    if (shape.edits.length === 0) return undefined
    const unrenamed = allTables(shape)
    const renames = renamesOf(shape, unrenamed)
    const mirrors = mirrorsOf(shape, renames)
    checkOnlineObstacles(shape, mirrors)
    const apply = withSql(stepsUntilReady(shape, mirrors))
    const finish = withSql(stepsOfFinish(shape, mirrors, renames))

    const shadows = shape.pairs.map(({ table, old, shadow, twoWay }) => ({
      table: nameOf(table),
      column: old.name,
      name: shadow.name,
      keepsName: twoWay,
    }))
    return {
      notes: [...notesOn(shape)],
      warnings: [...warningsOn(shape, mirrors)],
      edits: everyEdit(shape),
      guards: everyEdit(shape).flatMap((edit) => uncheckedRows(shape, edit)),
      steps: [...apply, ...finish],
      tables: renames.tables,
      online: {
        id: idOf(shape, renames),
        searchPath: shape.facts.searchPath,
        finishAt: apply.length,
        unrenamed,
        formerNames: renames.formerNames,
        shadows,
        abort: abortSteps(shape, mirrors),
        migration: migrationOf(shape, locking, renames),
      },
    }
  },
  async formerId(connection, change) {
    const shape = shapeOf(change, await readFacts(connection), FORMER_SUFFIX)
    return idOf(shape, renamesOf(shape, allTables(shape)))
  },
}

function withSql(steps: readonly OnlineStep[]): OnlineStep[] {
  return steps.filter(({ sql }) => sql.length > 0)
}

function stepsUntilReady(shape: Shape, mirrors: readonly Mirror[]): OnlineStep[] {
  const { draft, edits, maps } = shape
  const shared = sharedMapsOf(shape)
  const built = (kind: Mirror['kind']): OnlineStep[] =>
    mirrors.flatMap((each) => (each.kind === kind ? each.build : []))
  const start = [
    ...draft.up.guards.flatMap(({ sql, offenders }) => (offenders ? [] : sql)),
    `create schema ${WORK}`,
    closeSchema(WORK),
    closeTables(replacingMaps(shape).map(({ root }) => root.table)),
    // An aborted change may have left the layout of its keys behind.
    ...maps.map(({ root, column }) =>
      inline(syntax, forgetLayout({ dialect: syntax.dialect, schema: undefined }, root.table, column.name)),
    ),
  ]
  // A unique index that is built before its column is filled makes the backfill block the inserts of children.
  // Those of a composite key need no backfill, and must come first: they make a change to the key wait for them.
  const early = edits.some(keyChanges)
  return [
    transaction('expand', `Creates the schema ${WORK}, for work tables and functions.`, start, 'none'),
    ...markTrees(shape),
    ...maps.flatMap((map) => createMap(shape, map)),
    ...checkKeysApart(shape, 'expand'),
    ...shared.map((each) => each.start()),
    ...pairingMaps(shape).flatMap((map) => completeMap(shape, map)),
    ...shared.map((each) => each.complete()),
    ...edits.map((edit) => addColumns(shape, edit)),
    ...(shape.sideBySide ? edits.flatMap((edit) => acceptKeys(shape, edit)) : []),
    ...(shape.sideBySide ? edits.flatMap(pauseFirstVersions) : []),
    ...(early ? built('index').map((step): OnlineStep => ({ ...step, phase: 'expand' })) : []),
    ...edits.flatMap((edit) => passOn(shape, edit)),
    ...edits.flatMap((edit) => keepInStep(shape, edit)),
    ...edits.flatMap((edit) => backfill(shape, edit)),
    ...replacingMaps(shape).map(copyOldKeys),
    ...edits.flatMap((edit) => analyze(shape, edit)),
    ...built('check'),
    ...(early ? [] : built('index')),
    ...built('foreign key'),
    ...edits.flatMap((edit) => compare(shape, edit, 'validate')),
  ]
}

function stepsOfFinish(shape: Shape, mirrors: readonly Mirror[], renames: Renames): OnlineStep[] {
  const { edits } = shape
  const shared = sharedMapsOf(shape)
  const recompile = recompileRoutines(edits)
  return [
    ...noteTrees(shape),
    ...mirrors.flatMap(({ catchUp = [] }) => catchUp),
    ...edits.flatMap((edit) => compare(shape, edit, 'cut-over')),
    ...checkKeysApart(shape, 'cut-over'),
    ...recheckKeyMaps(shape, shared),
    cutOver(shape, mirrors, renames.up),
    transaction('cleanup', recompile.reason, recompile.sql, 'none'),
    ...shared.map((each) => each.finish()),
    ...mirrors.flatMap(({ cleanup = [] }) => cleanup),
    ...edits.map((edit) => dropOldColumns(shape, edit)),
    ...replacingMaps(shape).map(redirectOldKeys),
    ...stopRefusing(shape),
    transaction('cleanup', 'Drops the work tables and functions.', [DROP_WORK], 'none'),
  ]
}

/** One transaction, as a writer of the new shape must fail from the moment that its triggers are gone. */
function abortSteps(shape: Shape, mirrors: readonly Mirror[]): OnlineStep[] {
  const remove = [
    ...dropTriggers(shape),
    ...clearDetached(shape),
    ...unmarkTrees(shape),
    ...mirrors.toReversed().flatMap(({ abort }) => abort),
    ...sharedMapsOf(shape).flatMap((each) => each.abort()),
  ]
  const forget = pairingMaps(shape).map(
    (map) =>
      `do ${dollarQuoted(`begin if to_regclass('${map.workTable}') is not null then ${forgetOldKeys(map)}; end if; end`)}`,
  )
  const removing = 'Drops the triggers, and the new columns with their indexes and constraints.'
  const forgetting = 'Forgets the new keys, and drops the work tables.'
  return [
    transaction('cleanup', removing, remove, allLocks(shape, mirrors)),
    transaction('cleanup', forgetting, [HASH_JOINS, ...forget, DROP_WORK], 'row locks'),
  ]
}
