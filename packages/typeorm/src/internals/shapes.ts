/** The objects of TypeORM that the hooks read, beyond what its public types say. `check.ts` checks them. */
import type { EntityMetadata, ObjectLiteral, QueryBuilder, QueryRunner, SaveOptions } from 'typeorm'
import type { Subject } from 'typeorm/persistence/Subject.js'

export type { Subject }

export type Builder = QueryBuilder<ObjectLiteral>

/** The part of TypeORM that writes the entities of one `save`, `remove`, `softRemove` or `recover`. */
export interface Executor {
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

export function metadataOf({ expressionMap }: Builder): EntityMetadata | undefined {
  return expressionMap.mainAlias?.hasMetadata ? expressionMap.mainAlias.metadata : undefined
}

/** The runner that the builder was given, if any. */
export function runnerOf(builder: Builder): QueryRunner | undefined {
  return Reflect.get(builder, 'queryRunner')
}
