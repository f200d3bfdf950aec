/** Puts the keys of entities, and of the objects that they relate to, into the spelling that is stored. */

import type { Awaitable, Spell } from '@keywright/sql/internal'
import { isThenable, shallowCopy } from '@keywright/sql/internal'
import type { EntityMetadata, ObjectLiteral, QueryRunner } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { holderAt } from '../columns/entity-values.js'
import { isPlain } from '../columns/key-column.js'
import type { Relation } from '../internals/shapes.js'
import type { DataSourceWiring } from '../wiring.js'
import type { Spellers } from './spellers.js'

/** Objects of one entity. */
export type Group = readonly [metadata: EntityMetadata, entities: readonly unknown[]]

/** Which related objects are spelled: those that the entities name directly, or all that they lead to. */
type Reach = 'direct' | 'all'

/** Sets one key on the object that it was read from. */
type KeyEdit = () => void

/** Changes the objects, and says whether any changed. Throws `UNSAFE_NUMBER` for a number that may be rounded. */
export function respellEntities(
  wiring: DataSourceWiring,
  runner: QueryRunner | undefined,
  groups: readonly Group[],
  reach: Reach = 'direct',
): Awaitable<boolean> {
  const apply = (edits: readonly KeyEdit[]): boolean => {
    for (const edit of edits) edit()
    return edits.length > 0
  }
  const edits = wiring.engine.keys.spellings.apply(
    () => (runner ? wiring.host.sessionOn(runner) : wiring.host.session(undefined)),
    (spell) => editsOf(wiring.spellers, groups, reach, spell),
  )
  return isThenable(edits) ? edits.then(apply) : apply(edits)
}

/** What spelling would change. It changes nothing itself. */
export function editsOf(spellers: Spellers, groups: readonly Group[], reach: Reach, spell: Spell): KeyEdit[] {
  const edits: KeyEdit[] = []
  const seen = new Set<object>()

  function visit(metadata: EntityMetadata, entity: ObjectLiteral, whole: boolean): void {
    for (const column of metadata.columns) {
      const speller = spellers.get(column)
      const holder =
        speller && isPlain(column) && holderAt(column.embeddedMetadata?.parentPropertyNames, entity)
      if (!holder) continue
      const key = speller(holder[column.propertyName], 'value', spell)
      if (!Object.is(key, holder[column.propertyName])) edits.push(() => column.setEntityValue(entity, key))
    }
    for (const relation of metadata.relations) {
      if (whole || relation.joinColumns.some((column) => column.isPrimary)) follow(relation, entity)
    }
  }

  function follow(relation: Relation, entity: ObjectLiteral): void {
    const value: unknown = relation.getEntityValue(entity)
    if (typeof value === 'object') {
      for (const related of Array.isArray(value) ? value : [value]) {
        if (typeof related !== 'object' || related === null || seen.has(related)) continue
        seen.add(related)
        visit(relation.inverseEntityMetadata, related, reach === 'all')
      }
      return
    }
    // TypeORM also takes a bare key in place of the related entity.
    const speller = relation.isWithJoinColumn && spellers.get(relation.joinColumns[0] as TypeOrmColumn)
    const key = speller ? speller(value, 'value', spell) : value
    if (!Object.is(key, value)) edits.push(() => relation.setEntityValue(entity, key))
  }

  for (const [metadata, entities] of groups) {
    for (const entity of entities) if (entity) visit(metadata, entity as ObjectLiteral, true)
  }
  return edits
}

/** A copy that can be respelled: the entity, its embedded objects and all that it relates to are new objects. */
export function copyOf(
  metadata: EntityMetadata,
  entity: ObjectLiteral,
  copies: Map<object, ObjectLiteral> = new Map(),
): ObjectLiteral {
  if (typeof entity !== 'object' || entity === null) return entity
  const known = copies.get(entity)
  if (known) return known
  const copy = shallowCopy(entity)
  copies.set(entity, copy)
  // Outer embedded objects are listed before inner ones.
  for (const { parentPropertyNames } of metadata.allEmbeddeds) {
    const name = parentPropertyNames.at(-1) as string
    const holder = holderAt(parentPropertyNames.slice(0, -1), copy)
    if (holder?.[name]) holder[name] = { ...holder[name] }
  }
  for (const { embeddedMetadata, propertyName, inverseEntityMetadata, isLazy } of metadata.relations) {
    const holder = holderAt(embeddedMetadata?.parentPropertyNames, copy)
    const value = holder?.[propertyName]
    if (!holder || !value || isLazy) continue
    const copyRelated = (related: ObjectLiteral): ObjectLiteral =>
      copyOf(inverseEntityMetadata, related, copies)
    holder[propertyName] = Array.isArray(value) ? value.map(copyRelated) : copyRelated(value)
  }
  return copy
}
