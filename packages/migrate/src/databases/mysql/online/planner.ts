// The order of an online change's steps. `apply` builds a copy of each table in the new shape, while triggers log the
// rows that change. `finish` has the triggers write to the copies themselves, compares every row, swaps all the tables
// in one statement, and gives triggers and foreign keys their names back.

import { label, labels, nameOf } from '../../../catalog/lookup.js'
import type { Table } from '../../../catalog/model.js'
import { hasEffect } from '../../../changes/change.js'
import { disturbed, isLight } from '../../../changes/draft/reshape.js'
import type { MigrationConnection } from '../../../connection.js'
import { refusal } from '../../../refusal.js'
import { changeId, type OnlinePlan, type OnlinePlanner, type OnlineStep } from '../../online.js'
import { standard } from '../syntax.js'
import { captureTriggers, creating, dropping } from './capture.js'
import {
  addLateIndexes,
  carryMark,
  createCopy,
  linkCopies,
  linkOutside,
  memberLabels,
  putInPlace,
  restoreLinkNames,
  unlinkOutside,
} from './copies.js'
import { compareRows, copyRows, createLogs, pairOrphans, replayLogs } from './copying.js'
import { readDefinition, readServerFacts, readShape, readStorageId, type ServerFacts } from './facts.js'
import { familyOfChange, surroundingsOf, type TableFamily } from './family.js'
import { onlineRunOf } from './migration.js'
import { NEXT_SWITCHES, STAGE, STATE, SWAPPED, SWITCHES, setState } from './names.js'
import { checkCopyObstacles, refuseHiddenReferrers } from './obstacles.js'
import { raiseCounters, recheckUserMaps, replacedKeysOf } from './records.js'
import { notesOnCopies, warningsOnCopies } from './remarks.js'
import { checkKeysApart, numericClashes, refuseOldKeys } from './stale-keys.js'
import { addStandIns, createSwitches, restoreTriggers } from './stand-ins.js'
import { BRIEF_LOCK, type ExclusiveWork, exclusiveStep, plainStep } from './step.js'
import { createWorkMap, fillWorkMap, workMapsOf } from './work-maps.js'

export const online: OnlinePlanner = {
  product: 'MySQL or MariaDB',
  takesSuffix: false,
  checkServer({ product, version: [major, minor] }) {
    const isRecent = product === 'MySQL' ? major >= 8 : major * 100 + minor >= 1006
    if (!isRecent)
      throw refusal('--online needs at least MySQL 8 or MariaDB 10.6, where a rename survives a crash whole.')
  },
  async outline(connection, change, locking) {
    const { catalog, syntax } = change.draft
    const family = familyOfChange(change, locking.tables)
    if (family.members.every(isLight)) return undefined
    const facts = await readServerFacts(connection, catalog.schema)
    checkCopyObstacles(family, facts)
    await refuseHiddenReferrers(connection, family)
    const apply = withWork(stepsUntilReady(family, facts))
    const steps = [...apply, ...withWork([...stepsOfCutOver(family), ...cleanup(family, facts)])]
    const id = changeId(change, locking.tables, 'with layouts')
    const { steps: up, down, hasRun } = locking.unlessMadeOnline(onlineRunOf(syntax, id))
    return {
      edits: [],
      guards: numericClashes(family),
      steps,
      tables: locking.tables,
      notes: notesOnCopies(family),
      warnings: warningsOnCopies(family),
      online: {
        id,
        searchPath: '',
        finishAt: apply.length,
        // Only the cut-over brings the new columns, and only the cleanup the counters and key maps that go with them.
        deployAt: hasEffect(change, 'retyped') ? undefined : steps.length,
        unrenamed: locking.tables,
        formerNames: {},
        shadows: family.members.flatMap((member) =>
          disturbed(member).map(({ name }) => ({
            table: nameOf(member.before),
            column: name,
            name,
            keepsName: false,
          })),
        ),
        copies: await watchedTables(connection, family),
        cutOverMark: SWAPPED,
        abort: abortSteps(family, facts),
        migration: { steps: up, down, hasRun },
      },
    }
  },
}

function withWork(steps: readonly OnlineStep[]): OnlineStep[] {
  const needSql = ['transaction', 'exclusive']
  return steps.filter(({ sql, action }) => sql.length > 0 || !needSql.includes(action.kind))
}

async function watchedTables(
  connection: MigrationConnection,
  family: TableFamily,
): Promise<OnlinePlan['copies']> {
  const watched = []
  for (const table of capturedTables(family)) {
    const member = family.members.find(({ before }) => before === table)
    const copy = member?.copy
    const definition = await readDefinition(connection, table.name, copy !== undefined)
    const storage = copy && (await readStorageId(connection, table.name))
    const retired = member && { name: member.retired, shape: await readShape(connection, table.name) }
    watched.push({ table: nameOf(table), copy, definition, storage, retired })
  }
  return watched
}

function capturedTables({ members, ancestors }: TableFamily): Table[] {
  return [...members.map(({ before }) => before), ...ancestors]
}

function check(phase: OnlineStep['phase'], kind: 'snapshots' | 'unchanged', reason: string): OnlineStep {
  return { ...plainStep(phase, 'guard', reason, []), action: { kind } }
}

/** All but the old tables. */
function workTables(family: TableFamily): string[] {
  const ofMembers = family.members.flatMap(({ copy, filling, spare, log, batch }) => [
    copy,
    filling,
    spare,
    log,
    batch,
  ])
  return [...ofMembers, ...workMapsOf(family).map(({ name }) => name), STATE, SWITCHES, NEXT_SWITCHES]
}

function dropTables(names: readonly string[]): string {
  return `drop table if exists ${names.join(', ')}`
}

function stepsUntilReady(family: TableFamily, facts: ServerFacts): OnlineStep[] {
  const { members, draft } = family
  const maps = workMapsOf(family)
  const guards = draft.up.guards.flatMap(({ sql, offenders }) => (offenders ? [] : sql))
  const create = [
    dropTables(workTables(family)),
    `create table ${STATE} (name varbinary(64) not null primary key, amount bigint not null) engine = InnoDB`,
    setState('stage', STAGE.logging),
    ...createSwitches(family),
    ...maps.map((map) => createWorkMap(family, map)),
    ...members.flatMap((member) => [...createLogs(member), ...createCopy(family, member)]),
  ]
  const copies = members.map(({ copy }) => copy).join(', ')
  return [
    plainStep('expand', 'guard', 'Checks that nothing else holds the old keys.', guards),
    plainStep(
      'expand',
      'schema',
      `Creates empty copies of ${memberLabels(members)}, and work tables.`,
      create,
    ),
    // A snapshot cannot use a table that is younger than itself.
    check('expand', 'snapshots', 'Waits for the transactions that are older than the work tables.'),
    ...capturedTables(family).map((table) =>
      exclusiveStep(
        'expand',
        `Starts to log the writes to ${label(table)}.`,
        creating(family, table, captureTriggers(family, facts, table)),
      ),
    ),
    ...maps.map((map) => fillWorkMap(family, map, pairOrphans(family, map))),
    ...checkKeysApart(family, 'backfill'),
    ...members.flatMap((member) => [
      copyRows(family, member),
      plainStep(
        'backfill',
        'schema',
        `Builds the indexes of the copy of ${label(member.before)}.`,
        addLateIndexes(member),
      ),
    ]),
    plainStep(
      'backfill',
      'schema',
      'Links the copies to each other.',
      members.flatMap((member) => linkCopies(family, member)),
    ),
    exclusiveStep(
      'backfill',
      'Puts the copies where the triggers find them.',
      members.map((member) => putInPlace(family, member)),
    ),
    ...replacedKeysOf(family).flatMap((key) => key.record()),
    replayLogs(family, 'validate', 'Copies the rows that have changed meanwhile.'),
    plainStep('validate', 'schema', 'Gathers statistics on the copies.', [`analyze table ${copies}`]),
    // A snapshot cannot use a younger index either.
    check('validate', 'snapshots', 'Waits for the transactions that are older than the indexes.'),
  ]
}

function stepsOfCutOver(family: TableFamily): OnlineStep[] {
  const { members } = family
  const outward = members.flatMap((member) => linkOutside(family, member))
  const mirror = 'Copies the last changes, and has each write go to the copies too.'
  const linking = [
    replayLogs(family, 'cut-over', mirror, STAGE.linking),
    exclusiveStep('cut-over', 'Gives the copies their foreign keys to other tables.', outward),
    replayLogs(family, 'cut-over', 'Copies what has cascaded from those tables.', STAGE.mirroring),
  ]
  const standIns = members.flatMap((member) => addStandIns(family, member, refuseOldKeys(family, member)))
  const marks = members.flatMap((member) => carryMark(family, member))
  return [
    check('cut-over', 'unchanged', 'Checks that no table was altered or truncated meanwhile.'),
    ...recheckUserMaps(replacedKeysOf(family)),
    ...(outward.length > 0 ? linking : [replayLogs(family, 'cut-over', mirror, STAGE.mirroring)]),
    ...members.map((member) => compareRows(family, member)),
    ...checkKeysApart(family, 'cut-over'),
    // Such a snapshot would see the copies as they were before they had caught up.
    check('cut-over', 'snapshots', 'Waits for the transactions that are older than the last copied row.'),
    exclusiveStep('cut-over', 'Gives the copies triggers that start to fire at the swap.', standIns),
    exclusiveStep('cut-over', 'Carries the auto-increment marks over.', marks),
    swap(family),
  ]
}

function swap(family: TableFamily): OnlineStep {
  const renames = [
    ...family.members.flatMap(({ before, copy, retired }) => [
      `${standard.table(before)} to ${retired}`,
      `${copy} to ${standard.table(before)}`,
    ]),
    `${SWITCHES} to ${SWAPPED}`,
    `${NEXT_SWITCHES} to ${SWITCHES}`,
  ]
  return {
    phase: 'cut-over',
    kind: 'schema',
    reason: `Swaps ${memberLabels(family.members)} with their copies, all at once.`,
    lock: BRIEF_LOCK,
    sql: [`rename table ${renames.join(',\n  ')}`],
    action: { kind: 'cut-over', tables: surroundingsOf(family).map(nameOf) },
  }
}

function cleanup(family: TableFamily, facts: ServerFacts): OnlineStep[] {
  const { members, ancestors, draft } = family
  const step = (reason: string, work: readonly ExclusiveWork[]): OnlineStep =>
    exclusiveStep('cleanup', reason, work)
  const handOver = [...replacedKeysOf(family).flatMap((key) => key.handOver()), ...raiseCounters(family)]
  const sequences = draft.up.closing.filter(({ kind }) => kind !== 'data')
  const guards = members.flatMap((member) => dropping(family, member.before, refuseOldKeys(family, member)))
  return [
    check('cleanup', 'unchanged', 'Checks that no table was altered or truncated just before the swap.'),
    step(
      'Drops the foreign keys from the old tables to other tables.',
      members.flatMap((member) => unlinkOutside(family, member, member.retired)),
    ),
    plainStep('cleanup', 'data', 'Brings the counters and key maps up to date.', handOver),
    ...sequences.map(({ reason, sql }) => step(reason, [{ tables: [], needed: 'true', sql }])),
    plainStep('cleanup', 'schema', 'Drops the old tables.', [
      dropTables(members.map(({ retired }) => retired)),
    ]),
    step(
      'Gives the triggers their names back.',
      members.flatMap((member) => restoreTriggers(family, member)),
    ),
    step(
      'Gives the foreign keys their names back.',
      members.flatMap((member) => restoreLinkNames(family, member)),
    ),
    step(
      `Drops Keywright's triggers from ${labels(ancestors)}.`,
      ancestors.flatMap((table) => dropping(family, table, captureTriggers(family, facts, table))),
    ),
    step('Drops the triggers that refuse old keys.', guards),
    plainStep('cleanup', 'schema', 'Drops the work tables.', [dropTables([...workTables(family), SWAPPED])]),
  ]
}

/** The first has no work, so that the journal says "aborting" before anything is taken away. */
function abortSteps(family: TableFamily, facts: ServerFacts): OnlineStep[] {
  const unlink = family.members.flatMap((member) => unlinkOutside(family, member, member.copy))
  const stop: OnlineStep = {
    ...replayLogs(family, 'cleanup', 'Stops logging, and writing to the copies.', STAGE.off),
    sql: [],
    action: { kind: 'replay', logs: [], stage: STAGE.off },
  }
  const triggers = capturedTables(family).flatMap((table) =>
    dropping(family, table, captureTriggers(family, facts, table)),
  )
  const forget = replacedKeysOf(family).map((key) => key.forget())
  return [
    plainStep('cleanup', 'data', 'Notes that the change is being taken back.', []),
    ...withWork([
      exclusiveStep('cleanup', 'Drops the foreign keys from the copies to other tables.', unlink),
      stop,
      exclusiveStep('cleanup', "Drops Keywright's triggers.", triggers),
      exclusiveStep('cleanup', 'Forgets the new keys.', forget),
      plainStep('cleanup', 'schema', 'Drops the copies and the work tables.', [
        dropTables(workTables(family)),
      ]),
    ]),
  ]
}
