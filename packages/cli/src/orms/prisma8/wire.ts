import { exportAfter, hasFixedExports, isExported } from '../../init/statements.js'
import type { AppWiring } from '../../init/wiring.js'
import { bindingsOf, importName, originalName } from '../../source/imports.js'
import { choiceAround, constantFor, mayBeAbsent, placeOf } from '../../source/places.js'
import type { SourceFile } from '../../source/source-file.js'
import { as, type CallNode, type Node } from '../../source/syntax.js'
import { refusal } from '../../terminal/refusal.js'
import { CannotEdit } from '../orm.js'
import { layoutOf } from './config.js'
import { DATABASE } from './dialects.js'
import { sourceOf } from './editor.js'
import { emittedContract, withPrisma } from './migrations/session.js'
import { EXTENSION_ID } from './schema/contract.js'
import { readSchema } from './schema.js'
import { carryOver } from './wire/carry-over.js'
import { ADAPTER_MODULE, addExtension, EXTENSION } from './wire/extension.js'

const { client: CLIENT } = DATABASE
const RUNTIME = `${DATABASE.module}/runtime`
const SERVERLESS = `${DATABASE.module}/serverless`
const CLIENT_BY_HAND = [
  `import { keywright, withKeywright } from '${ADAPTER_MODULE}'`,
  '',
  `export const db = withKeywright(${CLIENT})({ contract, url })`,
  'export const kw = keywright(db)',
].join('\n')
const NOT_FOUND = `No "${CLIENT}({ contract })" is found in this package. Make the client like this`
const NOT_SERVERLESS = `Keywright cannot run on the serverless client's one connection. Take ${CLIENT} from ${RUNTIME}, and make the client like this`

export function wire(wiring: AppWiring): void {
  const { context } = wiring
  const layout = layoutOf(context)
  wiring.schemaFiles.push(...layout.sources.map((path) => wiring.shown(path)))
  try {
    const source = sourceOf(context, layout.sources)
    addExtension(context, layout, source)
    // Later on, an old schema may no longer be true.
    if (!wiring.isDone) carryOver(wiring, readSchema(context), source)
  } catch (error) {
    if (!(error instanceof CannotEdit)) throw error
    throw refusal(
      `Nothing was changed, as ${error.message}. Add ${EXTENSION} of ${ADAPTER_MODULE} to its extensions, and run init again.`,
    )
  }
  // A migration makes a client only to build its SQL.
  const importing = (module: string): SourceFile[] =>
    wiring
      .sources(new RegExp(module))
      .filter((file) => !file.path.startsWith(layout.migrations) && factoriesIn(file, module).length > 0)
  const [files, serverless] = [importing(RUNTIME), importing(SERVERLESS)]
  for (const { path } of serverless) wiring.leave(NOT_SERVERLESS, CLIENT_BY_HAND, wiring.shown(path))
  if (files.length + serverless.length === 0 && !wiring.isDone) wiring.leave(NOT_FOUND, CLIENT_BY_HAND)
  for (const file of files) wiring.attempt(file, CLIENT_BY_HAND, () => wireClients(wiring, file))
  if (context.draft.changes().length > 0) wiring.afterSave = (written) => confirmExtension(wiring, written)
}

/** The names under which a file has a function that makes clients. */
function factoriesIn(file: SourceFile, from: string = RUNTIME): string[] {
  const defaults = file
    .findAll('ImportDeclaration')
    .filter(({ source, importKind }) => source.value === from && importKind !== 'type')
    .flatMap(({ specifiers }) => specifiers.filter(({ type }) => type === 'ImportDefaultSpecifier'))
  const named = bindingsOf(file).filter(({ module, imported }) => module === from && imported === 'default')
  return [...defaults.map(({ local }) => local.name), ...named.map(({ local }) => local)]
}

function wireClients(wiring: AppWiring, file: SourceFile): void {
  const isFactory = (node: Node | undefined): boolean =>
    factoriesIn(file).includes(as(node, 'Identifier')?.name ?? '')
  const isWrapper = (node: Node): boolean => {
    const call = as(node, 'CallExpression')
    return call !== undefined && originalName(file, call.callee) === 'withKeywright'
  }
  const bare = (): CallNode | undefined =>
    file.findAll('CallExpression').find(({ callee }) => isFactory(callee))
  const wrappers = (): CallNode[] => file.findAll('CallExpression').filter(isWrapper)
  if (!bare() && wrappers().length === 0)
    throw new CannotEdit('The file hands on the function that makes clients. Wrap that like this')
  if (!bare()) return

  const wrapper = importName(file, ADAPTER_MODULE, 'withKeywright')
  for (let call = bare(); call; call = bare())
    file.replace(call.callee, `${wrapper}(${file.textOf(call.callee)})`)

  const exported = (): CallNode | undefined =>
    file
      .findAll('CallExpression')
      .filter(({ callee }) => isWrapper(callee))
      .find((call) => placeOf(file, call).isTopLevel && constantFor(file, call) && isExported(file, call))
  const client = exported()
  if (!client || hasFixedExports(file) || mayBeAbsent(choiceAround(file, client))) {
    wiring.notes.push(
      `The client in ${wiring.shown(file.path)} is no exported constant. keywright(db) gives its handle.`,
    )
    return
  }
  const handle = `${importName(file, ADAPTER_MODULE, 'keywright')}(${constantFor(file, exported() as Node)})`
  exportAfter(file, placeOf(file, exported() as Node).statement, 'kw', handle)
}

/** Has Prisma emit the contract, unless a migration just did, and sees that the extension has reached it. */
async function confirmExtension({ context }: AppWiring, migrationFiles: readonly string[]): Promise<void> {
  if (migrationFiles.length === 0) await withPrisma(context, (prisma) => prisma.emitContract())
  if (emittedContract(context).extensions?.[EXTENSION_ID] !== undefined) return
  throw refusal(
    `Prisma emits the contract without Keywright's extension, so the edits were taken back. Add ${EXTENSION} to the configuration's extensions by hand, and run init again.`,
  )
}
