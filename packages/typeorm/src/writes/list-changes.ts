/**
 * Compares the lists of a save with the stored ones, before TypeORM does. TypeORM unlinks or deletes every
 * stored row that it does not find in the list, so this also corrects what it takes for the stored list.
 */
import { isMissing, keyText } from '@keywright/sql/internal'
import type { ObjectLiteral, QueryRunner } from 'typeorm'
import type { Relation, Subject } from '../internals/shapes.js'
import { listedIn, rowName, setStoredList } from './lists.js'
import { rowsRead } from './read-lists.js'

/** A row of a list, named by `rowName`. A new one has no name yet. */
interface ListedRow {
  readonly name: string | undefined
  readonly entity: ObjectLiteral
  /** Its key in the caller's own types. Absent for a bare key. */
  readonly identifier: ObjectLiteral | undefined
}

/** How a list that is being saved differs from the stored one. */
export interface ListChange {
  readonly relation: Relation
  /** The rows that the save would link. */
  readonly added: readonly ListedRow[]
  /** The names of the rows that would leave the list, each with the object that it was read as, if that is known. */
  readonly dropped: ReadonlyMap<string, ObjectLiteral | undefined>
  /** Whether it would undo what someone else did since the list was read. */
  readonly outdated: boolean
}

export class ListComparer {
  readonly #runner: QueryRunner
  readonly #subjects: readonly Subject[]
  readonly #byEntity: ReadonlyMap<unknown, Subject>
  readonly #linked = new Map<Relation, Set<string | undefined>>()

  constructor(runner: QueryRunner, subjects: readonly Subject[]) {
    this.#runner = runner
    this.#subjects = subjects
    this.#byEntity = new Map(subjects.map((subject) => [subject.entity, subject]))
  }

  /** Returns nothing if the entity does not hold that list, or holds it unchanged. */
  async compare(owner: Subject, relation: Relation): Promise<ListChange | undefined> {
    const listed = this.#listedRows(owner, relation)
    if (!listed) return undefined
    const stored = storedRows(owner, relation)
    const read = owner.databaseEntity && rowsRead(owner.metadata, owner.entity as ObjectLiteral, relation)
    const listedNames = new Set(listed.map(({ name }) => name))
    const missing = (): string[] => [...stored.keys()].filter((name) => !listedNames.has(name))
    const isStored = ({ name }: ListedRow): boolean => name !== undefined && stored.has(name)
    const wasRead = (name: string | undefined): boolean => name !== undefined && Boolean(read?.has(name))

    // A soft-deleted row is still linked. Most reads leave it out, and so may TypeORM's stored list.
    const deletedAt = relation.inverseEntityMetadata.deleteDateColumn
    if (deletedAt && owner.databaseEntity) {
      const mayBeDeleted = (row: ListedRow): boolean =>
        !isStored(row) && (wasRead(row.name) || !isMissing(deletedAt.getEntityValue(row.entity)))
      const inDoubt = listed.some(mayBeDeleted) || !missing().every(wasRead)
      for (const [name, row] of inDoubt ? await this.#softDeletedRows(owner, relation) : []) {
        if (listedNames.has(name)) stored.set(name, row)
        else if (!wasRead(name)) stored.delete(name)
      }
    }

    const kept = listed.filter(isStored)
    const added = listed.filter((row) => !isStored(row) && (row.identifier || this.#byEntity.has(row.entity)))
    const unlinks = !relation.isOneToMany || relation.inverseRelation?.orphanedRowAction !== 'disable'
    const dropped = unlinks ? missing() : []
    const dropsUnread = read !== undefined && !dropped.every(wasRead)
    const outdated = dropsUnread || added.some(({ name }) => wasRead(name))

    for (const { name, entity, identifier } of kept) {
      read?.set(name as string, entity)
      // TypeORM does not recognise a bare key, as `loadRelationIds` gives, and would unlink its row.
      if (identifier) stored.set(name as string, identifier)
      else stored.delete(name as string)
    }
    // TypeORM would link a row that moves to its new owner, and then unlink or delete it for the old one.
    for (const name of dropped) if (this.#linkedRows(relation).has(name)) stored.delete(name)
    setStoredList(owner, relation, [...stored.values()])

    if (added.length === 0 && dropped.length === 0) return undefined
    return { relation, added, dropped: new Map(dropped.map((name) => [name, read?.get(name)])), outdated }
  }

  #listedRows(owner: Subject, relation: Relation): ListedRow[] | undefined {
    const rows = relation.inverseEntityMetadata
    return listedIn(relation, owner.entity)?.map((entity) => {
      const subject = this.#byEntity.get(entity)
      const identifier = subject ? subject.identifier : rows.getEntityIdMap(entity)
      const name = rowName(rows, typeof entity === 'object' ? (identifier ?? null) : entity)
      return { name, entity, identifier }
    })
  }

  /** The rows that this save gives to an owner, in its list or from their own side, if a row has only one. */
  #linkedRows(relation: Relation): ReadonlySet<string | undefined> {
    const known = this.#linked.get(relation)
    if (known) return known
    const names = new Set<string | undefined>()
    this.#linked.set(relation, names)
    if (relation.isManyToMany) return names
    const link = relation.inverseRelation as Relation
    for (const subject of this.#subjects) {
      const { relations } = subject.metadata
      const listed = relations.includes(relation) ? this.#listedRows(subject, relation) : undefined
      for (const { name, identifier } of listed ?? []) if (identifier) names.add(name)
      if (relations.includes(link) && this.#changesOwner(subject, link))
        names.add(rowName(subject.metadata, subject.identifier))
    }
    return names
  }

  /** Whether the save points an existing row at another owner than the stored one. */
  #changesOwner({ entity, databaseEntity, canBeUpdated }: Subject, link: Relation): boolean {
    if (!entity || !databaseEntity || !canBeUpdated) return false
    if (this.#byEntity.get(link.getEntityValue(entity))?.mustBeInserted) return true
    return link.joinColumns.some((column) => {
      const given = column.getEntityValue(entity)
      return !isMissing(given) && keyText(given) !== keyText(column.getEntityValue(databaseEntity))
    })
  }

  async #softDeletedRows(owner: Subject, relation: Relation): Promise<Map<string, ObjectLiteral>> {
    const rows = relation.inverseEntityMetadata
    const keysOf = (alias: string, { primaryColumns }: Subject['metadata']): string[] =>
      primaryColumns.map((column) => `${alias}.${column.propertyPath}`)
    const [found] = await this.#runner.manager
      .createQueryBuilder(owner.metadata.target, 'owner')
      .withDeleted()
      .innerJoin(`owner.${relation.propertyPath}`, 'listed')
      .select([...keysOf('owner', owner.metadata), ...keysOf('listed', rows)])
      .whereInIds(owner.identifier)
      .andWhere(`listed.${rows.deleteDateColumn?.propertyPath} IS NOT NULL`)
      .cache(false)
      .setOption('disable-global-order')
      .callListeners(false)
      .getMany()
    return byName(relation, listedIn(relation, found) ?? [])
  }
}

function storedRows(owner: Subject, relation: Relation): Map<string, ObjectLiteral> {
  return byName(relation, listedIn(relation, owner.databaseEntity) ?? [])
}

function byName(relation: Relation, rows: readonly ObjectLiteral[]): Map<string, ObjectLiteral> {
  return new Map(rows.map((row) => [rowName(relation.inverseEntityMetadata, row) as string, row]))
}
