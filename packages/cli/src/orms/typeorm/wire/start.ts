// Adds `keywright(dataSource)` to a call of `initialize()`. Its tables may be made by migrations that the application
// runs itself, so it goes behind those. Where their order cannot be told, it is lazy: it leases at the first insert.
import { emitsDeclarations } from '../../../init/compiler.js'
import { exportAfter, freeName, hasFixedExports, insertAfter } from '../../../init/statements.js'
import { type AppWiring, importType } from '../../../init/wiring.js'
import { configValue } from '../../../source/config.js'
import { importName } from '../../../source/imports.js'
import { ancestorsOf, constantFor, isFunction, placeOf } from '../../../source/places.js'
import type { SourceFile } from '../../../source/source-file.js'
import { type CallNode, endOf, type Node } from '../../../source/syntax.js'
import { ownerOf } from '../../../source/values.js'

export const MODULE = 'keywright/typeorm'

const HANDLE_NOTE = `Once Keywright has started, keywrightOf(dataSource) from "${MODULE}" gives its handle, kw, in any file.`

/** `find` gives the call as it now stands: an edit makes nodes stale. */
export function wireStart(wiring: AppWiring, file: SourceFile, find: () => CallNode): void {
  const keywright = importName(file, MODULE, 'keywright')
  const source = awaitedSource(file, find())
  const { isTopLevel } = placeOf(file, find())
  const exportsHandle = source !== undefined && isTopLevel && !hasFixedExports(file)
  const declares = exportsHandle && emitsDeclarations(wiring.context.project, file)
  const type = declares ? importType(file, MODULE, 'Keywright') : ''

  const call = find()
  const { statement, siblings } = placeOf(file, call)
  const migrations = file.callsTo(/^(runMigrations|synchronize)$/)
  const holders = migrations.map((each) => (source ? awaitingSibling(file, each, siblings) : undefined))
  const isMigratedElsewhere = wiring
    .sources(/\.runMigrations\(/)
    .some(({ path, text }) => path !== file.path && !/\.initialize\(/.test(text))
  // TypeORM's command line loads such a file to run the migrations.
  const isForCommandLine = isTopLevel && configValue(file, 'migrations') && /\bexport/.test(file.text)
  const isLazy = holders.includes(undefined) || isMigratedElsewhere || isForCommandLine
  const handleOf = (name: string): string => `${keywright}(${name}${isLazy ? ', { lazy: true }' : ''})`

  if (!exportsHandle) wiring.notes.push(HANDLE_NOTE)
  if (source === undefined) {
    const name = freeName(file, 'source')
    const following = /^\s*\n[ \t]*(?=\.)/.exec(file.text.slice(endOf(call)))?.[0] ?? ''
    file.insert(endOf(call), `${following}.then((${name}) => ${handleOf(name)}.then(() => ${name}))`)
    return
  }
  const last = siblings.findLast((each) => each === statement || holders.includes(each)) as Node
  if (exportsHandle) exportAfter(file, last, 'kw', `await ${handleOf(source)}`, type)
  else insertAfter(file, last, `await ${handleOf(source)}`)
}

/** The name of the data source in `await name.initialize()` and in `const name = await source.initialize()`. */
function awaitedSource(file: SourceFile, call: CallNode): string | undefined {
  const { statement, between } = placeOf(file, call)
  const [first, ...outer] = between
  if (first?.type !== 'AwaitExpression') return undefined
  if (outer.length > 0)
    return outer.every(({ type }) => type.startsWith('VariableDeclar')) ? constantFor(file, call) : undefined
  const receiver = file.textOf(ownerOf(call.callee) as Node)
  return statement.type === 'ExpressionStatement' && /^[\w$.#]+$/.test(receiver) ? receiver : undefined
}

/** The one of `siblings` that does not end before `call` has. */
function awaitingSibling(file: SourceFile, call: CallNode, siblings: readonly Node[]): Node | undefined {
  const around = ancestorsOf(file, call)
  const at = around.findIndex((node) => siblings.includes(node))
  const isAwaited = around[0]?.type === 'AwaitExpression' && !around.slice(0, at + 1).some(isFunction)
  return isAwaited ? around[at] : undefined
}
