import type { Reference } from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'
import { constantOf, staticText } from '../../source/constants.js'
import { bindingsOf, originalName } from '../../source/imports.js'
import type { SourceFile } from '../../source/source-file.js'
import { sourcesMatching } from '../../source/sources.js'
import { as, type CallNode, type Node, type NodeOf } from '../../source/syntax.js'
import {
  callsTo,
  chainOf,
  elementsOf,
  nameOf,
  optionOf,
  ownerOf,
  propertiesOf,
  resultOf,
  stringOf,
} from '../../source/values.js'
import type { OrmContext } from '../orm.js'
import { type DrizzleConfig, readConfig } from './config.js'
import { ANY_FAMILY } from './dialects.js'

/** The modifiers that have the database count a column up. */
export const GENERATOR: RegExp = /^(autoincrement|generated(Always|ByDefault)AsIdentity)$/
const TABLE_FUNCTION = new RegExp(`^(table|${ANY_FAMILY}Table|withRLS)$`)

export interface DrizzleTable extends TableName {
  readonly file: SourceFile
  readonly variable: string
  readonly call: CallNode
  /** The object of columns. */
  readonly list: Node
  readonly columns: readonly DrizzleColumn[]
}

export interface DrizzleColumn {
  readonly property: string
  readonly name: string
  readonly node: NodeOf<'ObjectProperty'>
  /** The builder and then its modifiers. */
  readonly chain: readonly CallNode[]
}

/** The builder's name, if it is Drizzle's or Keywright's. The project's own may carry modifiers that are not seen. */
export function builderNameOf(file: SourceFile, { chain }: DrizzleColumn): string | undefined {
  const callee = chain[0]?.callee
  if (as(callee, 'MemberExpression')) return nameOf(callee)
  const binding = bindingsOf(file).find(({ local }) => local === nameOf(callee))
  return /^(drizzle-orm|@?keywright)\b/.test(binding?.module ?? '') ? binding?.imported : undefined
}

/** The first of a column's modifiers whose name matches, as `.notNull()` does in `text().notNull()`. */
export function modifierOf(column: DrizzleColumn | undefined, name: RegExp): CallNode | undefined {
  return column?.chain.slice(1).find(({ callee }) => name.test(nameOf(callee) ?? ''))
}

/** A project's schema. Its functions read the files as they then stand. */
export interface DrizzleSchema {
  readonly config: DrizzleConfig
  tables(): DrizzleTable[]
  relations(): DrizzleRelation[]
  /** By path, the files' text before the editor removed any column. Empty if it removed none. */
  readonly beforeDrops: Map<string, string>
}

export function readSchema(context: OrmContext): DrizzleSchema {
  const { project, draft } = context
  const config = readConfig(context)
  const relationFiles = sourcesMatching(project, draft, /\b(defineR|r)elations\(/)
  const creators = tableCreatorsIn(sourcesMatching(project, draft, /TableCreator\(/))
  const tables = (): DrizzleTable[] => config.files.flatMap((file) => tablesOf(file, creators))
  const relations = (): DrizzleRelation[] => relationFiles.flatMap((file) => relationsOf(file, tables()))
  return { config, tables, relations, beforeDrops: new Map() }
}

/** By name, the functions from `pgTableCreator` and its kin: each gives a table's name in the database. */
type TableCreators = ReadonlyMap<string | undefined, (name: string) => string>

/** Finds the creators that are written as (name) => `prefix_${name}`. */
function tableCreatorsIn(files: readonly SourceFile[]): TableCreators {
  const creators = new Map<string | undefined, (name: string) => string>()
  for (const file of files) {
    for (const { id, init } of file.findAll('VariableDeclarator')) {
      const call = as(init, 'CallExpression')
      if (!nameOf(call?.callee)?.endsWith('TableCreator')) continue
      const parameter = nameOf(as(call?.arguments[0], 'ArrowFunctionExpression')?.params[0])
      const result = resultOf(call?.arguments[0])
      const template = as(result, 'TemplateLiteral')
      const parts = (template?.expressions ?? [result]).map((part) =>
        nameOf(part) === parameter ? '\0' : staticText(file, part),
      )
      if (parts.includes(undefined)) continue
      const pattern = template?.quasis.map(({ value }, at) => value.cooked + (parts[at] ?? '')) ?? parts
      creators.set(nameOf(id), (name) => pattern.join('').split('\0').join(name))
    }
  }
  return creators
}

/** The tables that a file declares with `pgTable` and its kin, with `schema.table`, or with one of `creators`. */
function tablesOf(file: SourceFile, creators: TableCreators): DrizzleTable[] {
  const makesTable = ({ callee }: CallNode): boolean =>
    creators.has(nameOf(callee)) || TABLE_FUNCTION.test(originalName(file, callee))
  return file.findAll('VariableDeclarator').flatMap(({ id, init }) => {
    const call = chainOf(init).find(makesTable)
    const given = stringOf(constantOf(file, call?.arguments[0]))
    const name = given && (creators.get(nameOf(call?.callee))?.(given) ?? given)
    const list = as(resultOf(call?.arguments[1]) ?? call?.arguments[1], 'ObjectExpression')
    if (!call || name === undefined || !list) return []
    const owner = constantOf(file, ownerOf(call.callee))
    const columns = propertiesOf(list).map((node) => {
      const chain = chainOf(node.value)
      const property = nameOf(node.key) ?? ''
      return { property, name: stringOf(chain[0]?.arguments[0]) ?? property, node, chain }
    })
    const schema = stringOf(as(owner, 'CallExpression')?.arguments[0])
    return { file, call, list, columns, name, schema, variable: nameOf(id) ?? '' }
  })
}

export interface DrizzleRelation extends Reference {
  readonly file: SourceFile
  /** The two lists of columns. */
  readonly from: Node
  readonly to: Node
}

/** The table that owns the columns in a list such as `[users.id]`. */
function tableIn(list: Node | undefined, tables: readonly DrizzleTable[]): DrizzleTable | undefined {
  return tables.find(({ variable }) => variable === nameOf(ownerOf(elementsOf(list)[0])))
}

/** The names in the database of the columns in such a list. */
function columnsIn(list: Node | undefined, table: DrizzleTable): string[] {
  const properties = elementsOf(list).map((member) => nameOf(member) ?? '')
  return properties.map((each) => table.columns.find(({ property }) => property === each)?.name ?? each)
}

/** Each `.references()` and `foreignKey()`, which a database such as Vitess does not hold as a constraint. */
export function foreignKeysOf(tables: readonly DrizzleTable[]): Reference[] {
  return tables.flatMap((table) => {
    const inline = table.columns.map((column) => {
      const to = resultOf(modifierOf(column, /^references$/)?.arguments[0])
      return { columns: [column.name], to, target: tableIn(to, tables) }
    })
    const parameter = nameOf(as(table.call.arguments[2], 'ArrowFunctionExpression')?.params[0])
    const listed = callsTo(table.call, /^foreignKey$/).map(({ arguments: [options] }) => {
      const to = optionOf(options, 'foreignColumns')
      const target = nameOf(ownerOf(elementsOf(to)[0])) === parameter ? table : tableIn(to, tables)
      return { columns: columnsIn(optionOf(options, 'columns'), table), to, target }
    })
    return [...inline, ...listed].flatMap(({ columns, to, target }) =>
      target ? { table, columns, target, targetColumns: columnsIn(to, target) } : [],
    )
  })
}

/** Each `one(...)` of `relations` and `defineRelations` that names its columns. */
function relationsOf(file: SourceFile, tables: readonly DrizzleTable[]): DrizzleRelation[] {
  return file.findAll('CallExpression').flatMap(({ callee, arguments: given }) => {
    if (nameOf(callee) !== 'one' && nameOf(ownerOf(callee)) !== 'one') return []
    const from = optionOf(given.at(-1), 'fields') ?? optionOf(given.at(-1), 'from')
    const to = optionOf(given.at(-1), 'references') ?? optionOf(given.at(-1), 'to')
    const [table, target] = [tableIn(from, tables), tableIn(to, tables)]
    if (!from || !to || !table || !target) return []
    const columns = columnsIn(from, table)
    return { file, from, to, table, columns, target, targetColumns: columnsIn(to, target) }
  })
}
