import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { emitsDeclarations } from '../../../init/compiler.js'
import {
  exportAfter,
  freeName,
  hasFixedExports,
  insertAfter,
  insertBefore,
} from '../../../init/statements.js'
import type { AppWiring } from '../../../init/wiring.js'
import { filesUnder } from '../../../project/files.js'
import { foldersUp } from '../../../project/project.js'
import { constantOf } from '../../../source/constants.js'
import { originalName } from '../../../source/imports.js'
import { ancestorsOf, constantFor, isFunction, mayBeAbsent, placeOf } from '../../../source/places.js'
import type { SourceFile } from '../../../source/source-file.js'
import {
  as,
  type CallNode,
  endOf,
  findAll,
  type Node,
  type NodeOf,
  startOf,
  variablesIn,
} from '../../../source/syntax.js'
import { callsTo, nameOf, optionOf, propertyOf } from '../../../source/values.js'
import { CannotEdit } from '../../orm.js'

type ClientCall = CallNode | NodeOf<'NewExpression'>

const LIKE_THIS = 'Make the client like this'

/** Each `new PrismaClient(...)`, and each `super(...)` of a subclass. A subclass without one stands for itself. */
export function clientsIn(file: SourceFile): Node[] {
  const isClient = (node: Node | null | undefined): boolean =>
    !!node && originalName(file, node) === 'PrismaClient'
  const subclasses = file.findAll('ClassDeclaration').filter(({ superClass }) => isClient(superClass))
  return [
    ...file.findAll('NewExpression').filter(({ callee }) => isClient(callee)),
    ...subclasses.map(
      (node) => findAll(node, 'CallExpression').find(({ callee }) => callee.type === 'Super') ?? node,
    ),
  ]
}

/** Passes the client's adapter through `keywright`, and extends the client. Edits go from the file's end upwards. */
export function wireClient(wiring: AppWiring, file: SourceFile, at: number, keywright: string): void {
  const find = (): ClientCall => clientsIn(file)[at] as ClientCall
  const adapter = propertyOf(find().arguments?.[0], 'adapter')
  if (!adapter)
    throw new CannotEdit(
      `No driver adapter is found in the client's options, and Keywright needs one. ${LIKE_THIS}`,
    )
  assertStarts(wiring, file, adapter.value)
  openArrow(file, find())
  if (!fitsBefore(file, find()))
    throw new CannotEdit(`The client is made where no statement fits before it. ${LIKE_THIS}`)
  const keys = freeName(file, 'keys')
  if (find().type === 'CallExpression') extendSubclass(wiring, file, find(), keys)
  else extendInstance(wiring, file, find, keys)
  const property = propertyOf(find().arguments[0], 'adapter') ?? adapter
  const surplus = file.indentOf(property).length - file.indentOf(placeOf(file, find()).statement).length
  const text = file.textOf(property.value)
  const value = text.includes('`')
    ? text
    : text.replace(new RegExp(`\\n[ \\t]{0,${Math.max(surplus, 0)}}`, 'g'), '\n')
  if (property.shorthand) file.insert(endOf(property), `: ${keys}.adapter`)
  else file.splice(startOf(property.value), endOf(property.value), `${keys}.adapter`)
  insertBefore(file, placeOf(file, find()).statement, `const ${keys} = ${keywright}(${value})`)
}

/** Whether the adapter's expression can move above the client's statement, and still see its variables. */
function fitsBefore(file: SourceFile, client: ClientCall): boolean {
  const { statement, between } = placeOf(file, client)
  if (between.some((node) => isFunction(node) || node.type.startsWith('Class'))) return false
  const adapter = optionOf(client.arguments[0], 'adapter') as Node
  const used = new Set(variablesIn(adapter).map(({ name }) => name))
  return findAll(statement, 'VariableDeclarator')
    .filter((declarator) => endOf(declarator) <= startOf(client))
    .every(({ id }) => findAll(id, 'Identifier').every(({ name }) => !used.has(name)))
}

/** What `keywright` or its extension would refuse when the application starts. */
function assertStarts(wiring: AppWiring, file: SourceFile, adapter: Node): void {
  if (mayBeAbsent(constantOf(file, adapter)))
    throw new CannotEdit(`The adapter may be absent, and Keywright needs one. ${LIKE_THIS}`)
  const refused = /@prisma\/adapter-(d1|mssql)\b/.exec(file.text)?.[0]
  if (refused)
    throw new CannotEdit(`Keywright cannot use ${refused}. With another adapter, make the client like this`)
  if (wiring.sources(/\breadReplicas\(/).length > 0)
    throw new CannotEdit(
      `readReplicas() must be the last extension. Make the primary's client like this, and add it behind`,
    )
}

/** Gives `() => new PrismaClient()` a body, so that a statement can go before the client. */
function openArrow(file: SourceFile, client: Node): void {
  const arrow = as(placeOf(file, client).between.find(isFunction), 'ArrowFunctionExpression')
  if (!arrow || arrow.body.extra?.parenthesized || startOf(client) < startOf(arrow.body)) return
  const head = file.text.slice(startOf(arrow), startOf(arrow.body))
  if (!head.trimEnd().endsWith('=>')) return
  const indent = file.indentOf(arrow)
  const inner = indent + file.indentUnit
  const text = file.textOf(arrow.body)
  const body =
    file.startsLine(arrow.body) || text.includes('`') ? text : text.replaceAll('\n', `\n${file.indentUnit}`)
  file.splice(
    startOf(arrow) + head.trimEnd().length,
    endOf(arrow.body),
    ` {\n${inner}return ${body}${file.semicolon}\n${indent}}`,
  )
}

/** An extended client has no `$on`. Calls inside `allowed` are made on the client before it is extended. */
function assertNoListeners(wiring: AppWiring, own: SourceFile, allowed?: Node): void {
  const inside = new Set<number>(allowed ? callsTo(allowed, /^\$on$/).map(startOf) : [])
  const listening = wiring
    .sources(/\.\$on\b/)
    .find((file) =>
      file.callsTo(/^\$on$/).some((call) => file.path !== own.path || !inside.has(startOf(call))),
    )
  if (listening)
    throw new CannotEdit(
      `${wiring.shown(listening.path)} calls $on, which an extended client lacks. Call it before $extends, and otherwise make the client like this`,
    )
}

/** The constructor returns the extended client, which inherits the subclass's members. */
function extendSubclass(wiring: AppWiring, file: SourceFile, call: ClientCall, keys: string): void {
  const around = ancestorsOf(file, call)
  const body = as(
    around.find(({ type }) => type === 'BlockStatement'),
    'BlockStatement',
  ) as Node & { body: Node[] }
  const owner = around.find(({ type }) => type === 'ClassDeclaration') as Node
  const returns = body.body.some(({ type }) => type === 'ReturnStatement')
  if (returns || /this\.#/.test(file.textOf(owner)))
    throw new CannotEdit(
      `The subclass returns another client or has #private members. ${LIKE_THIS}, in a provider`,
    )
  if (wiring.sources(/\.\$extends\(/).length > 0)
    throw new CannotEdit(`The client has other extensions, and Keywright's goes after them. ${LIKE_THIS}`)
  assertNoListeners(wiring, file, body)
  const cast = file.isTypeScript ? ' as unknown as this' : ''
  insertAfter(file, body.body.at(-1) as Node, `return this.$extends(${keys}.extension)${cast}`)
}

function extendInstance(wiring: AppWiring, file: SourceFile, find: () => ClientCall, keys: string): void {
  assertNoListeners(wiring, file)
  const client = find()
  const around = ancestorsOf(file, client)
  let links = 0
  while (nameOf(around[links * 2]) === '$extends' && around[links * 2 + 1]?.type === 'CallExpression') links++
  const chain = around[links * 2 - 1] ?? client
  const extensions = wiring.sources(/\.\$extends\(/).flatMap((each) => each.callsTo(/^\$extends$/))
  const { statement, between, isTopLevel } = placeOf(file, chain)
  const name = constantFor(file, chain)
  const end = endOf(chain)
  const declares = emitsDeclarations(wiring.context.project, file)
  const isOperand = /^((Optional)?Member|TSNonNull)Expression$/.test(around[0]?.type ?? '')
  // A statement that starts with a bracket would continue the line above, and passes on no type anyway.
  const keepsType =
    file.isTypeScript &&
    !(isOperand && startOf(client) === startOf(statement)) &&
    links === 0 &&
    !optionOf(client.arguments[0], 'omit') &&
    (declares || isTypeNeeded(wiring))
  const cast = keepsType ? ` as unknown as ${file.textOf(client.callee)}` : ''
  const gap = links > 0 ? (/\s*(?=\.\$extends)/.exec(file.text.slice(endOf(client)))?.[0] ?? '') : ''
  // A cached client outlives `keys`, and one that is extended again is not the final one.
  const isFinal =
    between.every(({ type }) => type.startsWith('VariableDeclar')) && extensions.length === links
  if (name !== undefined && isTopLevel && isFinal && !declares && !hasFixedExports(file))
    exportAfter(file, statement, 'kw', `${keys}.bind(${name})`)
  else
    wiring.notes.push(
      `For kw.put, key maps and the rest of the handle, call ${keys}.bind(client) in ${wiring.shown(file.path)} with the final client.`,
    )
  if (extensions.length > links)
    wiring.notes.push(
      `If another extension adds nested writes or replaces filters, move ${keys}.extension behind it.`,
    )
  const needsBrackets = keepsType && isOperand
  file.insert(end, `${gap}.$extends(${keys}.extension)${cast}${needsBrackets ? ')' : ''}`)
  if (needsBrackets) file.insert(startOf(client), '(')
}

/** An extended client's type fits neither `PrismaClient` nor `Prisma.TransactionClient`, which code may ask for. */
function isTypeNeeded({ context: { project } }: AppWiring): boolean {
  const asType = /([:<|&]|\bas|\btype \w+ =)\s*PrismaClient\b|\bTransactionClient\b/
  const isShared = foldersUp(project.root)
    .slice(1)
    .some((folder) => existsSync(join(folder, 'package.json')))
  return (
    isShared ||
    filesUnder(project.root, /\.[cm]?tsx?$/)
      .map((path) => readFileSync(path, 'utf8'))
      .some((text) => asType.test(text) && !/generated by Prisma|runtime\/(client|library)/.test(text))
  )
}
