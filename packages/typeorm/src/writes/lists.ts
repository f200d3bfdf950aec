/**
 * A list is a relation whose rows point at the entity: one-to-many, many-to-many, or the inverse side of a
 * one-to-one. `save` makes the stored list equal to the given one, so an old list would erase newer links.
 * A changed list therefore counts as a change of its owner, whose version is checked and raised.
 */
import { isMissing, keyText, listOf } from '@keywright/sql/internal'
import type { EntityMetadata, ObjectLiteral } from 'typeorm'
import { holderAt } from '../columns/entity-values.js'
import type { Relation, Subject } from '../internals/shapes.js'

export function isList(relation: Relation): boolean {
  return !relation.isWithJoinColumn && relation.persistenceEnabled !== false
}

export function listsOf({ relations }: EntityMetadata): Relation[] {
  return relations.filter(isList)
}

/** The rows of an entity's list, if it holds that list. */
export function listedIn(
  relation: Relation,
  entity: ObjectLiteral | undefined,
): readonly ObjectLiteral[] | undefined {
  const value = entity && relation.getEntityValue(entity)
  return value === undefined ? undefined : listOf(value ?? [])
}

/** One text for a row's primary key, in whichever type it is held. A bare key stands for its row. */
export function rowName({ primaryColumns }: EntityMetadata, row: unknown): string | undefined {
  const parts =
    typeof row === 'object'
      ? primaryColumns.map((column) => column.getEntityValue(row as ObjectLiteral))
      : [row]
  return parts.some(isMissing) ? undefined : keyText(parts.map(keyText))
}

/** Replaces what TypeORM takes for the stored list. It unlinks those of these rows that are not listed. */
export function setStoredList(
  { databaseEntity }: Subject,
  relation: Relation,
  rows: readonly ObjectLiteral[],
): void {
  if (!databaseEntity || relation.getEntityValue(databaseEntity) === undefined) return
  // Not by `setEntityValue`, which would merge the rows into those that are there.
  const holder = holderAt(relation.embeddedMetadata?.parentPropertyNames, databaseEntity) as ObjectLiteral
  const property = relation.isLazy ? `__${relation.propertyName}__` : relation.propertyName
  holder[property] = relation.isOneToOne ? (rows[0] ?? null) : rows
}
