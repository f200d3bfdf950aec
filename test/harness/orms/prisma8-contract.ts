import { definitionOf, parseStrategy } from '@keywright/core/internal'
import * as builder from '@prisma/orm-postgres/contract-builder'
import { defineContract, postgres15, postgresDriver } from '@prisma/orm-postgres/contract-builder'
import { bigIntStringColumn, keywrightExtension, keywrightGen } from 'keywright/prisma8'
import type { Column, Entity, Schema } from '../schema.ts'
import { strategyName } from './prisma-schema.ts'

const { autoincrement, field, model, rel, type }: any = builder
const gen: any = keywrightGen
const RENAMED: Record<string, string> = { ulid: 'kwUlid', nanoid: 'kwNanoid' }

/** Through Prisma's TypeScript builder, which needs no emit. Unless `wired`, it declares nothing of Keywright. */
export function contractOf(schema: Schema, wired: boolean): any {
  const models: Record<string, unknown> = {}
  for (const entity of Object.values(schema)) models[entity.name] = modelOf(entity, models, wired)
  return defineContract({
    requiredCapabilities: [...postgres15, ...postgresDriver],
    extensions: wired ? { keywright: keywrightExtension } : {},
    models,
  } as any)
}

function modelOf(entity: Entity, models: Record<string, unknown>, wired: boolean): unknown {
  const names = (columns: readonly Column[]) => columns.map(({ property }) => property)
  const relations: Record<string, unknown> = {}
  if (entity.parent) {
    const { parent, columns } = entity.parent
    relations.parent = rel.belongsTo(models[parent.name], {
      from: names(columns),
      to: names(parent.primaryKey),
    })
  }
  for (const { list, child, columns } of entity.children) {
    relations[list] = rel.hasMany(() => models[child.name], { by: names(columns) })
  }
  const fields = entity.columns.map((column) => [column.property, fieldOf(entity, column, wired)])
  return model(entity.name, { fields: Object.fromEntries(fields), relations })
    .attributes(({ fields, constraints }: any) => ({
      id: constraints.id(names(entity.primaryKey).map((name) => fields[name])),
    }))
    .sql({ table: entity.table })
}

function typeOf({ storage, strategy }: Column, wired: boolean): unknown {
  if (storage.kind !== 'int64')
    return type[{ uuid: 'Uuid', text: 'String', int32: 'Int', timestamp: 'DateTime' }[storage.kind]]()
  const as = strategy ? definitionOf(strategy).valueType : 'bigint'
  if (as !== 'string') return type.BigInt({ as })
  return wired ? bigIntStringColumn : type.BigInt()
}

function fieldOf(entity: Entity, column: Column, wired: boolean): unknown {
  let made = field.column(typeOf(column, wired)).column(column.column)
  if (column.nullable) made = made.optional()
  if (column.unique) made = made.unique()
  if (column.autoIncrement) made = made.default(autoincrement())
  if (column.kind === 'version') made = made.default(1)
  if (!wired) return made
  if (column.kind === 'version') return made.onUpdate(gen.version({ required: column.required }))
  if (column.kind !== 'key') return made
  if (!column.annotation) return made.onCreate(gen.use(strategyName(entity, column)))
  const { name, args } = parseStrategy(column.annotation)
  return made.onCreate(gen[RENAMED[name] ?? name](...args))
}
