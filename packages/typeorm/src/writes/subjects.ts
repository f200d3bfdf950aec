import { isMissing, keyText } from '@keywright/sql/internal'
import type { ObjectLiteral } from 'typeorm'
import type { Subject } from '../internals/shapes.js'
import { rowName } from './lists.js'
import { changedLists, keyOfSubject } from './loaded.js'

export function isWritten(subject: Subject): boolean {
  const { mustBeInserted, mustBeUpdated, mustBeRemoved, mustBeSoftRemoved, mustBeRecovered } = subject
  return Boolean(mustBeInserted || mustBeUpdated || mustBeRemoved || mustBeSoftRemoved || mustBeRecovered)
}

/**
 * The rows that a save only links to a list, without a cascade, or only unlinks from one. Each comes with the
 * object that stands for it: the listed one, or the one that it was read as.
 */
export function relinkedRowsOf(
  subjects: readonly Subject[],
  side: 'added' | 'dropped',
): [Subject, ObjectLiteral][] {
  if (!subjects.some((subject) => changedLists.has(subject))) return []
  const objects = new Map<string, ObjectLiteral | undefined>()
  for (const change of subjects.flatMap((subject) => changedLists.get(subject) ?? [])) {
    if (change.relation.isManyToMany) continue
    const { tablePath } = change.relation.inverseEntityMetadata
    const rows =
      side === 'dropped' ? change.dropped : change.added.map((row) => [row.name, row.entity] as const)
    for (const [name, entity] of rows) objects.set(`${tablePath} ${name}`, entity)
  }
  if (objects.size === 0) return []
  return subjects.flatMap((subject): [Subject, ObjectLiteral][] => {
    const { metadata, identifier, entity, changeMaps } = subject
    const relinks = !entity && changeMaps.some(({ value }) => (value === null) === (side === 'dropped'))
    const row = relinks && objects.get(`${metadata.tablePath} ${rowName(metadata, identifier)}`)
    return row ? [[subject, row]] : []
  })
}

/**
 * TypeORM unlinks or deletes a row that left a list by its key alone. Naming the owner in that statement too
 * spares a row that another writer has given to another owner since the save read it.
 */
export function tieDroppedRowsToOwners(subjects: readonly Subject[]): void {
  for (const subject of subjects) {
    const { entity, identifier, metadata, parentSubject: owner, changeMaps } = subject
    if (entity || !identifier || !owner?.databaseEntity || metadata.treeType) continue
    const name = rowName(metadata, identifier)
    const change = changedLists.get(owner)?.find(({ relation, dropped }) => {
      const isItsLink = changeMaps.every((map) => map.relation === relation.inverseRelation)
      return relation.inverseEntityMetadata === metadata && isItsLink && dropped.has(name as string)
    })
    if (!change) continue
    const filter = { ...identifier }
    for (const column of change.relation.inverseRelation?.joinColumns ?? []) {
      const ownerKey = column.referencedColumn?.getEntityValue(owner.databaseEntity)
      if (!isMissing(ownerKey) && !column.isPrimary) column.setEntityValue(filter, ownerKey)
    }
    subject.identifier = filter
  }
}

/** Whether this is an update that cannot refer to a row that the same save has yet to insert. */
export function isIndependent({ metadata, changeMaps, mustBeUpdated }: Subject): boolean {
  const referring = metadata.foreignKeys.flatMap(({ columnNames }) => columnNames)
  return (
    Boolean(mustBeUpdated) &&
    changeMaps.every(
      ({ column }) => column && !column.referencedColumn && !referring.includes(column.databaseName),
    )
  )
}

/**
 * Versioned rows by table and key, so that batches in opposite order do not deadlock. Other rows follow
 * in the order given.
 */
export function inLockOrder(subjects: readonly Subject[]): readonly Subject[] {
  if (subjects.length < 2) return subjects
  const sortable = (subject: Subject): boolean =>
    Boolean(subject.metadata.versionColumn && subject.identifier && !subject.metadata.treeType)
  const ranked = subjects
    .filter(sortable)
    .map((subject) => ({ subject, rank: keyText([subject.metadata.tablePath, keyOfSubject(subject)]) }))
    .sort((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank))
  return [...ranked.map(({ subject }) => subject), ...subjects.filter((subject) => !sortable(subject))]
}

/** The subjects of each entity, which TypeORM deletes in one statement, in the order of their first one. */
export function runsOf(subjects: readonly Subject[]): [Subject, ...Subject[]][] {
  const runs = new Map<string, [Subject, ...Subject[]]>()
  for (const subject of subjects) {
    const run = runs.get(subject.metadata.name)
    if (run) run.push(subject)
    else runs.set(subject.metadata.name, [subject])
  }
  return [...runs.values()]
}
