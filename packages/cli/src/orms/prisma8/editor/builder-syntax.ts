// Finds the parts of a contract in the TypeScript builder's code, where a model reads like this:
//
//   model('Post', { fields: { id: field.column(type.Int()).id() } })
//     .relations({ author: rel.belongsTo(User, { from: 'authorId', to: 'id' }) })
//     .attributes(({ fields, constraints }) => ({ uniques: [...] }))
//     .sql(({ cols, constraints }) => ({ indexes: [...] }))
//
// The calls behind `model` are its stages. They may also follow a constant that holds it.
import { constantOf } from '../../../source/constants.js'
import { bindingsOf, importName, originalName } from '../../../source/imports.js'
import { appendAfter } from '../../../source/lists.js'
import { ancestorsOf, isFunction } from '../../../source/places.js'
import type { SourceFile } from '../../../source/source-file.js'
import { as, type CallNode, endOf, type Node, type NodeOf, startOf } from '../../../source/syntax.js'
import {
  chainOf,
  elementsOf,
  nameOf,
  optionOf,
  optionsIn,
  ownerOf,
  propertiesOf,
  stringOf,
} from '../../../source/values.js'
import { DATABASE } from '../dialects.js'

export const BUILDER_MODULE: string = `${DATABASE.module}/contract-builder`

export function callsOf(file: SourceFile, name: string): CallNode[] {
  return file.findAll('CallExpression').filter(({ callee }) => originalName(file, callee) === name)
}

/** The calls of `model` that make a model of this name. One without a name takes that of its property. */
export function modelCalls(file: SourceFile, name: string): CallNode[] {
  const listed = file.findAll('ObjectProperty').filter(({ key }) => nameOf(key) === name)
  return callsOf(file, 'model').filter((call) => {
    if (!optionOf(optionsIn(call), 'fields')) return false
    if (call.arguments.length > 1) return stringOf(call.arguments[0]) === name
    return listed.some(({ value }) => leadsTo(file, value, call))
  })
}

/** Whether an expression is the model that `call` makes, after any stages and through any constants. */
export function leadsTo(file: SourceFile, node: Node | undefined, call: CallNode): boolean {
  const seen = new Set<Node>()
  for (
    let at = node;
    at && !seen.has(at);
    at = ownerOf(as(at, 'CallExpression')?.callee) ?? constantOf(file, at)
  ) {
    if (as(at, 'CallExpression') === call) return true
    seen.add(at)
  }
  return false
}

/** A model's stages of one name, in the order in which they are written. */
export function stagesOf(file: SourceFile, call: CallNode, name: string): CallNode[] {
  const stages = file
    .callsTo(new RegExp(`^${name}$`))
    .filter(({ callee }) => leadsTo(file, ownerOf(callee), call))
  return stages.sort((a, b) => endOf(a) - endOf(b))
}

/** The fields that `'a'`, `cols.a`, `sort(cols.a, ...)` or a list of those stands for. */
export function fieldNames(node: Node | undefined): (string | undefined)[] {
  return elementsOf(node).map((each) => nameOf(as(each, 'CallExpression')?.arguments[0] ?? each))
}

/** The code for one of the things that a callback is handed. It is added to the parameter if need be. */
export function fromParameter(file: SourceFile, callback: Node, name: string): string {
  const { params } = callback as Node & { params: readonly Node[] }
  const [parameter] = params
  if (!parameter) {
    file.insert(file.text.indexOf('(', startOf(callback)) + 1, `{ ${name} }`)
    return name
  }
  if (parameter.type === 'Identifier') return `${nameOf(parameter)}.${name}`
  const taken = takenBy(parameter)
  const present = taken.find(({ key }) => nameOf(key) === name)
  if (present) return nameOf(present.value) ?? name
  const last = taken.at(-1)
  if (last) appendAfter(file, last, name)
  else file.insert(startOf(parameter) + 1, ` ${name} `)
  return name
}

function takenBy(parameter: Node | undefined): ReturnType<typeof propertiesOf> {
  return parameter?.type === 'ObjectPattern' ? propertiesOf({ ...parameter, type: 'ObjectExpression' }) : []
}

/** The function around a node that is handed the builder's helpers, with those of the extensions. */
export function callbackAround(file: SourceFile, node: Node): Node | undefined {
  const given = callsOf(file, 'defineContract').map((call) => call.arguments[1])
  const takesHelpers = (each: Node): boolean =>
    takenBy((each as Node & { params: Node[] }).params[0]).some(({ key }) => nameOf(key) === 'field')
  return ancestorsOf(file, node).find(
    (each) => isFunction(each) && (given.some((callback) => callback === each) || takesHelpers(each)),
  )
}

/** The code for a helper such as `field`, where `node` is. */
export function helperAt(file: SourceFile, node: Node, name: string): string {
  const callback = callbackAround(file, node)
  const isImported = bindingsOf(file).some(
    ({ module, imported }) => module === BUILDER_MODULE && imported === name,
  )
  return callback && !isImported
    ? fromParameter(file, callback, name)
    : importName(file, BUILDER_MODULE, name)
}

/** Replaces, adds or (with `null`) removes a call in a chain such as `field.column(...).id()`. The first call stays. */
export function setMethod(file: SourceFile, chain: Node, name: string, argument: string | null): void {
  const calls = chainOf(chain)
  const old = calls.slice(1).findLast(({ callee }) => nameOf(callee) === name)
  const member = as(old?.callee, 'MemberExpression')
  if (!old || !member) {
    if (argument !== null) appendMethod(file, calls.at(-1) as CallNode, `.${name}(${argument})`)
  } else if (argument !== null) file.splice(endOf(member), endOf(old), `(${argument})`)
  else removeMethod(file, old, member)
}

/** A comment before the call stays, and a comma behind it moves before that comment. */
function removeMethod(
  file: SourceFile,
  call: CallNode,
  { object, property }: NodeOf<'MemberExpression'>,
): void {
  const between = file.text.slice(endOf(object), file.text.lastIndexOf('.', startOf(property)))
  const rest = file.text.slice(endOf(call))
  const endsLine = /^,[ \t]*\r?\n/.test(rest)
  const kept = between.trim() === '' ? '' : between
  if (endsLine) file.splice(endOf(object), endOf(call) + 1, `,${kept.trimEnd()}`)
  else file.splice(endOf(object), endOf(call), kept)
}

/** On a line of its own, if the call before it has one. */
function appendMethod(file: SourceFile, last: CallNode, code: string): void {
  const name = as(last.callee, 'MemberExpression')?.property
  const before = name ? file.text.slice(file.lineStart(startOf(name)), startOf(name)) : ''
  const indent = /^([ \t]*)\.$/.exec(before)?.[1]
  file.insert(endOf(last), indent === undefined ? code : `\n${indent}${code}`)
}
