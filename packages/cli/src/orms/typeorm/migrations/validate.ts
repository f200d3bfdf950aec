/**
 * TypeORM checks entities when it builds their metadata. Loading the project's classes would run its code and
 * take its compiler, so the project's TypeORM is given `EntitySchema`s that say what the source says: columns,
 * keys, generators, indexes, relations and join tables. What the source does not spell out is left out of them.
 */

import { loadModule, resolveModule } from '../../../project/modules.js'
import { as, type Node } from '../../../source/syntax.js'
import { booleanOf, elementsOf, optionOf, stringOf } from '../../../source/values.js'
import type { ManualEdit, OrmContext } from '../../orm.js'
import { invalidSchema } from '../../validation.js'
import { DIALECTS } from '../dialects.js'
import { roleOf } from '../schema/declarations.js'
import { allColumns } from '../schema/references.js'
import { decoratorsOf, type Entity, withKin } from '../schema.js'

type PlainOptions = Record<string, unknown>

interface TypeOrm {
  readonly EntitySchema: new (options: PlainOptions) => object
  readonly DataSource: new (options: PlainOptions) => { buildMetadatas(): Promise<void> }
}

/** Throws unless TypeORM accepts the entities as they are `after` the edits. */
export async function validateEntities(
  { project, catalog }: OrmContext,
  { before, after }: Record<'before' | 'after', readonly Entity[]>,
  manual: readonly ManualEdit[],
): Promise<void> {
  const { DataSource, EntitySchema } = loadModule<TypeOrm>(resolveModule(project, 'typeorm') as string)
  const type = DIALECTS[catalog.dialect].driver
  const complaintAbout = async (schemas: readonly PlainOptions[]): Promise<string | undefined> => {
    const entities = schemas.map((options) => new EntitySchema(options))
    // It never connects, so it needs no driver.
    const source = new DataSource({ type, driver: {}, database: 'unused', entities })
    return source.buildMetadatas().then(
      () => undefined,
      (error: Error) => error.message,
    )
  }
  const complaint = await complaintAbout(schemasOf(after, before))
  // One that was there before the edits is about something that the source does not show.
  if (complaint === undefined || complaint === (await complaintAbout(schemasOf(before, before)))) return
  throw invalidSchema('TypeORM', complaint, manual)
}

function schemasOf(entities: readonly Entity[], before: readonly Entity[]): PlainOptions[] {
  const named = new Map(entities.map((entity) => [entity.entityName, entity]))
  return [...named.values()].map((entity) => {
    const old = before.findLast(({ entityName }) => entityName === entity.entityName) ?? entity
    const hadKey = allColumns(old).some(({ primary }) => primary)
    const known = new Set([old, entity].flatMap(allColumns).map(({ property }) => property))
    return {
      name: entity.entityName,
      tableName: entity.name,
      // A key that the source never showed comes from a package, or from an embedded class.
      columns: { ...(hadKey ? {} : { id: { type: Number, primary: true } }), ...columnsOf(entity) },
      relations: relationsOf(entity, named),
      indices: indexesOf(entity).map((columns) => ({ columns: columns.filter((name) => known.has(name)) })),
    }
  })
}

function columnsOf(entity: Entity): PlainOptions {
  const entries = withKin(entity).flatMap(({ file, columns }) =>
    columns.map((column) => {
      const { property, name, primary, options } = column
      const generated = roleOf(file, column) === 'counter'
      const nullable = booleanOf(optionOf(options, 'nullable'))
      return [property, { name, type: Number, primary, generated, nullable }]
    }),
  )
  return Object.fromEntries(entries)
}

function relationsOf(entity: Entity, named: ReadonlyMap<string, Entity>): PlainOptions {
  const toKnown = ({ target }: { readonly target: string | undefined }): boolean => named.has(target ?? '')
  const entries = withKin(entity).flatMap(({ relations, joinTables }) => [
    ...relations.filter(toKnown).map(({ property, target, oneToOne, join }) => {
      const type = oneToOne ? 'one-to-one' : 'many-to-one'
      return [property, { type, target, joinColumn: joinColumnsIn(join) ?? true }]
    }),
    ...joinTables.filter(toKnown).map(({ property, target, options }) => {
      const side = (name: string): PlainOptions[] | undefined =>
        joinColumnsIn(optionOf(options, name) ?? optionOf(options, `${name}s`))
      const joinTable = { joinColumns: side('joinColumn'), inverseJoinColumns: side('inverseJoinColumn') }
      return [property, { type: 'many-to-many', target, joinTable }]
    }),
  ])
  return Object.fromEntries(entries)
}

function joinColumnsIn(join: Node | undefined): PlainOptions[] | undefined {
  const parts = elementsOf(join).filter((part) => as(part, 'ObjectExpression'))
  if (parts.length === 0) return undefined
  return parts.map((part) => ({
    name: stringOf(optionOf(part, 'name')),
    referencedColumnName: stringOf(optionOf(part, 'referencedColumnName')),
  }))
}

/** The properties of each index and unique key that is declared with a list of them. */
function indexesOf(entity: Entity): string[][] {
  const lists = withKin(entity).flatMap(({ file, class: node, options }): (Node | undefined)[] => {
    if (node) return decoratorsOf(file, node, /^(Index|Unique)$/).flatMap((call) => call.arguments)
    const entries = ['indices', 'uniques'].flatMap((name) => elementsOf(optionOf(options, name)))
    return entries.map((entry) => optionOf(entry, 'columns'))
  })
  return lists
    .filter((list) => as(list, 'ArrayExpression'))
    .map((list) => elementsOf(list).flatMap((element) => stringOf(element) ?? []))
}
