// Puts `withKeywright(...)` around each call that makes a database. That waits for nothing and leases nothing until
// the first insert, so it fits wherever the call is: in a function, a cache, a provider or a script that migrates.
import { emitsDeclarations } from '../../init/compiler.js'
import { importsOf } from '../../init/imported.js'
import { exportAfter, hasFixedExports, isExported } from '../../init/statements.js'
import { type AppWiring, importType } from '../../init/wiring.js'
import { importName } from '../../source/imports.js'
import { ancestorsOf, constantFor, isFunction, mayBeAbsent, placeOf } from '../../source/places.js'
import type { SourceFile } from '../../source/source-file.js'
import { type CallNode, endOf, startOf } from '../../source/syntax.js'
import { CannotEdit } from '../orm.js'
import { type DrizzleConfig, readConfig } from './config.js'
import { databasesIn, onlyMigrates, wrapperOf } from './wire/databases.js'
import { givenSchema, importSchema, schemaEntries } from './wire/schema-option.js'

const MODULE = 'keywright/drizzle'
const BY_HAND = `import { withKeywright } from '${MODULE}'\n\nconst db = withKeywright(drizzle(connection), { schema })`
const LIKE_THIS = 'Make the database like this'

export function wire(wiring: AppWiring): void {
  const { dialect } = wiring.context.catalog
  const config = readConfig(wiring.context)
  const entries = schemaEntries(config)
  wiring.schemaFiles.push(...entries.map(({ path }) => wiring.shown(path)))
  if (wiring.isDone) return
  const files = wiring
    .sources(/drizzle-orm\//)
    .filter((file) => databasesIn(file, dialect).some((call) => !onlyMigrates(file, call)))
  if (files.length === 0) wiring.leave(`No call of drizzle() is found in this package. ${LIKE_THIS}`, BY_HAND)
  for (const file of files) {
    const nextBare = (): CallNode | undefined =>
      databasesIn(file, dialect).find((call) => !wrapperOf(file, call) && !onlyMigrates(file, call))
    if (!nextBare()) continue
    wiring.attempt(file, BY_HAND, () => {
      while (nextBare()) wrap(wiring, config, file, nextBare as () => CallNode)
      offerHandle(wiring, file, () => databasesIn(file, dialect))
    })
  }
}

/** `call` gives the call as it now stands: an edit makes nodes stale. */
function wrap(wiring: AppWiring, config: DrizzleConfig, file: SourceFile, call: () => CallNode): void {
  const entries = givenSchema(file, call()) ? undefined : schemaEntries(config)
  if (entries?.length === 0) throw new CannotEdit(`No schema file is found. ${LIKE_THIS}`)
  const leadsHere = (other: SourceFile): boolean =>
    other.path === file.path || importsOf(other, file.path).length > 0
  if (entries && config.files.some(leadsHere))
    throw new CannotEdit(
      'The schema needs this file, which therefore cannot import it. Move the database to a file of its own, and make it like this',
    )
  const withKeywright = importName(file, MODULE, 'withKeywright')
  const options = entries ? `, ${importSchema(wiring.context.project, file, entries)}` : ''
  if (entries && entries.length > 1)
    wiring.notes.push(`Add any new schema file to withKeywright() in ${wiring.shown(file.path)}.`)
  const made = call()
  if (ancestorsOf(file, made).some(isFunction))
    wiring.notes.push(
      'A database is made in a function. If that runs for each request, keep its result, or choose keys that need no lease, such as uuidv7().',
    )
  file.splice(startOf(made), endOf(made), `${withKeywright}(${file.textOf(made)}${options})`)
}

/** Exports `kw` beside a database that is exported. Of any other, it says how to get the handle. */
function offerHandle(wiring: AppWiring, file: SourceFile, calls: () => CallNode[]): void {
  const exported = (): CallNode | undefined =>
    calls()
      .flatMap((call) => wrapperOf(file, call) ?? [])
      .find((db) => {
        const { isTopLevel, between } = placeOf(file, db)
        return isTopLevel && constantFor(file, db) && isExported(file, db) && !between.some(mayBeAbsent)
      })
  const found = exported()
  // Another side of a choice may be a database of another dialect, which has no handle.
  const isAlone = databasesIn(file).length === calls().length
  if (!found || !isAlone || hasFixedExports(file) || /\bkeywrightOf\b/.test(file.text)) {
    wiring.notes.push(
      `For kw.update, key maps and the other methods of kw, call keywrightOf(db) of '${MODULE}'.`,
    )
    return
  }
  const db = constantFor(file, found)
  const keywrightOf = importName(file, MODULE, 'keywrightOf')
  const declares = emitsDeclarations(wiring.context.project, file)
  const type = declares ? `${importType(file, MODULE, 'Keywright')}<typeof ${db}>` : undefined
  exportAfter(file, placeOf(file, exported() as CallNode).statement, 'kw', `${keywrightOf}(${db})`, type)
}
