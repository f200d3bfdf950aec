import type { Reference } from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'
import { attribute, type Block, blockValue, fieldsOf, listIn, stringIn } from './schema.js'

/** A model, under the name of its table. */
export interface Model extends TableName {
  readonly block: Block
}

export function modelsOf(blocks: readonly Block[]): Model[] {
  return blocks
    .filter(({ kind }) => kind === 'model')
    .map((block) => ({
      block,
      name: blockValue(block, '@@map') ?? block.name,
      schema: blockValue(block, '@@schema'),
    }))
}

export function relationsOf(models: readonly Model[]): Reference[] {
  const columnsOf = ({ block }: Model, names: readonly string[]): string[] =>
    names.map((name) => fieldsOf(block).find((field) => field.name === name)?.column ?? name)
  return models.flatMap((table) =>
    fieldsOf(table.block).flatMap(({ type, text }) => {
      const target = models.find(({ block }) => block.name === type)
      const fields = listIn(text, 'fields')
      if (!target || fields.length === 0) return []
      return {
        table,
        target,
        columns: columnsOf(table, fields),
        targetColumns: columnsOf(target, listIn(text, 'references')),
      }
    }),
  )
}

/** The tables behind implicit many-to-many relations, which have no constraints under `relationMode = "prisma"`. */
export function joinTablesOf(models: readonly Model[]): Reference[] {
  return models.flatMap((model) =>
    fieldsOf(model.block).flatMap(({ type, text }) => {
      const other = models.find(({ block }) => block.name === type)
      if (!other || !/^\S+\s+\w+\[\]/.test(text) || model.block.name > type) return []
      const name = stringIn(attribute(text, '@relation')) ?? `${model.block.name}To${type}`
      const table = { name: `_${name}`, schema: model.schema }
      return [
        { table, columns: ['A'], target: model, targetColumns: [] },
        { table, columns: ['B'], target: other, targetColumns: [] },
      ]
    }),
  )
}
