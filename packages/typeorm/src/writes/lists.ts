/**
 * A list is a relation whose rows point at the entity: one-to-many, many-to-many, or the inverse side of a
 * one-to-one. `save` makes the stored list equal to the given one, so an old list would erase newer links.
 * A changed list therefore counts as a change of its owner, whose version is checked and raised.
 */
import { isMissing, keyText, listOf } from '@keywright/sql/internal'
import type { EntityMetadata, ObjectLiteral } from 'typeorm'
import { holderAt } from '../columns/entity-values.js'
import type { Relation, Subject } from '../internals/shapes.js'

/** How a list that is being saved differs from the stored one. Rows are named by `rowName`. */
export interface ListChange {
  readonly relation: Relation
  /** The rows that are listed and stored. */
  readonly kept: readonly string[]
  /** The rows that the save would link. A new one has no name yet. */
  readonly added: readonly { readonly name: string | undefined; readonly entity: ObjectLiteral }[]
  /** The rows that the save would detach or delete. */
  readonly dropped: readonly string[]
}

export function listsOf({ relations }: EntityMetadata): Relation[] {
  return relations.filter((relation) => !relation.isWithJoinColumn && relation.persistenceEnabled !== false)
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

/**
 * Compares one list with the stored one. It also leaves the stored list as TypeORM must see it: with each
 * listed row in the caller's own types, and without the rows that `spared` names, which so stay linked.
 */
export function compareList(
  owner: Subject,
  relation: Relation,
  subjects: ReadonlyMap<unknown, Subject>,
  spared: (name: string) => boolean,
): ListChange | undefined {
  const listed = listedIn(relation, owner.entity)
  if (!listed) return undefined
  const rows = relation.inverseEntityMetadata
  const stored = new Map<string, ObjectLiteral>()
  for (const row of listedIn(relation, owner.databaseEntity) ?? [])
    stored.set(rowName(rows, row) as string, row)

  const kept = new Set<string>()
  const added: ListChange['added'][number][] = []
  for (const entity of listed) {
    const subject = subjects.get(entity)
    const identifier = subject ? subject.identifier : rows.getEntityIdMap(entity)
    const name = rowName(rows, typeof entity === 'object' ? (identifier ?? null) : entity)
    if (name !== undefined && (stored.has(name) || kept.has(name))) {
      kept.add(name)
      // TypeORM does not recognise a bare key, as `loadRelationIds` gives, and would detach its row.
      if (identifier) stored.set(name, identifier)
      else stored.delete(name)
    } else if (identifier || subject) added.push({ name, entity })
  }
  const missing = [...stored.keys()].filter((name) => !kept.has(name))
  for (const name of missing) if (spared(name)) stored.delete(name)
  setStored(owner, relation, [...stored.values()])

  const detaches = !relation.isOneToMany || relation.inverseRelation?.orphanedRowAction !== 'disable'
  return {
    relation,
    kept: [...kept],
    added,
    dropped: detaches ? missing.filter((name) => stored.has(name)) : [],
  }
}

function setStored({ databaseEntity }: Subject, relation: Relation, rows: readonly ObjectLiteral[]): void {
  if (!databaseEntity || relation.getEntityValue(databaseEntity) === undefined) return
  // Not by `setEntityValue`, which would merge the rows into those that are there.
  const holder = holderAt(relation.embeddedMetadata?.parentPropertyNames, databaseEntity) as ObjectLiteral
  const property = relation.isLazy ? `__${relation.propertyName}__` : relation.propertyName
  holder[property] = relation.isOneToOne ? (rows[0] ?? null) : rows
}
