import type { parse } from '@babel/parser'

type Program = ReturnType<typeof parse>['program']

export type StatementNode = Program['body'][number]
export type ExpressionNode = Extract<StatementNode, { type: 'ExpressionStatement' }>['expression']
export type CallNode = Extract<ExpressionNode, { type: 'CallExpression' }>
type ObjectLiteral = Extract<ExpressionNode, { type: 'ObjectExpression' }>
export type NewNode = Extract<ExpressionNode, { type: 'NewExpression' }>
export type PropertyNode = Extract<ObjectLiteral['properties'][number], { type: 'ObjectProperty' }>
export type ClassNode = Extract<StatementNode, { type: 'ClassDeclaration' }>
type FieldNode = Extract<ClassNode['body']['body'][number], { type: 'ClassProperty' }>
type Declarator = Extract<StatementNode, { type: 'VariableDeclaration' }>['declarations'][number]
type Identifier = Extract<ExpressionNode, { type: 'Identifier' }>

export interface Node {
  readonly type: string
  readonly start?: number | null
  readonly end?: number | null
}

type Known = ExpressionNode | StatementNode | PropertyNode | FieldNode
type Maybe = Node | null | undefined

export const startOf = (node: Node): number => node.start ?? 0
export const endOf = (node: Node): number => node.end ?? 0

/** The node, if it has the type once `as`, `satisfies` and `!` are taken off. */
export function as<Type extends Known['type']>(
  node: Maybe,
  type: Type,
): Extract<Known, { type: Type }> | undefined {
  if (node && /^TS(As|Satisfies|NonNull)Expression$/.test(node.type)) {
    return as((node as unknown as { expression: Node }).expression, type)
  }
  return node?.type === type ? (node as Extract<Known, { type: Type }>) : undefined
}

/** Every node of these types at or under `root`, outermost first. */
export function findAll<Type extends Known['type']>(
  root: Node,
  ...types: Type[]
): Extract<Known, { type: Type }>[] {
  const found: Node[] = []
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null) return
    if (types.includes((value as Node).type as Type)) found.push(value as Node)
    for (const [key, child] of Object.entries(value)) if (key !== 'loc' && key !== 'extra') visit(child)
  }
  visit(root)
  return found as Extract<Known, { type: Type }>[]
}

/** Each `name = value` of a `const`, `let` or `var` at or under `root`. */
export function declaratorsIn(root: Node): Declarator[] {
  return findAll(root, 'VariableDeclaration').flatMap(({ declarations }) => declarations)
}

/** The names at or under `root`, other than those of properties. */
export function variablesIn(root: Node): Identifier[] {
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

export function propertiesOf(object: Maybe): PropertyNode[] {
  return (as(object, 'ObjectExpression')?.properties ?? []).flatMap(
    (entry) => as(entry, 'ObjectProperty') ?? [],
  )
}

export function propertyOf(object: Maybe, name: string): PropertyNode | undefined {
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
