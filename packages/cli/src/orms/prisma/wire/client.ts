import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { emitsDeclarations } from '../../../init/compiler.js'
import {
  exportAfter,
  freeName,
  hasFixedExports,
  insertAfter,
  insertBefore,
  isExported,
} from '../../../init/statements.js'
import type { AppWiring } from '../../../init/wiring.js'
import { filesUnder } from '../../../project/files.js'
import { foldersUp } from '../../../project/project.js'
import { constantOf } from '../../../source/constants.js'
import { append } from '../../../source/lists.js'
import { ancestorsOf, constantFor, isFunction, mayBeAbsent, placeOf } from '../../../source/places.js'
import type { SourceFile } from '../../../source/source-file.js'
import { as, endOf, findAll, type Node, type NodeOf, startOf, variablesIn } from '../../../source/syntax.js'
import { callsTo, nameOf, optionOf, propertyOf } from '../../../source/values.js'
import { CannotEdit } from '../../orm.js'
import { adapterOf, type ClientCall, type ClientSite } from './sites.js'

const LIKE_THIS = 'Make the client like this'

/** Passes the client's adapter through `keywright`, and extends the client. Edits go from the file's end upwards. */
export function wireClient(wiring: AppWiring, site: ClientSite, keywright: string): void {
  const { file, find } = site
  const given = adapterOf(site)
  if (!given)
    throw new CannotEdit(
      `No driver adapter is found in the client's options, and Keywright needs one. ${LIKE_THIS}`,
    )
  assertStarts(file, given.value)
  if (given.holder !== undefined) nameAdapter(site, given.holder)
  openArrow(file, find())
  if (!fitsBefore(file, find())) encloseInArrow(site)
  const keys = freeName(file, 'keys')
  if (find().type === 'CallExpression') extendSubclass(wiring, file, find(), keys)
  else extendInstance(wiring, file, find, keys)
  const property = propertyOf(find().arguments[0], 'adapter') as NodeOf<'ObjectProperty'>
  const surplus = file.indentOf(property).length - file.indentOf(placeOf(file, find()).statement).length
  const text = file.textOf(property.value)
  const value = text.includes('`')
    ? text
    : text.replace(new RegExp(`\\n[ \\t]{0,${Math.max(surplus, 0)}}`, 'g'), '\n')
  if (property.shorthand) file.insert(endOf(property), `: ${keys}.adapter`)
  else file.splice(startOf(property.value), endOf(property.value), `${keys}.adapter`)
  insertBefore(file, placeOf(file, find()).statement, `const ${keys} = ${keywright}(${value})`)
}

/** Spells out, among the client's own options, the adapter that a constant holds. */
function nameAdapter({ file, find }: ClientSite, holder: string): void {
  const options = find().arguments[0] as Node
  const entry = `adapter: ${holder}.adapter`
  const literal = as(options, 'ObjectExpression')
  if (literal) append(file, literal, entry)
  else file.splice(startOf(options), endOf(options), `{ ...${holder}, ${entry} }`)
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

/** Makes room for a statement where there is none, as in a class's field, with a function that is called at once. */
function encloseInArrow({ file, find }: ClientSite): void {
  const whole = extensionsOf(file, find()).at(-1) ?? find()
  if (find().type === 'CallExpression' || findAll(whole, 'AwaitExpression').length > 0)
    throw new CannotEdit(`The client is made where no statement fits before it. ${LIKE_THIS}`)
  file.splice(startOf(whole), endOf(whole), `(() => ${file.textOf(whole)})()`)
  openArrow(file, find())
}

/** What `keywright` would refuse when the application starts. */
function assertStarts(file: SourceFile, adapter: Node): void {
  if (mayBeAbsent(constantOf(file, adapter)))
    throw new CannotEdit(`The adapter may be absent, and Keywright needs one. ${LIKE_THIS}`)
  const refused = /@prisma\/adapter-(d1|mssql)\b/.exec(file.text)?.[0]
  if (refused)
    throw new CannotEdit(`Keywright cannot use ${refused}. With another adapter, make the client like this`)
}

/** The calls of `$extends` that follow a client directly, in their order. */
function extensionsOf(file: SourceFile, client: Node): Node[] {
  const [member, call] = ancestorsOf(file, client)
  const isExtended = nameOf(member) === '$extends' && call?.type === 'CallExpression'
  return isExtended ? [call, ...extensionsOf(file, call)] : []
}

/** Other extensions that are applied elsewhere come after Keywright's. */
function noteLaterExtensions(wiring: AppWiring, own: number): number {
  const all = wiring
    .sources(/\.\$extends\(/)
    .flatMap((file) => file.callsTo(/^\$extends$/).map((call) => file.textOf(call.arguments[0] ?? call)))
  const others = all.filter((argument) => !/\.extension$|readReplicas/.test(argument))
  if (others.length > own)
    wiring.notes.push(
      "If another extension adds nested writes or replaces filters, move Keywright's behind it.",
    )
  return all.filter((argument) => !/\.extension$/.test(argument)).length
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
  noteLaterExtensions(wiring, 0)
  insertAfter(file, body.body.at(-1) as Node, `return ${keys}.extend(this)`)
}

function extendInstance(wiring: AppWiring, file: SourceFile, find: () => ClientCall, keys: string): void {
  const client = find()
  const links = extensionsOf(file, client)
  const whole = links.at(-1) ?? client
  const { statement, between, isTopLevel } = placeOf(file, whole)
  const name = constantFor(file, whole)
  const declares = emitsDeclarations(wiring.context.project, file)
  const needsType = file.isTypeScript && (declares || isTypeNeeded(wiring))
  const keepsType = links.length === 0 && (needsType || wiring.sources(/\.\$on\b/).length > 0)
  // readReplicas() has to stay the last extension.
  const replicasAt = links.findIndex((link) => callsTo(link, /^readReplicas$/).length > 0)
  const before = [client, ...links].at(replicasAt) as Node
  const [start, end] = [startOf(client), endOf(before)]
  const gap = links.length > 0 ? (/\s*(?=\.\$extends)/.exec(file.text.slice(endOf(client)))?.[0] ?? '') : ''
  const extensions = noteLaterExtensions(wiring, links.length)
  // A cached client outlives `keys`, and one that is extended again is not the final one.
  const isFinal =
    between.every(({ type }) => type.startsWith('VariableDeclar')) && extensions === links.length
  const isShared = name !== undefined && isTopLevel && isExported(file, whole) && !hasFixedExports(file)
  if (isShared && isFinal && !declares) exportAfter(file, statement, 'kw', `${keys}.bind(${name})`)
  else if (/\bexports?\b/.test(file.text))
    wiring.notes.push(
      'For kw.put, key maps and the other methods of kw, export keys.bind(client) with the final client. If you cache the client, as on globalThis, cache keys with it.',
    )
  file.insert(end, keepsType ? ')' : `${gap}.$extends(${keys}.extension)`)
  if (keepsType) file.insert(start, `${keys}.extend(`)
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
