import { dirname, join } from 'node:path'
import type { Reference } from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'
import { refusal } from '../../terminal/refusal.js'
import { findTable } from '../names.js'
import { CannotEdit, type ModelNames, type OrmContext } from '../orm.js'
import { locateSchema } from './config.js'
import type { Datasource } from './editor/types.js'
import {
  attribute,
  blocksOf,
  blockValue,
  fieldsOf,
  listIn,
  type PrismaBlock,
  stringIn,
} from './schema/blocks.js'

/** A model, under the name of its table. */
export interface PrismaModel extends ModelNames {
  readonly block: PrismaBlock
}

/** A project's schema. Its functions read the files as they then stand. */
export interface PrismaSchema {
  readonly files: readonly string[]
  /** The folder of migrations. */
  readonly folder: string
  readonly datasource: PrismaBlock
  readonly source: Datasource
  models(): PrismaModel[]
  /** Throws `CannotEdit` if there is none. */
  modelOf(table: TableName): PrismaBlock
  isJoinTable(table: TableName): boolean
}

export function readSchema(context: OrmContext): PrismaSchema {
  const { draft, catalog } = context
  const { files, migrations } = locateSchema(context)
  const blocks = (): PrismaBlock[] => files.flatMap((path) => blocksOf(draft, path))
  const datasource = blocks().find(({ kind }) => kind === 'datasource')
  const provider = blockValue(datasource, 'provider')
  if (!datasource || provider === undefined)
    throw refusal(
      'The Prisma schema has no datasource. Add one, or set "schema" in prisma.config.ts to its folder.',
    )
  if (!provider.startsWith(catalog.dialect))
    throw refusal(
      `The Prisma schema is for ${provider}, and the database is ${catalog.dialect}. Check the URL.`,
    )
  const models = (): PrismaModel[] => modelsOf(blocks())
  return {
    files,
    folder: context.out ?? migrations ?? join(dirname(datasource.path), 'migrations'),
    datasource,
    source: { name: datasource.name, dialect: catalog.dialect },
    models,
    modelOf(table): PrismaBlock {
      const model = findTable(catalog, models(), table)
      if (!model) throw new CannotEdit('the Prisma schema has no model for the table')
      return model.block
    },
    isJoinTable: (table) => table.name.startsWith('_') && !findTable(catalog, models(), table),
  }
}

export function modelsOf(blocks: readonly PrismaBlock[]): PrismaModel[] {
  return blocks
    .filter(({ kind }) => kind === 'model')
    .map((block) => ({
      block,
      model: block.name,
      fields: fieldsOf(block),
      name: blockValue(block, '@@map') ?? block.name,
      schema: blockValue(block, '@@schema'),
    }))
}

export function relationsOf(models: readonly PrismaModel[]): Reference[] {
  const columnsOf = ({ fields }: PrismaModel, names: readonly string[]): string[] =>
    names.map((name) => fields.find(({ property }) => property === name)?.name ?? name)
  return models.flatMap((table) =>
    fieldsOf(table.block).flatMap(({ type, text }) => {
      const target = models.find(({ block }) => block.name === type)
      const fields = listIn(text, 'fields')
      if (!target || fields.length === 0) return []
      const targetColumns = columnsOf(target, listIn(text, 'references'))
      return { table, target, columns: columnsOf(table, fields), targetColumns }
    }),
  )
}

/** The tables behind implicit many-to-many relations, which have no constraints under `relationMode = "prisma"`. */
export function joinTablesOf(models: readonly PrismaModel[]): Reference[] {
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
