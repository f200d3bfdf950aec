import { emitsDeclarations } from '../../init/compiler.js'
import { exportAfter, freeName, insertAfter } from '../../init/statements.js'
import { type AppWiring, importType } from '../../init/wiring.js'
import { configValue } from '../../source/config.js'
import { importName } from '../../source/imports.js'
import { ancestorsOf, constantFor, isFunction, placeOf } from '../../source/places.js'
import type { SourceFile } from '../../source/source-file.js'
import { as, type CallNode, endOf } from '../../source/syntax.js'
import { nameOf, ownerOf } from '../../source/values.js'
import { CannotEdit } from '../orm.js'
import { ENTITY } from './schema.js'
import { initializeCalls, listMigrations } from './wire/data-sources.js'
import { typeormModule, wireNest } from './wire/nest-module.js'

const MODULE = 'keywright/typeorm'
const BY_HAND = `import { keywright } from '${MODULE}'\n\nconst kw = await keywright(dataSource)`
const AFTER = 'Add this at start-up, after initialize() and any migrations'
const REFUSED_DRIVER =
  /\btype:\s*['"`](mongodb|mssql|oracle|sap|spanner|cockroachdb|aurora-\w+|sqljs|capacitor|cordova|expo|nativescript|react-native)['"`]/

export function wire(wiring: AppWiring): void {
  const entities = wiring.sources(ENTITY)
  wiring.schemaFiles.push(...entities.map(({ path }) => wiring.shown(path)))
  const declaring = wiring.sources(/new (\w+\.)?DataSource\(/)
  if (wiring.isDone) return
  listMigrations(wiring, declaring)
  const roots = wiring.sources(/TypeOrmModule\s*\.forRoot/)
  // Under TypeOrmModule, any other data source is the one for TypeORM's command line.
  const starts = roots.length > 0 ? [] : wiring.sources(/\.initialize\(\)/)
  // Which call starts that data source is not known, so none is wired.
  const refused = [...declaring, ...roots].map(({ text }) => REFUSED_DRIVER.exec(text)?.[1]).find(Boolean)
  const assertSupported = (): void => {
    if (refused)
      throw new CannotEdit(
        `Keywright does not support the "${refused}" driver. Add this only for other data sources`,
      )
  }
  for (const file of roots)
    wiring.attempt(file, typeormModule(file).trimEnd(), () => {
      assertSupported()
      wireNest(wiring, file, roots.length)
    })
  const calls = starts.flatMap((file) => initializeCalls(file, declaring).map((_call, at) => ({ file, at })))
  const migrator = wiring
    .sources(/\.runMigrations\(/)
    .find((file) => !/\.initialize\(|MigrationExecutor/.test(file.text))
  for (const { file, at } of calls)
    wiring.attempt(file, BY_HAND, () => {
      assertSupported()
      if (migrator)
        throw new CannotEdit(
          `${wiring.shown(migrator.path)} runs migrations once the data source is started. ${AFTER}`,
        )
      const keywright = importName(file, MODULE, 'keywright')
      wireCall(wiring, file, keywright, () => initializeCalls(file, declaring)[at] as CallNode)
    })
  if (roots.length + calls.length === 0) wiring.leave(`No call of initialize() is found. ${AFTER}`, BY_HAND)
  if (entities.some(({ text }) => /@VersionColumn\b|\bversion:\s*true/.test(text)))
    wiring.notes.push(
      'Saves of entities with a version column are now checked, and a stale one throws STALE_VERSION.',
    )
}

function wireCall(wiring: AppWiring, file: SourceFile, keywright: string, find: () => CallNode): void {
  const call = find()
  const { statement, siblings, between, isTopLevel } = placeOf(file, call)
  const receiver = ownerOf(call.callee)
  const isAwaited = between[0]?.type === 'AwaitExpression'
  const isStatement = isAwaited && between.length === 1 && statement.type === 'ExpressionStatement'
  const named = receiver && /^[\w$.#]+$/.test(file.textOf(receiver)) ? file.textOf(receiver) : undefined
  const isDeclared = isAwaited && between.slice(1).every(({ type }) => type.startsWith('VariableDeclar'))
  const source = isStatement ? named : isDeclared ? constantFor(file, call) : undefined
  const migrations = file.callsTo(/^(runMigrations|synchronize)$/)
  const later = migrations.map((each) => placeOf(file, each))
  if (isTopLevel && !isAwaited && configValue(file, 'migrations') && /\bexport/.test(file.text))
    throw new CannotEdit(
      `TypeORM's command line also loads this file, before Keywright's tables exist. ${AFTER}`,
    )
  // Keywright's tables may be made by those very migrations.
  if (later.some((place) => place.between[0]?.type !== 'AwaitExpression' || place.between.some(isFunction)))
    throw new CannotEdit(`The file also runs migrations. ${AFTER}`)
  if (later.some((place) => source === undefined || place.siblings !== siblings)) {
    const [only, ...others] = later
    const inCallback = only && others.length === 0 && !only.isTopLevel && only.between.length === 1
    if (!named || !inCallback || !followsIn(file, call, only.statement))
      throw new CannotEdit(`The file also runs migrations. ${AFTER}`)
    insertAfter(file, only.statement, `await ${keywright}(${named})`)
    return
  }
  if (source === undefined) {
    const name = freeName(file, 'source')
    const following = /^\s*\n[ \t]*(?=\.)/.exec(file.text.slice(endOf(call)))?.[0] ?? ''
    file.insert(endOf(call), `${following}.then((${name}) => ${keywright}(${name}).then(() => ${name}))`)
    return
  }
  const at = Math.max(
    ...[statement, ...later.map((place) => place.statement)].map((each) => siblings.indexOf(each)),
  )
  if (!isTopLevel) {
    insertAfter(file, siblings[at] ?? statement, `await ${keywright}(${source})`)
    return
  }
  const type = emitsDeclarations(wiring.context.project, file) ? importType(file, MODULE, 'Keywright') : ''
  exportAfter(file, file.program.body[at] ?? statement, 'kw', `await ${keywright}(${source})`, type)
}

/** Whether a statement is directly in the callback of `call.then(...)`. */
function followsIn(file: SourceFile, call: CallNode, statement: { type: string }): boolean {
  const [, , then] = ancestorsOf(file, statement)
  const callee = as(as(then, 'CallExpression')?.callee, 'MemberExpression')
  return callee?.object === call && nameOf(callee) === 'then'
}
