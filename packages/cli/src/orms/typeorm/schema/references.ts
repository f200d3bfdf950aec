import type { Reference } from '@keywright/migrate/internal'
import type { Node } from '../../../source/syntax.js'
import { elementsOf, optionOf, stringOf } from '../../../source/values.js'
import { type Entity, type EntityColumn, type EntityRelation, withKin } from '../schema.js'

/** An entity's own columns, and those that it inherits or shares its table with. */
export const allColumns = (entity: Entity): EntityColumn[] =>
  withKin(entity).flatMap(({ columns }) => columns)

export const entityNamed = (entities: readonly Entity[], name: string | undefined): Entity | undefined =>
  entities.find((entity) => entity.entityName === name || entity.name === name)

/** A relation's target and columns, whose default names come from the target's primary key. */
export function linkOf(
  { property, target: name, join }: EntityRelation,
  entities: readonly Entity[],
): Omit<Reference, 'table'> | undefined {
  const target = entityNamed(entities, name)
  return target && { target, ...joined(join, target, (key) => `${property}_${key.property}`) }
}

/** Every relation that holds keys, with or without a constraint. Default names lack their letter case. */
export function referencesOf(entities: readonly Entity[]): Reference[] {
  return entities.flatMap((table) =>
    withKin(table).flatMap(({ relations, joinTables }) => [
      ...relations.flatMap((relation) => {
        const link = linkOf(relation, entities)
        return link ? { table, ...link } : []
      }),
      ...joinTables.flatMap(({ property, target: name, options }) => {
        const target = entityNamed(entities, name)
        if (!target) return []
        const between = {
          name: stringOf(optionOf(options, 'name')) ?? `${table.name}_${property}_${target.name}`,
          schema: stringOf(optionOf(options, 'schema')) ?? table.schema,
        }
        return [table, target].map((side, at) => {
          const option = at === 0 ? 'joinColumn' : 'inverseJoinColumn'
          const join = optionOf(options, option) ?? optionOf(options, `${option}s`)
          const suffix = table === target ? `_${at + 1}` : ''
          const columns = joined(join, side, (key) => `${side.name}_${key.name}${suffix}`)
          return { table: between, target: side, ...columns }
        })
      }),
    ]),
  )
}

function joined(
  join: Node | undefined,
  target: Entity,
  usualName: (key: Pick<EntityColumn, 'property' | 'name'>) => string,
): Pick<Reference, 'columns' | 'targetColumns'> {
  const columns = allColumns(target)
  const parts = elementsOf(join)
  const option = (at: number, name: string): string | undefined => stringOf(optionOf(parts[at], name))
  const referenced = parts.flatMap((_part, at) => option(at, 'referencedColumnName') ?? [])
  const named = referenced.map(
    (name) => columns.find(({ property }) => property === name) ?? { property: name, name },
  )
  const keys = named.length > 0 ? named : columns.filter(({ primary }) => primary)
  const found = keys.length > 0 ? keys : [{ property: 'id', name: 'id' }]
  return {
    columns: found.map((key, at) => option(at, 'name') ?? usualName(key)),
    targetColumns: keys.map(({ name }) => name),
  }
}
