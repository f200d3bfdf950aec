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

export type MaybeNode = Node | null | undefined

export const startOf = (node: Node): number => node.start ?? 0
export const endOf = (node: Node): number => node.end ?? 0

/** The node, if it has the type once `as`, `satisfies` and `!` are taken off. */
export function as<Type extends NodeType>(node: MaybeNode, type: Type): NodeOf<Type> | undefined {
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
