import {
  DeleteQueryBuilder,
  InsertQueryBuilder,
  type InsertResult,
  type ObjectLiteral,
  UpdateQueryBuilder,
} from 'typeorm'
import { SoftDeleteQueryBuilder } from 'typeorm/query-builder/SoftDeleteQueryBuilder.js'
import type { Model } from '../host/model.js'
import { around } from '../internals/around.js'
import { type Builder, metadataOf, runnerOf } from '../internals/shapes.js'
import { wiringOf } from '../wiring.js'
import { executeChange, noteRows, renderChange } from '../writes/change.js'
import { assertKeysGiven, executeInsert } from '../writes/insert.js'
import { renderUpsert } from '../writes/upsert.js'

/** Every write of TypeORM but raw SQL goes through one of these builders, with listeners or without. */
export function hookBuilders(): void {
  around(InsertQueryBuilder.prototype, 'execute', insert)
  hookRendering(InsertQueryBuilder.prototype, renderUpsert)
  for (const { prototype } of [UpdateQueryBuilder, SoftDeleteQueryBuilder, DeleteQueryBuilder]) {
    around(prototype, 'execute', change)
    hookRendering(prototype, renderChange)
  }
  around(
    DeleteQueryBuilder.prototype,
    'where',
    (self: Builder, proceed: (where: unknown, parameters?: unknown) => unknown, where, parameters) =>
      proceed(noteRows(self, where), parameters),
  )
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

function change(builder: Builder, proceed: () => Promise<ObjectLiteral>): Promise<ObjectLiteral> {
  const host = wiringOf(builder.connection)?.host
  if (!host) return proceed()
  return host.scope(runnerOf(builder), modelOf(builder) ? () => executeChange(builder, proceed) : proceed)
}

function insert(builder: Builder, proceed: () => Promise<InsertResult>): Promise<InsertResult> {
  const wiring = wiringOf(builder.connection)
  if (!wiring) return insertUnwired(builder, proceed)
  const { host, engine, journal } = wiring
  const model = modelOf(builder)
  const given = runnerOf(builder)
  if (!model) return host.scope(given, proceed)
  return host.withRunner(given, (runner) =>
    executeInsert({ host, engine, journal, builder, model, runner }, async () => {
      // The statement shares its runner with what is sent before and after it.
      Reflect.set(builder, 'queryRunner', runner)
      try {
        return await proceed()
      } finally {
        Reflect.set(builder, 'queryRunner', given)
      }
    }),
  )
}

async function insertUnwired(builder: Builder, proceed: () => Promise<InsertResult>): Promise<InsertResult> {
  const metadata = metadataOf(builder)
  if (metadata) assertKeysGiven(metadata, builder)
  return proceed()
}
