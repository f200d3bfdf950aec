/** The objects of TypeORM that the hooks read, beyond what its public types say. `check.ts` checks them. */
import type { EntityMetadata, ObjectLiteral, QueryBuilder, QueryRunner, SaveOptions } from 'typeorm'
import type { Subject } from 'typeorm/persistence/Subject.js'
import { unknownTypeOrm } from './around.js'

export type { Subject }

export type Relation = EntityMetadata['relations'][number]

export type EntityQueryBuilder = QueryBuilder<ObjectLiteral>

/** The part of TypeORM that writes the entities of one `save`, `remove`, `softRemove` or `recover`. */
export interface TypeOrmExecutor {
  readonly queryRunner: QueryRunner
  readonly options: SaveOptions | undefined
  readonly allSubjects: readonly Subject[]
  insertSubjects: Subject[]
  updateSubjects: Subject[]
  removeSubjects: Subject[]
  softRemoveSubjects: Subject[]
  recoverSubjects: Subject[]
  executeUpdateOperations(): Promise<void>
}

export function metadataOf({ expressionMap }: EntityQueryBuilder): EntityMetadata | undefined {
  return expressionMap.mainAlias?.hasMetadata ? expressionMap.mainAlias.metadata : undefined
}

/** The runner that the builder was given, if any. */
export function runnerOf(builder: EntityQueryBuilder): QueryRunner | undefined {
  return Reflect.get(builder, 'queryRunner')
}

/** The builder's own filter as SQL, which still names properties and parameters. */
export function filterOf(builder: EntityQueryBuilder): string {
  return Reflect.get(builder, 'createWhereClausesExpression').call(builder, builder.expressionMap.wheres)
}

/** How many rows a checked statement matched. Throws `UNSUPPORTED` if TypeORM does not say. */
export function countOf({ affected }: { readonly affected?: number | null | undefined }): number {
  if (typeof affected === 'number') return affected
  throw unknownTypeOrm('it gave no count of rows for a checked write, which may or may not have been applied')
}
