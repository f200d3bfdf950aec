import { KeywrightError } from '@keywright/core'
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
import type { TypeOrmModel } from '../host/model.js'
import type { Relation, Subject } from '../internals/shapes.js'
import { type Group, respellEntities } from '../spelling/entities.js'
import { type DataSourceWiring, notWired, wiringOf } from '../wiring.js'
import { type ListChange, ListComparer } from './list-changes.js'
import { isList, listsOf } from './lists.js'

/** The version that each entity of a save had when it was passed in, if its row exists. */
export const expectedVersions = new WeakMap<Subject, number>()

/** The lists that a save changes, by the entity that holds them. */
export const changedLists = new WeakMap<Subject, ListChange[]>()

/** The lists of subjects that were compared with their rows. */
export const compared = new WeakSet<readonly Subject[]>()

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
  mode: string,
  load: () => Promise<void>,
): Promise<void> {
  compared.add(subjects)
  const wiring = wiringOf(runner.connection)
  if (!wiring) {
    const unchecked = subjects.find((one) => declarationOf(one.metadata.versionColumn) && hasVersion(one))
    if (unchecked)
      throw notWired(unchecked.metadata, `the version of "${unchecked.metadata.name}" cannot be checked`)
    return load()
  }
  const groups = subjects.map(({ metadata, entity }): Group => [metadata, [entity]])
  if (await respellEntities(wiring, runner, groups)) for (const subject of subjects) subject.recompute()
  await load()
  const lists = new ListComparer(runner, subjects)
  for (const subject of subjects) {
    const model = wiring.host.managed(subject.metadata)
    const hasLists = mode !== 'remove' && subject.metadata.relations.some(isList)
    const outdated = hasLists ? await compareLists(wiring, subject, lists) : undefined
    if (!model || !hasVersion(subject)) continue
    await compare(wiring, runner, model, subject)
    if (outdated) throw outdatedList(model, subject, outdated)
  }
}

/** Notes the lists that change. Returns one that would undo what someone else did since it was read. */
async function compareLists(
  { host }: DataSourceWiring,
  subject: Subject,
  lists: ListComparer,
): Promise<Relation | undefined> {
  const { metadata } = subject
  const changes: ListChange[] = []
  for (const relation of listsOf(metadata)) {
    if (!host.managed(metadata) && !host.managed(relation.inverseEntityMetadata)) continue
    const change = await lists.compare(subject, relation)
    if (change) changes.push(change)
  }
  if (changes.length > 0) changedLists.set(subject, changes)
  return changes.find(({ outdated }) => outdated)?.relation
}

function outdatedList({ name }: TypeOrmModel, subject: Subject, { propertyPath }: Relation): KeywrightError {
  return new KeywrightError(
    'STALE_VERSION',
    `The list "${name}.${propertyPath}" has changed since it was read, or was read only in part. Read all of it again and repeat the change, or save the entity without it.`,
    { entity: name, key: keyOfSubject(subject), expectedVersion: expectedVersions.get(subject) as number },
  )
}

function hasVersion({ metadata, entity, identifier }: Subject): boolean {
  const version = entity && identifier && metadata.versionColumn?.getEntityValue(entity)
  return !isMissing(version)
}

async function compare(
  { host }: DataSourceWiring,
  runner: QueryRunner,
  model: TypeOrmModel,
  subject: Subject,
): Promise<void> {
  const { entity, databaseEntity, canBeUpdated, mustBeRemoved, canBeSoftRemoved, canBeRecovered } = subject
  // A cascade that only inserts leaves an existing row alone, though not its lists.
  const written =
    canBeUpdated || mustBeRemoved || canBeSoftRemoved || canBeRecovered || changedLists.has(subject)
  if (databaseEntity && !written) return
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
