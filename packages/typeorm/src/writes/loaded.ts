import {
  expectedVersionOf,
  explainMiss,
  isMissing,
  notFound,
  type Row,
  runAsync,
  staleVersion,
} from '@keywright/sql/internal'
import type { ObjectLiteral, QueryRunner } from 'typeorm'
import { declarationOf } from '../columns/declaration.js'
import { valuesOf } from '../columns/entity-values.js'
import type { Model } from '../host/model.js'
import type { Subject } from '../internals/shapes.js'
import { notWired, type Wiring, wiringOf } from '../wiring.js'
import { normalizeKeys } from './keys.js'

/** The version that each entity of a save had when it was passed in, if its row exists. */
export const expectedVersions = new WeakMap<Subject, number>()

export function keyOfSubject({ metadata, identifier }: Subject): Row {
  return valuesOf(metadata.primaryColumns, identifier as ObjectLiteral)
}

/**
 * Lets TypeORM read the rows that a save will write, and stops before any write if one of them is gone or
 * has another version. The statements check again, for writers that come after this read.
 */
export async function loadSubjects(
  runner: QueryRunner,
  subjects: readonly Subject[],
  load: () => Promise<void>,
): Promise<void> {
  const wiring = wiringOf(runner.connection)
  if (!wiring) {
    const unchecked = subjects.find((one) => declarationOf(one.metadata.versionColumn) && hasVersion(one))
    if (unchecked)
      throw notWired(unchecked.metadata, `the version of "${unchecked.metadata.name}" cannot be checked`)
    return load()
  }
  for (const subject of subjects) {
    if (subject.entity && normalizeKeys(subject.metadata, subject.entity)) subject.recompute()
  }
  await load()
  for (const subject of subjects) {
    const model = wiring.host.managed(subject.metadata)
    if (model && hasVersion(subject)) await compare(wiring, runner, model, subject)
  }
}

function hasVersion({ metadata, entity, identifier }: Subject): boolean {
  const version = entity && identifier && metadata.versionColumn?.getEntityValue(entity)
  return !isMissing(version)
}

async function compare({ host }: Wiring, runner: QueryRunner, model: Model, subject: Subject): Promise<void> {
  const { entity, databaseEntity, canBeUpdated, mustBeRemoved, canBeSoftRemoved, canBeRecovered } = subject
  // A cascade that only inserts leaves an existing row alone.
  if (databaseEntity && !(canBeUpdated || mustBeRemoved || canBeSoftRemoved || canBeRecovered)) return
  const versionOf = (row?: ObjectLiteral): unknown => row && model.metadata.versionColumn?.getEntityValue(row)
  const expected = expectedVersionOf(model, versionOf(entity))
  const stored = versionOf(databaseEntity)
  if (databaseEntity && (stored === undefined || Number(stored) === expected)) {
    expectedVersions.set(subject, expected)
    return
  }
  const key = keyOfSubject(subject)
  if (runner.isTransactionActive && host.dialect.snapshotHidesCommits) {
    throw await runAsync(explainMiss(host, model, key, expected, host.sessionOn(runner)))
  }
  throw databaseEntity ? staleVersion(model, key, expected, Number(stored)) : notFound(model, key)
}
