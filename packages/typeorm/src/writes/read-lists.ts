/**
 * A row can join or leave a list from its own side, which does not raise the owner's version. So each list of
 * a versioned entity is remembered as it was read. A save can then tell what the caller changed from what
 * someone else did, and does not undo the latter.
 */
import { keyText } from '@keywright/sql/internal'
import type { EntityMetadata, ObjectLiteral } from 'typeorm'
import type { Relation } from '../internals/shapes.js'
import { isList, listedIn, listsOf, rowName } from './lists.js'

interface ReadList {
  readonly relation: Relation
  readonly owner: ObjectLiteral
  /** The owner's version at the time. */
  readonly version: unknown
  readonly rows: readonly ObjectLiteral[]
  /** These rows by name, once a save asks, and further ones that were both listed and stored at some save. */
  readonly named: Map<string, ObjectLiteral>
}

type Undo = () => void

/** By the owner, which outlasts `cart.lines = [...]`, and by the array, which outlasts `{ ...cart }`. */
const readLists = new WeakMap<object, Map<Relation, ReadList>>()

/** The last list that held each row, which outlasts `{ ...cart, lines: [...cart.lines, line] }`. */
const listOfRow = new WeakMap<object, ReadList>()

/** Remembers the lists of these entities, and of all that they lead to. */
export function rememberRead(
  metadata: EntityMetadata,
  entities: readonly ObjectLiteral[],
  seen: Set<object> = new Set(),
): void {
  for (const entity of entities) {
    if (!isObject(entity) || seen.has(entity)) continue
    seen.add(entity)
    rememberLists(metadata, entity)
    for (const relation of metadata.relations) {
      const related = listedIn(relation, entity)
      if (related) rememberRead(relation.inverseEntityMetadata, related, seen)
    }
  }
}

/** Remembers an entity's lists as they are now. Returns what takes that back. */
export function rememberLists(metadata: EntityMetadata, owner: ObjectLiteral): Undo[] {
  return (metadata.versionColumn ? listsOf(metadata) : []).flatMap((relation) => {
    const rows = listedIn(relation, owner)
    return rows ? remember(relation, owner, rows) : []
  })
}

/** Remembers the rows that TypeORM read for a lazy relation, and is about to put on its owner. */
export function rememberLazyList(relation: Relation, owner: ObjectLiteral, rows: ObjectLiteral[]): void {
  const isFirstRead = isList(relation) && !listedIn(relation, owner)
  if (isFirstRead && relation.entityMetadata.versionColumn) remember(relation, owner, rows)
}

/** Lets a copy that `create`, `merge` or `preload` made know what its original knew. */
export function rememberCopy(metadata: EntityMetadata, copy: ObjectLiteral, original: ObjectLiteral): void {
  for (const relation of metadata.versionColumn ? listsOf(metadata) : []) {
    if (!listedIn(relation, original) || readLists.get(copy)?.has(relation)) continue
    const list = listRead(metadata, original, relation)
    if (list) attach(copy, list)
  }
}

/** The rows that this copy of the list is known to have held, by name, if it was read or saved here. */
export function rowsRead(
  metadata: EntityMetadata,
  owner: ObjectLiteral,
  relation: Relation,
): Map<string, ObjectLiteral> | undefined {
  const list = listRead(metadata, owner, relation)
  if (!list) return undefined
  for (const row of list.rows) list.named.set(rowName(relation.inverseEntityMetadata, row) ?? '', row)
  return list.named
}

function listRead(metadata: EntityMetadata, owner: ObjectLiteral, relation: Relation): ReadList | undefined {
  const rows = listedIn(relation, owner) ?? []
  const ownerName = rowName(metadata, owner)
  const isOwn = (list: ReadList | undefined): list is ReadList =>
    list?.relation === relation && rowName(metadata, list.owner) === ownerName
  const ofArray = readLists.get(rows)?.get(relation)
  if (isOwn(ofArray)) return ofArray
  const ofOwner = readLists.get(owner)?.get(relation)
  if (ofOwner) return ofOwner
  // A row may be kept for long, and be put into a list that is based on a later read.
  const version = keyText(metadata.versionColumn?.getEntityValue(owner))
  return rows
    .map((row) => listOfRow.get(row))
    .find((list) => isOwn(list) && keyText(list.version) === version)
}

function remember(relation: Relation, owner: ObjectLiteral, rows: readonly ObjectLiteral[]): Undo[] {
  const version = relation.entityMetadata.versionColumn?.getEntityValue(owner)
  const list: ReadList = { relation, owner, version, rows: [...rows], named: new Map() }
  const holders = relation.isOneToOne ? [owner] : [owner, rows]
  return [...holders.map((holder) => attach(holder, list)), attachRows(list)]
}

function attach(holder: object, list: ReadList): Undo {
  const { relation } = list
  const lists = readLists.get(holder) ?? new Map<Relation, ReadList>()
  const before = lists.get(relation)
  readLists.set(holder, lists.set(relation, list))
  return () => (before ? lists.set(relation, before) : lists.delete(relation))
}

function attachRows(list: ReadList): Undo {
  const rows = list.rows.filter(isObject)
  const listsBefore = rows.map((row) => listOfRow.get(row))
  for (const row of rows) listOfRow.set(row, list)
  return () => {
    for (const [at, row] of rows.entries()) {
      const before = listsBefore[at]
      if (before) listOfRow.set(row, before)
      else listOfRow.delete(row)
    }
  }
}

/** A list may also hold bare keys. */
function isObject(row: unknown): boolean {
  return typeof row === 'object' && row !== null
}
