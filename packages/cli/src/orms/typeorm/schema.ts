import type { TableName } from '@keywright/sql/internal'
import { constantOf } from '../../source/constants.js'
import { originalName } from '../../source/imports.js'
import type { SourceFile } from '../../source/source-file.js'
import { as, type CallNode, type Node, type NodeOf } from '../../source/syntax.js'
import {
  booleanOf,
  elementsOf,
  nameOf,
  optionOf,
  optionsIn,
  propertiesOf,
  resultOf,
  stringOf,
} from '../../source/values.js'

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

type DecoratorCall = CallNode & { readonly decorator: Node }

/** The decorators of a class or a field whose name matches, each as its call. `decorator` has the `@` too. */
export function decoratorsOf(file: SourceFile, node: Node | undefined, name: RegExp): DecoratorCall[] {
  const owner = as(node, 'ClassDeclaration') ?? as(node, 'ClassProperty')
  return (owner?.decorators ?? []).flatMap((decorator) => {
    const call = as(decorator.expression, 'CallExpression')
    return call && name.test(originalName(file, call.callee)) ? { ...call, decorator } : []
  })
}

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

/** An entity and its kin, less the inherited columns that one of Keywright's decorators replaces. */
export function withKin(entity: Entity): Entity[] {
  const replaced = new Set<string>()
  return [entity, ...(entity.kin ?? [])].map((holder) => {
    const columns = holder.columns.filter(({ property }) => !replaced.has(property))
    for (const { helper, property } of columns)
      if (/^(Key|KeyRef|Version)$/.test(helper)) replaced.add(property)
    return columns.length === holder.columns.length ? holder : { ...holder, columns }
  })
}

function entitiesOf(file: SourceFile): Entity[] {
  const schemas = file.findAll('NewExpression').filter((node) => nameOf(node.callee) === 'EntitySchema')
  return [
    ...classesOf(file).filter((entity) => decoratorsOf(file, entity.class, /^Entity$/).length > 0),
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
      stringOf(optionOf(optionsIn(entity), 'name')) ??
      entityName,
    schema: stringOf(optionOf(optionsIn(entity), 'schema')),
    columns: fields.flatMap((field) => {
      const [call] = decoratorsOf(file, field, /^((?!Join).*Column|Key|KeyRef|Version)$/)
      return call ? column(file, field, call) : []
    }),
    relations: fields.flatMap((field) => {
      const [call] = decoratorsOf(file, field, /^(ManyToOne|OneToOne|TreeParent)$/)
      const [joinCall] = decoratorsOf(file, field, /^JoinColumn$/)
      const oneToOne = nameOf(call?.callee) === 'OneToOne'
      if (!call || (oneToOne && !joinCall)) return []
      const target = nameOf(call.callee) === 'TreeParent' ? entityName : targetIn(call.arguments[0])
      return { ...relation(field, joinCall?.arguments[0]), target, oneToOne, joinCall }
    }),
    joinTables: fields.flatMap((field) => {
      const [call] = decoratorsOf(file, field, /^ManyToMany$/)
      const [join] = decoratorsOf(file, field, /^JoinTable$/)
      return call && join
        ? { property: nameOf(field.key) ?? '', target: targetIn(call.arguments[0]), options: optionsIn(join) }
        : []
    }),
  }
}

function fromSchema(file: SourceFile, options: Node | undefined): Entity {
  const entityName = nameOf(optionOf(options, 'name')) ?? ''
  const entries = propertiesOf(optionOf(options, 'relations'))
  return {
    file,
    entityName,
    options,
    name: stringOf(optionOf(options, 'tableName')) ?? entityName,
    schema: stringOf(optionOf(options, 'schema')),
    columns: propertiesOf(optionOf(options, 'columns')).map((entry) => column(file, entry, entry.value)),
    relations: entries.flatMap((entry) => {
      const type = stringOf(optionOf(entry.value, 'type'))
      const join = optionOf(entry.value, 'joinColumn')
      const oneToOne = type === 'one-to-one'
      if (type !== 'many-to-one' && !(oneToOne && join)) return []
      return { ...relation(entry, join), target: targetIn(optionOf(entry.value, 'target')), oneToOne }
    }),
    joinTables: entries.flatMap(({ key, value }) => {
      const join = optionOf(value, 'joinTable')
      if (!join) return []
      return { property: nameOf(key) ?? '', target: targetIn(optionOf(value, 'target')), options: join }
    }),
  }
}

export const targetIn = (node: Node | undefined): string | undefined => nameOf(resultOf(node) ?? node)

type MemberNode = NodeOf<'ClassProperty' | 'ObjectProperty'>

function column(file: SourceFile, node: MemberNode, declaration: Node): EntityColumn {
  const property = nameOf(node.key) ?? ''
  const options = optionsIn(declaration)
  const callee = as(declaration, 'CallExpression')?.callee
  const helper = callee ? originalName(file, callee) : ''
  return {
    ...{ property, node, declaration, options, helper },
    name: stringOf(constantOf(file, optionOf(options, 'name'))) ?? property,
    primary: booleanOf(optionOf(options, 'primary')) ?? /^(Primary.*|Key|keyColumn)$/.test(helper),
  }
}

function relation(node: MemberNode, join: Node | undefined): Omit<EntityRelation, 'oneToOne' | 'target'> {
  const property = nameOf(node.key) ?? ''
  const columns = (join ? elementsOf(join) : [undefined]).map((part) => {
    const referenced = stringOf(optionOf(part, 'referencedColumnName')) ?? 'id'
    return stringOf(optionOf(part, 'name')) ?? `${property}_${referenced}`
  })
  return { property, node, join, columns }
}
