import { type EntityMetadata, type ObjectLiteral, type QueryRunner, SelectQueryBuilder } from 'typeorm'
import { RelationLoader } from 'typeorm/query-builder/RelationLoader.js'
import { PlainObjectToNewEntityTransformer } from 'typeorm/query-builder/transformer/PlainObjectToNewEntityTransformer.js'
import { around } from '../internals/around.js'
import { type EntityQueryBuilder, metadataOf, type Relation } from '../internals/shapes.js'
import { wiringOf } from '../wiring.js'
import { rememberCopy, rememberLazyList, rememberRead } from '../writes/read-lists.js'

type ReadEntities = (runner: QueryRunner) => Promise<{ entities: ObjectLiteral[] }>

/** Follows the three ways in which TypeORM puts a list on an entity: a query, a lazy read and a copy. */
export function hookLists(): void {
  around(SelectQueryBuilder.prototype, 'executeEntitiesAndRawResults', read)
  around(RelationLoader.prototype, 'load', readLazily)
  around(PlainObjectToNewEntityTransformer.prototype, 'groupAndTransform', copy)
}

function read(
  builder: EntityQueryBuilder,
  proceed: ReadEntities,
  runner: QueryRunner,
): ReturnType<ReadEntities> {
  const { joinAttributes, relationLoadStrategy } = builder.expressionMap
  const metadata = metadataOf(builder)
  const loadsRelations = joinAttributes.length > 0 || relationLoadStrategy === 'query'
  if (!loadsRelations || !metadata || !wiringOf(builder.connection)) return proceed(runner)
  return proceed(runner).then((result) => {
    rememberRead(metadata, result.entities)
    return result
  })
}

function readLazily(
  _: unknown,
  proceed: (relation: Relation, owner: ObjectLiteral, ...rest: unknown[]) => Promise<ObjectLiteral[]>,
  relation: Relation,
  owner: ObjectLiteral,
  ...rest: unknown[]
): Promise<ObjectLiteral[]> {
  const loading = proceed(relation, owner, ...rest)
  // A query that loads its relations one by one passes all its entities.
  if (!relation.isLazy || Array.isArray(owner) || !wiringOf(relation.entityMetadata.connection))
    return loading
  return loading.then((rows) => {
    rememberLazyList(relation, owner, rows)
    return rows
  })
}

function copy(
  _: unknown,
  proceed: (into: ObjectLiteral, given: ObjectLiteral, metadata: EntityMetadata, ...rest: unknown[]) => void,
  into: ObjectLiteral,
  given: ObjectLiteral,
  metadata: EntityMetadata,
  ...rest: unknown[]
): void {
  proceed(into, given, metadata, ...rest)
  if (wiringOf(metadata.connection)) rememberCopy(metadata, into, given)
}
