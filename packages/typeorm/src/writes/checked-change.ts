/** Runs an update, delete, soft delete or restore that carries a version, and explains a miss. */
import { notFound, staleVersion } from '@keywright/sql/internal'
import type { ObjectLiteral, UpdateResult } from 'typeorm'
import { withValue } from '../columns/entity-values.js'
import { throwTranslated } from '../host/errors.js'
import { atomically } from '../host/session.js'
import { countOf, type EntityQueryBuilder, filterOf } from '../internals/shapes.js'
import type { BuilderWrite } from '../wiring.js'
import type { ExpectedRow } from './carried.js'

/** TypeORM's events, by the type of statement. */
const EVENTS: Record<string, string> = {
  update: 'Update',
  delete: 'Remove',
  'soft-delete': 'SoftRemove',
  restore: 'Recover',
}

/** The copies of builders that are being run here, and what each must check. */
export const runningChecks = new WeakMap<EntityQueryBuilder, ExpectedRow>()

/** Listeners are called here, so that none hears of a write that missed. */
export function executeChecked(write: BuilderWrite, check: ExpectedRow): Promise<ObjectLiteral> {
  const { builder, runner } = write
  const { queryType, useTransaction } = builder.expressionMap
  const work = async (): Promise<ObjectLiteral> => {
    await announce(write, 'Before')
    // TypeORM's soft delete leaves alone a row that is already as asked.
    const result = await sendChecked(write, check, queryType === 'soft-delete' || queryType === 'restore')
    await announce(write, 'After')
    return result
  }
  return (useTransaction ? atomically(runner, work) : work()).catch(throwTranslated)
}

/** Throws `STALE_VERSION` or `NOT_FOUND` on a miss. With `maySkip`, a row at the expected version is no miss. */
export async function sendChecked(
  write: BuilderWrite,
  check: ExpectedRow,
  maySkip: boolean,
): Promise<UpdateResult> {
  const { builder, runner, model } = write
  const { version, expected, key } = check
  const copy = builder.clone().setQueryRunner(runner).callListeners(false).useTransaction(false)
  runningChecks.set(copy, check)
  const result: UpdateResult = await copy.execute()
  if (countOf(result) > 0) {
    // A delete has no such list. Where TypeORM reads the row again, it may see the version of a later writer.
    const maps = result.generatedMaps
    if (maps) maps[0] = withValue(maps[0] ?? {}, version, expected + 1)
    return result
  }
  const current = await currentVersion(write, check)
  if (current === undefined) throw notFound(model, key)
  if (current === expected && maySkip) return result
  throw staleVersion(model, key, expected, current === expected ? undefined : current)
}

/** The version of the row that the builder's own filter matches, as the next write would find it. */
async function currentVersion(write: BuilderWrite, { version }: ExpectedRow): Promise<number | undefined> {
  const { builder, model, runner, host } = write
  const select = runner.manager.createQueryBuilder().from(model.metadata.target, model.metadata.tableName)
  // The filter of a write names its columns without an alias.
  select.expressionMap.aliasNamePrefixingEnabled = false
  select.select(builder.escape(version.databaseName), 'stored_version')
  select.where(filterOf(builder), builder.expressionMap.parameters)
  if (runner.isTransactionActive && host.dialect.snapshotHidesCommits) select.setLock('pessimistic_write')
  const row = await select.withDeleted().cache(false).setOption('disable-global-order').getRawOne()
  return row && Number(row.stored_version)
}

async function announce({ builder, model, runner }: BuilderWrite, moment: 'Before' | 'After'): Promise<void> {
  const { queryType, callListeners, valuesSet } = builder.expressionMap
  if (!callListeners) return
  const event = `${moment}${EVENTS[queryType]}` as 'BeforeUpdate'
  await runner.broadcaster.broadcast(event, model.metadata, queryType === 'update' ? valuesSet : undefined)
}
