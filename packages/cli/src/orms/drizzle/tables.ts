import type { Reference } from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'
import { constantOf } from '../../source/config.js'
import type { SourceFile } from '../../source/source-file.js'
import {
  as,
  type Call,
  chainOf,
  elementsOf,
  findAll,
  type Node,
  nameOf,
  optionOf,
  type Property,
  propertiesOf,
  resultOf,
  stringOf,
} from '../../source/syntax.js'

export interface DrizzleTable extends TableName {
  readonly file: SourceFile
  readonly variable: string
  readonly call: Call
  /** The object of columns. */
  readonly list: Node
  readonly columns: readonly DrizzleColumn[]
}

export interface DrizzleColumn {
  readonly property: string
  readonly name: string
  readonly node: Property
  /** The builder and then its modifiers. */
  readonly chain: readonly Call[]
}

/** The tables that a file declares with `pgTable` and its kin, or with `schema.table`. */
export function tablesOf(file: SourceFile): DrizzleTable[] {
  const declared = findAll(file.program, 'VariableDeclaration').flatMap(({ declarations }) => declarations)
  return declared.flatMap(({ id, init }) => {
    const call = chainOf(init).find(({ callee }) =>
      /^(table|(pg|mysql|sqlite)Table|withRLS)$/.test(nameOf(callee) ?? ''),
    )
    const name = stringOf(constantOf(file, call?.arguments[0]))
    const list = as(resultOf(call?.arguments[1]) ?? call?.arguments[1], 'ObjectExpression')
    if (!call || name === undefined || !list) return []
    const owner = constantOf(file, as(call.callee, 'MemberExpression')?.object)
    const columns = propertiesOf(list).map((node) => {
      const chain = chainOf(node.value)
      const property = nameOf(node.key) ?? ''
      return { property, name: stringOf(chain[0]?.arguments[0]) ?? property, node, chain }
    })
    return {
      file,
      call,
      list,
      columns,
      name,
      schema: stringOf(as(owner, 'CallExpression')?.arguments[0]),
      variable: nameOf(id) ?? '',
    }
  })
}

export interface DrizzleRelation extends Reference {
  readonly file: SourceFile
  /** The two lists of columns. */
  readonly from: Node
  readonly to: Node
}

/** Each `one(...)` of `relations` and `defineRelations` that names its columns. */
export function relationsOf(file: SourceFile, tables: readonly DrizzleTable[]): DrizzleRelation[] {
  const sideOf = (list: Node): { table: DrizzleTable; columns: string[] } | undefined => {
    const members = elementsOf(list)
    const table = tables.find(
      ({ variable }) => variable === nameOf(as(members[0], 'MemberExpression')?.object),
    )
    return (
      table && {
        table,
        columns: members.map(
          (member) =>
            table.columns.find(({ property }) => property === nameOf(member))?.name ?? nameOf(member) ?? '',
        ),
      }
    )
  }
  return findAll(file.program, 'CallExpression').flatMap(({ callee, arguments: given }) => {
    if (nameOf(callee) !== 'one' && nameOf(as(callee, 'MemberExpression')?.object) !== 'one') return []
    const from = optionOf(given.at(-1), 'fields') ?? optionOf(given.at(-1), 'from')
    const to = optionOf(given.at(-1), 'references') ?? optionOf(given.at(-1), 'to')
    const [source, target] = [from && sideOf(from), to && sideOf(to)]
    return from && to && source && target
      ? { file, from, to, ...source, target: target.table, targetColumns: target.columns }
      : []
  })
}
