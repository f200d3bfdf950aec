import { CannotEdit } from '../orms/orm.js'
import { isCommonJs } from '../source/imports.js'
import { append } from '../source/lists.js'
import type { SourceFile } from '../source/source-file.js'
import { as, endOf, type Node, nameOf, startOf, variablesIn } from '../source/syntax.js'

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

/** Next.js and SvelteKit refuse a route or a file of server actions that exports anything else. */
export function hasFixedExports({ path, program, text }: SourceFile): boolean {
  return (
    /^\s*['"]use server['"]/m.test(text.slice(0, startOf(program.body[0] ?? program))) ||
    /[/\\](app[/\\](.*[/\\])?(route|page|layout)|\+(server|page|layout)(\.server)?)\.[jt]s$/.test(path)
  )
}

/** `wanted`, numbered if the file already has something of that name. */
export function freeName(file: SourceFile, wanted: string): string {
  const taken = new Set(variablesIn(file.program).map(({ name }) => name))
  let name = wanted
  for (let number = 2; taken.has(name); number++) name = `${wanted}${number}`
  return name
}

/** Adds a statement on a line of its own. A comment behind the old one stays there. */
export function insertAfter(file: SourceFile, statement: Node, code: string): void {
  const at = file.afterComment(endOf(statement))
  const closing = /^[ \t]*(\r?\n|$)/.test(file.text.slice(at)) ? file.semicolon : ';'
  file.insert(at, `\n${file.indentOf(statement)}${code}${closing}`)
}

/** Adds a statement above the comments that belong to the old one. */
export function insertBefore(file: SourceFile, statement: Node, code: string): void {
  const start = startOf(statement)
  if (!file.startsLine(statement)) {
    file.insert(start, `${code}; `)
    return
  }
  const line = file.lineStart(start)
  const comments = /(?:^[ \t]*(?:\/\/.*|\/\*(?:[^*]|\*(?!\/))*\*\/[ \t]*)\r?\n)+(?![\s\S])/m.exec(
    file.text.slice(0, line),
  )
  const at = comments?.index ?? line
  file.insert(at, `${file.indentOf(statement)}${code}${file.semicolon}\n`)
}

/** Declares a constant at the top level, and exports it in the way that the file exports others. */
export function exportAfter(file: SourceFile, statement: Node, name: string, rest: string): void {
  if (hasFixedExports(file))
    throw new CannotEdit(
      'The framework allows no other export here. Move the connection to a module of its own, and add this there',
    )
  if (!isCommonJs(file)) {
    insertAfter(file, statement, `export const ${name}${rest}`)
    return
  }
  insertAfter(file, statement, `const ${name}${rest}`)
  const last = file.program.body.at(-1) as Node
  const whole = file
    .findAll('AssignmentExpression')
    .findLast(({ left }) => file.textOf(left) === 'module.exports')
  const object = as(whole?.right, 'ObjectExpression')
  if (object && startOf(object) > endOf(statement)) append(file, object, name)
  else insertAfter(file, last, `module.exports.${name} = ${name}`)
}

/** The object of a call such as `object.method()`. */
export function receiverOf(call: { callee: Node }): string | undefined {
  return nameOf(as(call.callee, 'MemberExpression')?.object)
}
