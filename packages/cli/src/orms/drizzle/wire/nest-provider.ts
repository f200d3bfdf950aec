import { importsOf } from '../../../init/imported.js'
import { exportToken, TOKEN } from '../../../init/nest.js'
import { exportAfter } from '../../../init/statements.js'
import type { AppWiring } from '../../../init/wiring.js'
import { bindingsOf, importName } from '../../../source/imports.js'
import { append } from '../../../source/lists.js'
import { ancestorsOf, constantFor, placeOf } from '../../../source/places.js'
import type { SourceFile } from '../../../source/source-file.js'
import { as, type CallNode, type Node, startOf } from '../../../source/syntax.js'
import { elementsOf, nameOf, optionOf } from '../../../source/values.js'
import { CannotEdit } from '../../orm.js'

/** The Nest provider whose value is the database that `call` makes. */
export function providerOf(file: SourceFile, call: CallNode): Node | undefined {
  const around = ancestorsOf(file, call)
  const provider = around.find((node) => optionOf(node, 'provide') && !optionOf(node, 'scope'))
  const factory = around.find((node) => /Function|Method/.test(node.type))
  if (!provider || !factory) return provider
  const body = (factory as Node & { body: Node }).body
  const result = as(as(body, 'BlockStatement')?.body.at(-1), 'ReturnStatement')?.argument ?? body
  const name = as(result, 'Identifier')?.name
  return as(result, 'CallExpression') === call || (name && name === constantFor(file, call))
    ? provider
    : undefined
}

/** Adds a provider of the handle beside the database's. Nest waits for it before it serves. */
export function provideHandle(
  wiring: AppWiring,
  file: SourceFile,
  call: () => CallNode,
  handle: (db: string) => string,
): void {
  const provider = providerOf(file, call()) as Node
  const token = file.textOf(optionOf(provider, 'provide') as Node)
  const keywright = bindingsOf(file).find(({ imported }) => imported === 'keywright')?.local
  const signature = file.isTypeScript ? `(db: Parameters<typeof ${keywright}>[0]): Promise<unknown>` : '(db)'
  const entry = (indent: string): string =>
    [`provide: ${file.quote(TOKEN)}`, `useFactory: ${signature} => ${handle('db')}`, `inject: [${token}]`]
      .map((line) => `\n${indent}${file.indentUnit}${line},`)
      .join('')
      .replace(/[\s\S]*/, (lines) => `{${lines}\n${indent}}`)
  const list = as(ancestorsOf(file, provider)[0], 'ArrayExpression')
  if (list) {
    const position = startOf(provider)
    append(file, list, entry(file.indentOf(provider)))
    exportToken(file, position)
  } else provideByName(wiring, file, provider, entry(''))
  wiring.notes.push(`Inject the handle with @Inject('${TOKEN}').`)
}

/** For a provider that is a constant, which a module in another file lists. */
function provideByName(wiring: AppWiring, file: SourceFile, provider: Node, entry: string): void {
  const constant = constantFor(file, provider)
  const listIn = (module: SourceFile): Node | undefined =>
    module
      .findAll('ObjectExpression')
      .map((object) => as(optionOf(object, 'providers'), 'ArrayExpression'))
      .find((providers) => elementsOf(providers).some((element) => nameOf(element) === constant))
  const module = wiring
    .sources(/\bproviders\b/)
    .find((each) => importsOf(each, file.path).some(({ local }) => local === constant) && listIn(each))
  const source = module && bindingsOf(module).find(({ local }) => local === constant)?.module
  if (!module || source === undefined)
    throw new CannotEdit(
      "The module of the database's provider is not found. Add a provider that injects it and runs this",
    )
  const name = exportAfter(file, placeOf(file, provider).statement, 'keywrightProvider', entry)
  const local = importName(module, source, name)
  const position = startOf(listIn(module) as Node)
  append(module, listIn(module) as Node, local)
  exportToken(module, position)
}
