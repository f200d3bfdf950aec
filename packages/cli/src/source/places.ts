// Where a node stands in its file: what is around it, which statement runs it, and what takes its value.
import type { SourceFile } from './source-file.js'
import { as, endOf, type Node, startOf } from './syntax.js'

/** The nodes around one, innermost first. */
export function ancestorsOf(file: SourceFile, node: Node): Node[] {
  const around: Node[] = []
  const holds = (value: unknown): value is Node =>
    typeof (value as Node | null)?.type === 'string' &&
    startOf(value as Node) <= startOf(node) &&
    endOf(value as Node) >= endOf(node)
  let parent: Node | undefined = file.program
  while (parent && parent !== node) {
    around.unshift(parent)
    parent = Object.values(parent).flat().find(holds)
  }
  return around
}

export const isFunction = ({ type }: Node): boolean =>
  /^(Arrow)?Function(Expression|Declaration)$|Method$/.test(type)

/** Where a node runs. */
export interface CodePlace {
  /** The innermost statement that has siblings. */
  readonly statement: Node
  readonly siblings: readonly Node[]
  /** What lies between the node and that statement, innermost first. */
  readonly between: readonly Node[]
  readonly isTopLevel: boolean
}

export function placeOf(file: SourceFile, node: Node): CodePlace {
  const path = [node, ...ancestorsOf(file, node)]
  const at = path.findIndex(({ type }) => type === 'Program' || type === 'BlockStatement')
  const block = path[at] as Node & { body: Node[] }
  return {
    statement: path[at - 1] as Node,
    siblings: block.body,
    between: path.slice(1, at - 1),
    isTopLevel: block.type === 'Program',
  }
}

const PASSES_VALUE = /^(TS(As|Satisfies|NonNull)|Logical|Conditional|Await)Expression$/

/** The whole expression whose value a node may be, such as `cached ?? node` or `local ? node : other`. */
export function choiceAround(file: SourceFile, node: Node): Node {
  const path = [node, ...ancestorsOf(file, node)]
  return path[path.findIndex(({ type }, at) => at > 0 && !PASSES_VALUE.test(type)) - 1] as Node
}

/** The constant that takes a node's value, also in `cached ?? node`. */
export function constantFor(file: SourceFile, node: Node): string | undefined {
  const [declarator, declaration] = ancestorsOf(file, node).filter(({ type }) => !PASSES_VALUE.test(type))
  const declared = as(declaration, 'VariableDeclaration')?.declarations.find((each) => each === declarator)
  return as(declared?.id, 'Identifier')?.name
}

/** Whether an expression such as `url ? make(url) : null` has a branch without a value. */
export function mayBeAbsent(node: Node | null | undefined): boolean {
  const choice = as(node, 'ConditionalExpression')
  if (choice) return mayBeAbsent(choice.consequent) || mayBeAbsent(choice.alternate)
  const logical = as(node, 'LogicalExpression')
  if (logical) return logical.operator === '&&' || mayBeAbsent(logical.right)
  return !!as(node, 'NullLiteral') || as(node, 'Identifier')?.name === 'undefined'
}
