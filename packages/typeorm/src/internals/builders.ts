import {
  DeleteQueryBuilder,
  type EntityMetadata,
  InsertQueryBuilder,
  type InsertResult,
  type ObjectLiteral,
  type QueryBuilder,
  type QueryRunner,
  UpdateQueryBuilder,
} from 'typeorm'
import { SoftDeleteQueryBuilder } from 'typeorm/query-builder/SoftDeleteQueryBuilder.js'
import type { Model } from '../host/model.js'
import { type Wiring, wiringOf } from '../wiring.js'
import { executeChange, noteRows, renderChange } from '../writes/change.js'
import { assertKeysGiven, executeInsert } from '../writes/insert.js'
import { renderUpsert } from '../writes/upsert.js'
import { around } from './around.js'

export type Builder = QueryBuilder<ObjectLiteral>

/** One statement on a managed entity, about to run on `runner`. */
export interface Write extends Wiring {
  readonly builder: Builder
  readonly model: Model
  readonly runner: QueryRunner
}

/** Every write of TypeORM but raw SQL goes through one of these builders, with listeners or without. */
export function hookBuilders(): void {
  around(
    InsertQueryBuilder.prototype,
    'execute',
    async (self: Builder, proceed: () => Promise<InsertResult>) => {
      const metadata = metadataOf(self)
      if (metadata && !wiringOf(self.connection)) assertKeysGiven(metadata, self)
      return execute(self, proceed, executeInsert)
    },
  )
  hookRendering(InsertQueryBuilder.prototype, renderUpsert)
  for (const { prototype } of [UpdateQueryBuilder, SoftDeleteQueryBuilder, DeleteQueryBuilder]) {
    around(prototype, 'execute', (self: Builder, proceed: () => Promise<ObjectLiteral>) =>
      execute(self, proceed, executeChange),
    )
    hookRendering(prototype, renderChange)
  }
  around(
    DeleteQueryBuilder.prototype,
    'where',
    (self: Builder, proceed: (where: unknown, parameters?: unknown) => unknown, where, parameters) =>
      proceed(noteRows(self, where), parameters),
  )
}

function metadataOf({ expressionMap }: Builder): EntityMetadata | undefined {
  return expressionMap.mainAlias?.hasMetadata ? expressionMap.mainAlias.metadata : undefined
}

function modelOf(builder: Builder): Model | undefined {
  const metadata = metadataOf(builder)
  return metadata && wiringOf(builder.connection)?.host.managed(metadata)
}

function hookRendering(
  prototype: object,
  render: (builder: Builder, model: Model, proceed: () => string) => string,
): void {
  around(prototype, 'getQuery', (self: Builder, proceed: () => string) => {
    const model = modelOf(self)
    return model ? render(self, model, proceed) : proceed()
  })
}

function execute<Result>(
  builder: Builder,
  proceed: () => Promise<Result>,
  handle: (write: Write, proceed: () => Promise<Result>) => Promise<Result>,
): Promise<Result> {
  const wiring = wiringOf(builder.connection)
  if (!wiring) return proceed()
  const model = modelOf(builder)
  const given: QueryRunner | undefined = Reflect.get(builder, 'queryRunner')
  const { host } = wiring
  if (!model) return host.gate ? host.gate.scope(given, proceed) : proceed()
  return host.withRunner(given, (runner) =>
    host.translating(() =>
      handle({ ...wiring, builder, model, runner }, () => {
        // The statement shares its runner with what is sent before and after it.
        Reflect.set(builder, 'queryRunner', runner)
        return proceed().finally(() => Reflect.set(builder, 'queryRunner', given))
      }),
    ),
  )
}
