import { keyText } from '@keywright/sql/internal'
import type { Subject } from '../internals/shapes.js'
import { keyOfSubject } from './loaded.js'

export function isWritten(subject: Subject): boolean {
  const { mustBeInserted, mustBeUpdated, mustBeRemoved, mustBeSoftRemoved, mustBeRecovered } = subject
  return Boolean(mustBeInserted || mustBeUpdated || mustBeRemoved || mustBeSoftRemoved || mustBeRecovered)
}

/** The existing, versioned entities whose many-to-many lists change. A stale list would erase newer links. */
export function ownersOfChangedLinks(subjects: readonly Subject[]): Subject[] {
  const links = subjects.filter((link) => link.metadata.isJunction)
  if (links.length === 0) return links
  const owners = links.flatMap((link) => link.parentSubject ?? [])
  return [...new Set(owners)].filter(
    (owner) => owner.metadata.versionColumn && owner.databaseEntity && owner.canBeUpdated,
  )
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
