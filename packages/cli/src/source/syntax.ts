import type { parse } from '@babel/parser'

type Statements = ReturnType<typeof parse>['program']['body'][number]
type Expressions = Extract<Statements, { type: 'ExpressionStatement' }>['expression']
type Properties = Extract<Expressions, { type: 'ObjectExpression' }>['properties'][number]
type Members = Extract<Statements, { type: 'ClassDeclaration' }>['body']['body'][number]
type Declarators = Extract<Statements, { type: 'VariableDeclaration' }>['declarations'][number]
type KnownNode = Statements | Expressions | Properties | Members | Declarators

export type NodeType = KnownNode['type']
export type NodeOf<Type extends NodeType> = Extract<KnownNode, { type: Type }>
export type CallNode = NodeOf<'CallExpression'>

export interface Node {
  readonly type: string
  readonly start?: number | null
  readonly end?: number | null
}

type Maybe = Node | null | undefined

export const startOf = (node: Node): number => node.start ?? 0
export const endOf = (node: Node): number => node.end ?? 0

/** The node, if it has the type once `as`, `satisfies` and `!` are taken off. */
export function as<Type extends NodeType>(node: Maybe, type: Type): NodeOf<Type> | undefined {
  if (node && /^TS(As|Satisfies|NonNull)Expression$/.test(node.type)) {
    return as((node as unknown as { expression: Node }).expression, type)
  }
  return node?.type === type ? (node as NodeOf<Type>) : undefined
}

/** Every node of these types at or under `root`, outermost first. */
export function findAll<Type extends NodeType>(root: Node, ...types: Type[]): NodeOf<Type>[] {
  const found: Node[] = []
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null) return
    if (types.includes((value as Node).type as Type)) found.push(value as Node)
    for (const [key, child] of Object.entries(value)) if (key !== 'loc' && key !== 'extra') visit(child)
  }
  visit(root)
  return found as NodeOf<Type>[]
}

/** The names at or under `root`, other than those of properties. */
export function variablesIn(root: Node): NodeOf<'Identifier'>[] {
  const properties = new Set<Node>([
    ...findAll(root, 'ObjectProperty').flatMap((node) => (node.computed ? [] : node.key)),
    ...findAll(root, 'MemberExpression').flatMap((node) => (node.computed ? [] : node.property)),
  ])
  return findAll(root, 'Identifier').filter((node) => !properties.has(node))
}

/** The module of `require('module')`. */
export function requiredBy(node: Maybe): string | undefined {
  const call = as(node, 'CallExpression')
  return nameOf(call?.callee) === 'require' ? stringOf(call?.arguments[0]) : undefined
}

export function stringOf(node: Maybe): string | undefined {
  const template = as(node, 'TemplateLiteral')
  if (template)
    return template.expressions.length === 0 ? (template.quasis[0]?.value.cooked ?? undefined) : undefined
  return as(node, 'StringLiteral')?.value
}

export function booleanOf(node: Maybe): boolean | undefined {
  return as(node, 'BooleanLiteral')?.value
}

/** The last name in `name`, `a.name` or `a['name']`. */
export function nameOf(node: Maybe): string | undefined {
  const member = as(node, 'MemberExpression')
  if (member) return member.computed ? stringOf(member.property) : nameOf(member.property)
  return as(node, 'Identifier')?.name ?? stringOf(node)
}

export function propertiesOf(object: Maybe): NodeOf<'ObjectProperty'>[] {
  return (as(object, 'ObjectExpression')?.properties ?? []).flatMap(
    (entry) => as(entry, 'ObjectProperty') ?? [],
  )
}

export function propertyOf(object: Maybe, name: string): NodeOf<'ObjectProperty'> | undefined {
  return propertiesOf(object).find((property) => !property.computed && nameOf(property.key) === name)
}

export function optionOf(object: Maybe, name: string): Node | undefined {
  return propertyOf(object, name)?.value
}

/** The elements of an array, or a single value as a list of one. */
export function elementsOf(node: Maybe): Node[] {
  const array = as(node, 'ArrayExpression')
  return array ? array.elements.flatMap((element) => element ?? []) : node ? [node] : []
}

/** What a function such as `() => value` or `() => { return value }` gives. */
export function resultOf(node: Maybe): Node | undefined {
  const body = (as(node, 'ArrowFunctionExpression') ?? as(node, 'FunctionExpression'))?.body
  const block = as(body, 'BlockStatement')
  return block ? (as(block.body.at(-1), 'ReturnStatement')?.argument ?? undefined) : body
}

/** The calls of `first(...).second(...)`, in that order. */
export function chainOf(node: Maybe): CallNode[] {
  const call = as(node, 'CallExpression')
  return call ? [...chainOf(as(call.callee, 'MemberExpression')?.object), call] : []
}

export function callsTo(root: Node, name: RegExp): CallNode[] {
  return findAll(root, 'CallExpression').filter((call) => name.test(nameOf(call.callee) ?? ''))
}
