/**
 * A row can join or leave a list from its own side, which does not raise the owner's version. So each list of
 * a versioned entity is remembered as it was read. A save can then tell what the caller changed from what
 * someone else did, and does not undo the latter.
 */
import type { EntityMetadata, ObjectLiteral } from 'typeorm'
import type { Relation } from '../internals/shapes.js'
import { listedIn, listsOf, rowName } from './lists.js'

interface ReadList {
  readonly owner: ObjectLiteral
  readonly rows: readonly unknown[]
  /** Further rows that were both listed and stored at some save. */
  readonly names: Set<string>
}

/** By the owner, which outlasts `cart.lines = [...]`, and by the array, which outlasts `{ ...cart }`. */
const readLists = new WeakMap<object, Map<Relation, ReadList>>()

/** Remembers the lists of these entities, and of all that they lead to. */
export function rememberRead(
  metadata: EntityMetadata,
  entities: readonly ObjectLiteral[],
  seen: Set<object> = new Set(),
): void {
  for (const entity of entities) {
    if (typeof entity !== 'object' || entity === null || seen.has(entity)) continue
    seen.add(entity)
    rememberLists(metadata, entity)
    for (const relation of metadata.relations) {
      const related = listedIn(relation, entity)
      if (related) rememberRead(relation.inverseEntityMetadata, related, seen)
    }
  }
}

/** Remembers an entity's lists as they are now. Returns what takes that back. */
export function rememberLists(metadata: EntityMetadata, owner: ObjectLiteral): (() => void)[] {
  const undo: (() => void)[] = []
  for (const relation of metadata.versionColumn ? listsOf(metadata) : []) {
    const rows = listedIn(relation, owner)
    if (!rows) continue
    const list = { owner, rows: [...rows], names: new Set<string>() }
    for (const holder of relation.isOneToOne ? [owner] : [owner, rows]) {
      const lists = readLists.get(holder) ?? new Map<Relation, ReadList>()
      const before = lists.get(relation)
      readLists.set(holder, lists.set(relation, list))
      undo.push(() => (before ? lists.set(relation, before) : lists.delete(relation)))
    }
  }
  return undo
}

/** The rows that this copy of the list is known to have held, if it was read or saved here. */
export function namesRead(
  metadata: EntityMetadata,
  owner: ObjectLiteral,
  relation: Relation,
): Set<string> | undefined {
  const ofArray = readLists.get(listedIn(relation, owner) ?? owner)?.get(relation)
  const sameOwner = ofArray && rowName(metadata, ofArray.owner) === rowName(metadata, owner)
  const list = sameOwner ? ofArray : readLists.get(owner)?.get(relation)
  if (!list) return undefined
  for (const row of list.rows) list.names.add(rowName(relation.inverseEntityMetadata, row) ?? '')
  return list.names
}
