import { definitionOf } from '@keywright/core/internal'
import type { Column, Entity, Schema } from '../schema.ts'
import { type DatabaseKind, DIALECT_OF } from '../selection.ts'

export function datasource(kind: DatabaseKind, relationMode = 'foreignKeys'): string {
  const provider = DIALECT_OF[kind] === 'postgres' ? 'postgresql' : DIALECT_OF[kind]
  return `datasource db {\n  provider = "${provider}"\n  relationMode = "${relationMode}"\n}\n`
}

/** The name under which a strategy that no annotation can hold is passed in. */
export const strategyName = (entity: Entity, column: Column) => `${entity.name}.${column.property}`

/** Every strategy of a schema, under that name. */
export const strategiesOf = (schema: Schema) =>
  Object.fromEntries(
    Object.values(schema).flatMap((entity) =>
      entity.columns.flatMap((column) =>
        column.strategy ? [[strategyName(entity, column), column.strategy]] : [],
      ),
    ),
  )

export function prismaSchema(schema: Schema, kind: DatabaseKind): string {
  const model = (entity: Entity) => {
    const names = (columns: readonly Column[]) => `[${columns.map(({ property }) => property).join(', ')}]`
    const lines = entity.columns.map((column) => field(entity, column, kind))
    if (entity.parent) {
      const { parent, columns } = entity.parent
      const optional = columns.some((column) => column.nullable) ? '?' : ''
      const relation = `@relation(fields: ${names(columns)}, references: ${names(parent.primaryKey)})`
      lines.push(`parent ${parent.name}${optional} ${relation}`)
    }
    for (const { list, child } of entity.children) lines.push(`${list} ${child.name}[]`)
    if (entity.primaryKey.length > 1) lines.push(`@@id(${names(entity.primaryKey)})`)
    return `model ${entity.name} {\n${lines.join('\n')}\n@@map(${JSON.stringify(entity.table)})\n}\n`
  }
  return datasource(kind) + Object.values(schema).map(model).join('')
}

function asOf({ strategy, storage }: Column): string {
  const type = strategy && storage.kind === 'int64' ? definitionOf(strategy).valueType : 'bigint'
  return type === 'bigint' ? '' : `, { as: "${type}" }`
}

function field(entity: Entity, column: Column, kind: DatabaseKind): string {
  const { storage, property, required } = column
  const type = { uuid: 'String', text: 'String', int64: 'BigInt', int32: 'Int', timestamp: 'DateTime' }[
    storage.kind
  ]
  const native =
    DIALECT_OF[kind] === 'postgres' &&
    { uuid: '@db.Uuid', timestamp: '@db.Timestamptz(3)' }[storage.kind as string]
  const fallback = column.autoIncrement
    ? 'autoincrement()'
    : { key: 'dbgenerated()', version: '1' }[column.kind as string]
  const annotation = {
    key: `/// @key(${column.annotation ?? `use("${strategyName(entity, column)}"${asOf(column)})`})\n`,
    version: `/// @version${required ? '({ required: true })' : ''}\n`,
  }[column.kind as string]
  const attributes = [
    column.primary && entity.primaryKey.length === 1 && '@id',
    column.unique && '@unique',
    fallback && `@default(${fallback})`,
    `@map(${JSON.stringify(column.column)})`,
    native,
  ]
  return `${annotation ?? ''}${property} ${type}${column.nullable ? '?' : ''} ${attributes.filter(Boolean).join(' ')}`
}
