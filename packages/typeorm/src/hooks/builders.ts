import { listOf } from '@keywright/sql/internal'
import {
  DeleteQueryBuilder,
  InsertQueryBuilder,
  type InsertResult,
  type ObjectLiteral,
  QueryBuilder,
  RelationQueryBuilder,
  UpdateQueryBuilder,
} from 'typeorm'
import { SoftDeleteQueryBuilder } from 'typeorm/query-builder/SoftDeleteQueryBuilder.js'
import type { TypeOrmModel } from '../host/model.js'
import { around } from '../internals/around.js'
import { type EntityQueryBuilder, metadataOf, runnerOf } from '../internals/shapes.js'
import { respellEntities } from '../spelling/entities.js'
import { type DataSourceWiring, wiringOf, writeOf } from '../wiring.js'
import { checkOf } from '../writes/carried.js'
import { executeChange, noteRows, renderChange } from '../writes/change.js'
import { assertKeysGiven, executeInsert } from '../writes/insert.js'
import { changeRelation, involvesVersions, type RelationStep, runningRelations } from '../writes/relations.js'
import { notExecuted, renderUpsert } from '../writes/upsert.js'

/** Every write of TypeORM but raw SQL goes through one of these builders, with listeners or without. */
export function hookBuilders(): void {
  around(InsertQueryBuilder.prototype, 'execute', insert)
  hookRendering(InsertQueryBuilder.prototype, renderUpsert)
  for (const { prototype } of [UpdateQueryBuilder, SoftDeleteQueryBuilder, DeleteQueryBuilder]) {
    around(prototype, 'execute', change)
    hookRendering(prototype, renderChange)
  }
  for (const { prototype } of [UpdateQueryBuilder, DeleteQueryBuilder]) {
    around(
      prototype,
      'where',
      (
        self: EntityQueryBuilder,
        proceed: (where: unknown, parameters?: unknown) => unknown,
        where,
        parameters,
      ) => proceed(noteRows(self, where), parameters),
    )
  }
  for (const method of ['set', 'add', 'remove'] as const) hookRelation(method, (value) => [[method, value]])
  hookRelation('addAndRemove', (added, removed) => [
    ['remove', removed],
    ['add', added],
  ])
  around(
    QueryBuilder.prototype,
    'addCommonTableExpression',
    (_, proceed: (...args: unknown[]) => unknown, ...args) => {
      // The condition would be sent, but nobody would learn of a miss.
      const model =
        args[0] instanceof QueryBuilder && args[0].expressionMap.queryType !== 'select' && modelOf(args[0])
      if (model && checkOf(args[0] as EntityQueryBuilder, model)) throw notExecuted(model)
      return proceed(...args)
    },
  )
}

function hookRelation(name: string, stepsOf: (...values: unknown[]) => RelationStep[]): void {
  around(
    RelationQueryBuilder.prototype,
    name,
    async (builder: EntityQueryBuilder, proceed: (...values: unknown[]) => Promise<void>, ...values) => {
      const wiring = wiringOf(builder.connection)
      const steps = stepsOf(...values)
      if (!wiring || runningRelations.has(builder) || !involvesVersions(builder, steps))
        return proceed(...values)
      const model = wiring.host.entity(metadataOf(builder)?.target)
      return wiring.host.withRunner(runnerOf(builder), (runner) =>
        changeRelation(writeOf(wiring, builder, model, runner), steps),
      )
    },
  )
}

function modelOf(builder: EntityQueryBuilder): TypeOrmModel | undefined {
  const metadata = metadataOf(builder)
  return metadata && wiringOf(builder.connection)?.host.managed(metadata)
}

function hookRendering(
  prototype: object,
  render: (builder: EntityQueryBuilder, model: TypeOrmModel, proceed: () => string) => string,
): void {
  around(prototype, 'getQuery', (self: EntityQueryBuilder, proceed: () => string) => {
    const model = modelOf(self)
    return model ? render(self, model, proceed) : proceed()
  })
}

function change(builder: EntityQueryBuilder, proceed: () => Promise<ObjectLiteral>): Promise<ObjectLiteral> {
  const wiring = wiringOf(builder.connection)
  if (!wiring) return proceed()
  const model = modelOf(builder)
  return wiring.host.scope(
    runnerOf(builder),
    model ? () => executeChange(wiring, builder, model, proceed) : proceed,
  )
}

function insert(builder: EntityQueryBuilder, proceed: () => Promise<InsertResult>): Promise<InsertResult> {
  const wiring = wiringOf(builder.connection)
  if (!wiring) return insertUnwired(builder, proceed)
  const { host } = wiring
  const model = modelOf(builder)
  const given = runnerOf(builder)
  if (!model) return host.scope(given, () => insertUnmanaged(wiring, builder, proceed))
  return host.withRunner(given, (runner) =>
    executeInsert(writeOf(wiring, builder, model, runner), async () => {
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

/** An entity without a key strategy or a version may still refer to keys, as a join table does. */
function insertUnmanaged(
  wiring: DataSourceWiring,
  builder: EntityQueryBuilder,
  proceed: () => Promise<InsertResult>,
): Promise<InsertResult> {
  const metadata = metadataOf(builder)
  if (!metadata?.columns.some((column) => wiring.spellers.has(column))) return proceed()
  const respell = async (): Promise<boolean> =>
    respellEntities(wiring, runnerOf(builder), [[metadata, listOf(builder.expressionMap.valuesSet)]])
  return respell().then(() => proceed())
}

async function insertUnwired(
  builder: EntityQueryBuilder,
  proceed: () => Promise<InsertResult>,
): Promise<InsertResult> {
  const metadata = metadataOf(builder)
  if (metadata) assertKeysGiven(metadata, builder)
  return proceed()
}
