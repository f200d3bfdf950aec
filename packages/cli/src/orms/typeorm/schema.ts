import type { TableName } from '@keywright/sql/internal'
import { constantOf } from '../../source/constants.js'
import { originalName } from '../../source/imports.js'
import type { SourceFile } from '../../source/source-file.js'
import {
  as,
  booleanOf,
  type CallNode,
  elementsOf,
  type Node,
  type NodeOf,
  nameOf,
  optionOf,
  propertiesOf,
  resultOf,
  stringOf,
} from '../../source/syntax.js'

/** Marks a file with an entity. */
export const ENTITY: RegExp = /@Entity\(|new (\w+\.)?EntitySchema\b/

/** Marks a file with an entity, or with a class that one may extend. */
export const DECLARES: RegExp =
  /@(\w*Entity|\w*Column|Key|KeyRef|Version|\w+ToOne|ManyToMany)\(|EntitySchema\b|abstract class \w+.* extends/

/** A decorated class or an `EntitySchema`. `name` is its table's, as far as the source shows it. */
export interface Entity extends TableName {
  readonly file: SourceFile
  readonly entityName: string
  readonly class?: NodeOf<'ClassDeclaration'>
  /** The options of an `EntitySchema`. */
  readonly options?: Node | undefined
  readonly columns: readonly EntityColumn[]
  readonly relations: readonly EntityRelation[]
  /** The many-to-many relations that it owns, each with the options of its join table. */
  readonly joinTables: readonly (Pick<EntityRelation, 'property' | 'target'> & {
    options: Node | undefined
  })[]
  /** The name of the class that it extends. */
  readonly parent?: string | undefined
  readonly isChild?: boolean
  /** The other classes that declare columns of its table. */
  readonly kin?: readonly Entity[]
}

export interface EntityColumn {
  readonly property: string
  readonly name: string
  /** The class field, or the entry of `columns`. */
  readonly node: Node
  /** The decorator's call, or the entry's value. */
  readonly declaration: Node
  readonly options: Node | undefined
  /** The decorator or function that declares it, by its exported name. */
  readonly helper: string
  readonly primary: boolean
}

export interface EntityRelation {
  readonly property: string
  readonly node: Node
  readonly target: string | undefined
  readonly oneToOne: boolean
  /** The argument of `@JoinColumn`, or the value of `joinColumn`. */
  readonly join: Node | undefined
  readonly joinCall?: CallNode | undefined
  readonly columns: readonly string[]
}

export function decoratorsOf(
  file: SourceFile,
  node: { decorators?: readonly { expression: Node }[] | null },
  name: RegExp,
): CallNode[] {
  const calls = (node.decorators ?? []).flatMap(({ expression }) => as(expression, 'CallExpression') ?? [])
  return calls.filter((call) => name.test(originalName(file, call.callee)))
}

const objectIn = (call: CallNode | undefined): Node | undefined =>
  call?.arguments.findLast((argument) => as(argument, 'ObjectExpression'))

/** The entities of these files, each with the classes that it extends and the `@ChildEntity` classes in its table. */
export function entitiesWithKin(files: readonly SourceFile[]): Entity[] {
  const classes = files.flatMap(classesOf)
  const ancestorsOf = (entity: Entity, seen: readonly Entity[] = []): Entity[] => {
    const named = classes.filter(
      (other) => other.entityName === entity.parent && other.class !== entity.class,
    )
    const parent = named.length === 1 ? named[0] : named.find(({ file }) => file === entity.file)
    return parent && !seen.includes(parent) ? [parent, ...ancestorsOf(parent, [...seen, parent])] : []
  }
  const children = classes.filter(({ isChild }) => isChild)
  return files.flatMap(entitiesOf).map((entity) => ({
    ...entity,
    kin: [
      ...ancestorsOf(entity),
      ...children.filter((child) => ancestorsOf(child).some((other) => other.class === entity.class)),
    ],
  }))
}

export const withKin = (entity: Entity): Entity[] => [entity, ...(entity.kin ?? [])]

function entitiesOf(file: SourceFile): Entity[] {
  const schemas = file.findAll('NewExpression').filter((node) => nameOf(node.callee) === 'EntitySchema')
  return [
    ...classesOf(file).filter(
      (entity) => decoratorsOf(file, entity.class as NodeOf<'ClassDeclaration'>, /^Entity$/).length > 0,
    ),
    ...schemas.map((node) => fromSchema(file, node.arguments[0])),
  ]
}

/** Every class of a file, as an entity may inherit its columns from any. */
export function classesOf(file: SourceFile): Entity[] {
  return file.findAll('ClassDeclaration').map((node) => decorated(file, node))
}

function decorated(file: SourceFile, node: NodeOf<'ClassDeclaration'>): Entity {
  const [entity] = decoratorsOf(file, node, /^Entity$/)
  const entityName = nameOf(node.id) ?? ''
  const fields = node.body.body.flatMap((member) => as(member, 'ClassProperty') ?? [])
  return {
    file,
    entityName,
    class: node,
    parent: node.superClass ? originalName(file, node.superClass) : undefined,
    isChild: decoratorsOf(file, node, /^ChildEntity$/).length > 0,
    name:
      stringOf(constantOf(file, entity?.arguments[0])) ??
      stringOf(optionOf(objectIn(entity), 'name')) ??
      entityName,
    schema: stringOf(optionOf(objectIn(entity), 'schema')),
    columns: fields.flatMap((field) => {
      const [call] = decoratorsOf(file, field, /^((?!Join).*Column|Key|KeyRef|Version)$/)
      return call ? column(file, nameOf(field.key), field, call, objectIn(call)) : []
    }),
    relations: fields.flatMap((field) => {
      const [call] = decoratorsOf(file, field, /^(ManyToOne|OneToOne|TreeParent)$/)
      const [joinCall] = decoratorsOf(file, field, /^JoinColumn$/)
      const oneToOne = nameOf(call?.callee) === 'OneToOne'
      if (!call || (oneToOne && !joinCall)) return []
      return {
        ...relation(nameOf(field.key), field, joinCall?.arguments[0]),
        target: nameOf(call.callee) === 'TreeParent' ? entityName : targetIn(call.arguments[0]),
        oneToOne,
        joinCall,
      }
    }),
    joinTables: fields.flatMap((field) => {
      const [call] = decoratorsOf(file, field, /^ManyToMany$/)
      const [join] = decoratorsOf(file, field, /^JoinTable$/)
      return call && join
        ? { property: nameOf(field.key) ?? '', target: targetIn(call.arguments[0]), options: objectIn(join) }
        : []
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
        file,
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
        ...relation(nameOf(entry.key), entry, join),
        target: targetIn(optionOf(entry.value, 'target')),
        oneToOne: type === 'one-to-one',
      }
    }),
    joinTables: propertiesOf(optionOf(options, 'relations')).flatMap(({ key, value }) => {
      const join = optionOf(value, 'joinTable')
      return join
        ? { property: nameOf(key) ?? '', target: targetIn(optionOf(value, 'target')), options: join }
        : []
    }),
  }
}

const targetIn = (node: Node | undefined): string | undefined => nameOf(resultOf(node) ?? node)

function column(
  file: SourceFile,
  property: string | undefined = '',
  node: Node,
  declaration: Node,
  options: Node | undefined,
): EntityColumn {
  const callee = as(declaration, 'CallExpression')?.callee
  const helper = callee ? originalName(file, callee) : ''
  return {
    ...{ property, node, declaration, options, helper },
    name: stringOf(constantOf(file, optionOf(options, 'name'))) ?? property,
    primary: booleanOf(optionOf(options, 'primary')) ?? /^(Primary.*|Key|keyColumn)$/.test(helper),
  }
}

function relation(
  property: string | undefined = '',
  node: Node,
  join: Node | undefined,
): Omit<EntityRelation, 'oneToOne' | 'target'> {
  const columns = (join ? elementsOf(join) : [undefined]).map(
    (part) =>
      stringOf(optionOf(part, 'name')) ??
      `${property}_${stringOf(optionOf(part, 'referencedColumnName')) ?? 'id'}`,
  )
  return { property, node, join, columns }
}
