import type { Reference } from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'
import { constantOf } from '../../source/config.js'
import { originalName } from '../../source/imports.js'
import type { SourceFile } from '../../source/source-file.js'
import {
  as,
  type Call,
  type Class,
  elementsOf,
  findAll,
  type Node,
  nameOf,
  optionOf,
  propertiesOf,
  resultOf,
  stringOf,
} from '../../source/syntax.js'

/** A decorated class or an `EntitySchema`. `name` is its table's, as far as the source shows it. */
export interface Entity extends TableName {
  readonly file: SourceFile
  readonly entityName: string
  readonly class?: Class
  /** The options of an `EntitySchema`. */
  readonly options?: Node | undefined
  readonly columns: readonly EntityColumn[]
  readonly relations: readonly EntityRelation[]
}

export interface EntityColumn {
  readonly property: string
  readonly name: string
  /** The class field, or the entry of `columns`. */
  readonly node: Node
  /** The decorator's call, or the entry's value. */
  readonly declaration: Node
  readonly options: Node | undefined
}

export interface EntityRelation {
  readonly node: Node
  readonly target: string | undefined
  readonly oneToOne: boolean
  /** The argument of `@JoinColumn`, or the value of `joinColumn`. */
  readonly join: Node | undefined
  readonly joinCall?: Call | undefined
  readonly columns: readonly string[]
  readonly targetProperties: readonly string[]
}

export function decoratorsOf(
  file: SourceFile,
  node: { decorators?: readonly { expression: Node }[] | null },
  name: RegExp,
): Call[] {
  const calls = (node.decorators ?? []).flatMap(({ expression }) => as(expression, 'CallExpression') ?? [])
  return calls.filter((call) => name.test(originalName(file, call.callee)))
}

const objectIn = (call: Call | undefined): Node | undefined =>
  call?.arguments.findLast((argument) => as(argument, 'ObjectExpression'))

export function entitiesOf(file: SourceFile): Entity[] {
  const schemas = findAll(file.program, 'NewExpression').filter(
    (node) => nameOf(node.callee) === 'EntitySchema',
  )
  return [
    ...findAll(file.program, 'ClassDeclaration').flatMap((node) => decorated(file, node) ?? []),
    ...schemas.map((node) => fromSchema(file, node.arguments[0])),
  ]
}

function decorated(file: SourceFile, node: Class): Entity | undefined {
  const [entity] = decoratorsOf(file, node, /^Entity$/)
  if (!entity) return undefined
  const entityName = nameOf(node.id) ?? ''
  const fields = node.body.body.flatMap((member) => as(member, 'ClassProperty') ?? [])
  return {
    file,
    entityName,
    class: node,
    name:
      stringOf(constantOf(file, entity.arguments[0])) ??
      stringOf(optionOf(objectIn(entity), 'name')) ??
      entityName,
    schema: stringOf(optionOf(objectIn(entity), 'schema')),
    columns: fields.flatMap((field) => {
      const [call] = decoratorsOf(file, field, /^((?!Join).*Column|Key|KeyRef|Version)$/)
      return call ? column(nameOf(field.key), field, call, objectIn(call)) : []
    }),
    relations: fields.flatMap((field) => {
      const [call] = decoratorsOf(file, field, /^(Many|One)ToOne$/)
      const [joinCall] = decoratorsOf(file, field, /^JoinColumn$/)
      const oneToOne = nameOf(call?.callee) === 'OneToOne'
      if (!call || (oneToOne && !joinCall)) return []
      return {
        ...relation(nameOf(field.key), field, call.arguments[0], joinCall?.arguments[0]),
        oneToOne,
        joinCall,
      }
    }),
  }
}

function fromSchema(file: SourceFile, options: Node | undefined): Entity {
  const entityName = nameOf(optionOf(options, 'name')) ?? ''
  return {
    file,
    entityName,
    options,
    name: stringOf(optionOf(options, 'tableName')) ?? entityName,
    schema: stringOf(optionOf(options, 'schema')),
    columns: propertiesOf(optionOf(options, 'columns')).map((entry) =>
      column(
        nameOf(entry.key),
        entry,
        entry.value,
        as(entry.value, 'ObjectExpression') ?? objectIn(as(entry.value, 'CallExpression')),
      ),
    ),
    relations: propertiesOf(optionOf(options, 'relations')).flatMap((entry) => {
      const type = stringOf(optionOf(entry.value, 'type'))
      const join = optionOf(entry.value, 'joinColumn')
      if (type !== 'many-to-one' && !(type === 'one-to-one' && join)) return []
      return {
        ...relation(nameOf(entry.key), entry, optionOf(entry.value, 'target'), join),
        oneToOne: type === 'one-to-one',
      }
    }),
  }
}

function column(property = '', node: Node, declaration: Node, options: Node | undefined): EntityColumn {
  return { property, name: stringOf(optionOf(options, 'name')) ?? property, node, declaration, options }
}

function relation(
  property = '',
  node: Node,
  target: Node | undefined,
  join: Node | undefined,
): Omit<EntityRelation, 'oneToOne'> {
  const parts = join ? elementsOf(join) : [undefined]
  const referenced = (part: Node | undefined): string | undefined =>
    stringOf(optionOf(part, 'referencedColumnName'))
  return {
    node,
    join,
    target: nameOf(resultOf(target) ?? target),
    columns: parts.map(
      (part) => stringOf(optionOf(part, 'name')) ?? `${property}_${referenced(part) ?? 'id'}`,
    ),
    targetProperties: parts.flatMap((part) => referenced(part) ?? []),
  }
}

export function referencesOf(entities: readonly Entity[]): Reference[] {
  return entities.flatMap((table) =>
    table.relations.flatMap(({ target: name, columns, targetProperties }) => {
      const target = entities.find((entity) => entity.entityName === name || entity.name === name)
      if (!target) return []
      const targetColumns = targetProperties.map(
        (property) => target.columns.find((entry) => entry.property === property)?.name ?? property,
      )
      return { table, columns, target, targetColumns }
    }),
  )
}
