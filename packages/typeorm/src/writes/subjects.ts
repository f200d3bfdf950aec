import { keyText } from '@keywright/sql/internal'
import type { ObjectLiteral } from 'typeorm'
import type { Subject } from '../internals/shapes.js'
import { rowName } from './lists.js'
import { changedLists, keyOfSubject } from './loaded.js'

export function isWritten(subject: Subject): boolean {
  const { mustBeInserted, mustBeUpdated, mustBeRemoved, mustBeSoftRemoved, mustBeRecovered } = subject
  return Boolean(mustBeInserted || mustBeUpdated || mustBeRemoved || mustBeSoftRemoved || mustBeRecovered)
}

/** The rows that a save links to a list without cascading to them, and the listed object of each. */
export function linkedRowsOf(subjects: readonly Subject[]): [Subject, ObjectLiteral][] {
  const listed = new Map<string, ObjectLiteral>()
  for (const { relation, added } of subjects.flatMap((subject) => changedLists.get(subject) ?? [])) {
    if (relation.isManyToMany) continue
    for (const { name, entity } of added)
      listed.set(`${relation.inverseEntityMetadata.tablePath} ${name}`, entity)
  }
  if (listed.size === 0) return []
  return subjects.flatMap((subject): [Subject, ObjectLiteral][] => {
    const { metadata, identifier, entity, changeMaps } = subject
    const links = !entity && changeMaps.some(({ value }) => value !== null)
    const row = links && listed.get(`${metadata.tablePath} ${rowName(metadata, identifier)}`)
    return row ? [[subject, row]] : []
  })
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
