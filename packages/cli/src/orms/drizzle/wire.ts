import { allowsTopLevelAwait, emitsDeclarations } from '../../init/compiler.js'
import { importsOf } from '../../init/imported.js'
import { exportAfter, freeName, insertAfter } from '../../init/statements.js'
import { type AppWiring, importType } from '../../init/wiring.js'
import { bindingsOf, importName } from '../../source/imports.js'
import {
  type CodePlace,
  choiceAround,
  constantFor,
  isFunction,
  mayBeAbsent,
  placeOf,
} from '../../source/places.js'
import type { SourceFile } from '../../source/source-file.js'
import { as, type CallNode, endOf, type Node, startOf } from '../../source/syntax.js'
import { nameOf } from '../../source/values.js'
import { CannotEdit } from '../orm.js'
import { type DrizzleConfig, readConfig } from './config.js'
import { SYNCHRONOUS_MIGRATOR } from './dialects.js'
import { provideHandle, providerOf } from './wire/nest-provider.js'
import { givenSchema, importSchema, schemaEntries } from './wire/schema-option.js'

const MODULE = 'keywright/drizzle'
const BY_HAND = `import { keywright } from '${MODULE}'\n\nconst kw = await keywright(db, { schema })`
const ONCE = 'Add this once at start-up, after any migrations and before the first query'
const MIGRATOR = /drizzle-orm\/[\w/-]+\/migrator/

interface DatabaseSite {
  readonly file: SourceFile
  /** The first call that makes the database, as it now stands: an edit makes nodes stale. */
  call(): CallNode
  readonly hasSchema: boolean
}

export function wire(wiring: AppWiring): void {
  const config = readConfig(wiring.context)
  const entries = schemaEntries(config)
  wiring.schemaFiles.push(...entries.map(({ path }) => wiring.shown(path)))
  if (wiring.isDone) return
  const sites = wiring
    .sources(/drizzle-orm\//)
    .flatMap((file) =>
      databasesIn(file).map((calls, at) => ({
        file,
        call: () => databasesIn(file)[at]?.[0] as CallNode,
        hasSchema: calls.every((call) => givenSchema(file, call) !== undefined),
      })),
    )
    .filter((site) => !onlyMigrates(site))
  const shared = sites.filter(({ file, call }) => isExported(file, call()) || providerOf(file, call()))
  const isMain = (site: DatabaseSite): boolean =>
    sites.length === 1 || (shared.length === 1 && shared[0] === site)
  for (const site of sites)
    wiring.attempt(site.file, BY_HAND, () => {
      const { hasSchema } = site
      if (!hasSchema && !isMain(site))
        throw new CannotEdit('The project makes several databases. If this one holds your tables, add this')
      if (!hasSchema && entries.length === 0) throw new CannotEdit(`No schema file is found. ${ONCE}`)
      wireSite(wiring, config, site, hasSchema ? [] : entries)
    })
  if (sites.length === 0) wiring.leave(`No call of drizzle() is found. ${ONCE}`, BY_HAND)
}

/** Each database with the calls that may make it: two in `local ? drizzle(a) : drizzle(b)`. */
function databasesIn(file: SourceFile): CallNode[][] {
  const calls = (name: string): CallNode[] => {
    const locals = bindingsOf(file).filter(
      ({ module, imported }) => module.startsWith('drizzle-orm/') && imported === name,
    )
    return file
      .findAll('CallExpression')
      .filter(({ callee }) => locals.some(({ local }) => local === as(callee, 'Identifier')?.name))
  }
  // Where there are replicas, the application uses what joins them.
  const joined = calls('withReplicas')
  const databases = new Map<Node, CallNode[]>()
  for (const call of joined.length > 0 ? joined : calls('drizzle')) {
    const choice = choiceAround(file, call)
    databases.set(choice, [...(databases.get(choice) ?? []), call])
  }
  return [...databases.values()]
}

function isExported(file: SourceFile, call: CallNode): boolean {
  const name = constantFor(file, call)?.replaceAll('$', '\\$')
  const listed = new RegExp(`(export\\s*\\{|export default |exports\\b)[^\\n(]*\\b${name}\\b`)
  return (
    placeOf(file, call).statement.type.startsWith('Export') || (name !== undefined && listed.test(file.text))
  )
}

/** A script that migrates must start on a database that lacks Keywright's tables. */
function onlyMigrates({ file, call }: DatabaseSite): boolean {
  if (!MIGRATOR.test(file.text) || isExported(file, call()) || providerOf(file, call())) return false
  const name = constantFor(file, call())
  const members = new Set<Node>(
    file.findAll('MemberExpression').flatMap((node) => (nameOf(node) === '$client' ? node.object : [])),
  )
  const uses = file.findAll('Identifier').filter((node) => node.name === name && !members.has(node))
  return uses.length <= 1 + file.callsTo(/^migrate$/).length
}

function wireSite(
  wiring: AppWiring,
  config: DrizzleConfig,
  site: DatabaseSite,
  entries: readonly SourceFile[],
): void {
  const { project } = wiring.context
  const { file, call } = site
  const imports = (other: SourceFile): boolean => importsOf(other, file.path).length > 0
  if (config.path !== undefined && config.files.some((other) => other.path === file.path || imports(other)))
    throw new CannotEdit(`drizzle-kit loads this file with the schema, so it must not connect. ${ONCE}`)
  const migrator = wiring.sources(MIGRATOR).find(imports)
  if (migrator)
    throw new CannotEdit(
      `${wiring.shown(migrator.path)} migrates through this database, before Keywright's tables exist. ${ONCE}`,
    )
  if (placeOf(file, call()).between.some(mayBeAbsent))
    throw new CannotEdit(`The database may be absent. ${ONCE}`)
  const keywright = importName(file, MODULE, 'keywright')
  const options = entries.length > 0 ? `, ${importSchema(project, file, entries)}` : ''
  if (entries.length > 1)
    wiring.notes.push(`Add any new schema file to the call of keywright() in ${wiring.shown(file.path)}.`)
  if (providerOf(file, call())) {
    provideHandle(wiring, file, call, (db) => `${keywright}(${db}${options})`)
    return
  }
  const isTopLevel = placeOf(file, call()).isTopLevel
  const type =
    isTopLevel && emitsDeclarations(project, file) ? importType(file, MODULE, 'Keywright') : undefined
  const db = nameDatabase(file, call)
  const { statement, siblings } = placeOf(file, call())
  const migrations = file.callsTo(/^migrate$/).map((each) => placeOf(file, each))
  const waits = isTopLevel ? allowsTopLevelAwait(project, file) : runsOnce(file, statement)
  const hasEnded = ({ between }: CodePlace): boolean =>
    SYNCHRONOUS_MIGRATOR.test(file.text)
      ? !between.some(isFunction)
      : between.length === 1 && between[0]?.type === 'AwaitExpression'
  if (migrations.some((place) => place.siblings !== siblings || !hasEnded(place)))
    throw new CannotEdit(`The file also runs migrations. ${ONCE}`)
  const last = [statement, ...migrations.map((place) => place.statement)]
    .sort((a, b) => endOf(a) - endOf(b))
    .at(-1) as Node
  const handle = `${keywright}(${db}${options})`
  if (!isTopLevel && !waits)
    throw new CannotEdit(`The database is made in a function that may run many times. ${ONCE}`)
  const handleType = type && `${type}<typeof ${db}>`
  if (!isTopLevel) insertAfter(file, last, `await ${handle}`)
  else if (waits) exportAfter(file, last, 'kw', `await ${handle}`, handleType)
  else {
    const name = exportAfter(file, last, 'kwReady', handle, handleType && `Promise<${handleType}>`)
    wiring.notes.push(
      `${wiring.shown(file.path)} cannot use a top-level await. Before the first query, write: const kw = await ${name}`,
    )
  }
}

/** The constant that holds the database. `export default drizzle()` is given one. */
function nameDatabase(file: SourceFile, call: () => CallNode): string {
  const known = constantFor(file, call())
  if (known !== undefined) return known
  const { statement, between } = placeOf(file, call())
  if (statement.type !== 'ExportDefaultDeclaration' || between.length > 0)
    throw new CannotEdit(`The database is not kept in a constant. ${ONCE}`)
  const name = freeName(file, 'db')
  const [start, end] = [startOf(statement), startOf(call())]
  insertAfter(file, statement, `export default ${name}`)
  file.splice(start, end, `const ${name} = `)
  return name
}

/** Whether a statement is directly in an asynchronous `main` that the file calls once, from its top level. */
function runsOnce(file: SourceFile, statement: Node): boolean {
  const functions = file.findAll('FunctionDeclaration', 'ArrowFunctionExpression', 'FunctionExpression')
  const owner = functions.find(({ body }) =>
    as(body, 'BlockStatement')?.body.some((each) => each === statement),
  )
  if (!owner?.async) return false
  const name = owner.type === 'FunctionDeclaration' ? owner.id?.name : constantFor(file, owner)
  const [call, ...others] = file
    .findAll('CallExpression')
    .filter(
      ({ callee }) => callee === owner || (name !== undefined && as(callee, 'Identifier')?.name === name),
    )
  const place = call && others.length === 0 ? placeOf(file, call) : undefined
  return place?.isTopLevel === true && !place.between.some(({ type }) => type.includes('Function'))
}
