// SQLite has no conditional schema change. So where the change has run, a generated migration still rebuilds its
// tables, but into what they are already: each row is copied as it is, and no other row is written. It first checks
// that they are exactly as the change leaves them. Only a column that is added or dropped in place has no such form.
import { columnOf, sameSet, sameTable } from '../../catalog/lookup.js'
import type { Table } from '../../catalog/model.js'
import { is } from '../../catalog/sql-text/tokens.js'
import type { Edit } from '../../changes/draft/reshape.js'
import type { Step } from '../../changes/draft/step.js'
import type { JournalledMigration } from '../generated.js'
import { rowidOf } from './create-table.js'
import { rebuildOrder } from './locking.js'
import { LOCK, objectsOf, Rebuild } from './rebuild.js'
import { KEEP_NAMES, redirected } from './redirected.js'
import { isStored, type SchemaObject } from './same-text.js'
import { syntax, tokenize } from './syntax.js'

const { literal, quote } = syntax

/** It has a row while the migration runs on a database that has had its change. */
const HAD = 'keywright_had'
const HAS_HAD = `exists (select 1 from ${HAD})`
const IS_DUE = `not ${HAS_HAD}`

/** `steps` as they change nothing where the change has run, or else stop there. */
export function skipping(migration: JournalledMigration, steps: readonly Step[]): Step[] {
  const { catalog, tables, isSetUp, hasRun, stopIfRun } = migration
  const edits = tables.map(({ before, after }): Edit => ({ before, after, values: new Map() }))
  const isRebuilt = steps.some(({ frozen }) => frozen)
  const order = isRebuilt ? rebuildOrder(catalog, edits) : []
  const rebuilds = order.map((edit, at) => new Rebuild(edit, at + 1, order))
  const objects = (table: Table): SchemaObject[] =>
    objectsOf(table).filter(({ kind }) => isRebuilt || kind === 'trigger')
  const touched = isRebuilt ? order : edits
  const before = touched.flatMap((edit) => objects(edit.before))
  const after = touched.flatMap((edit) => objects(edit.after))
  const added = namedOnlyIn(after, before)
  const canKeepNames = steps.some(({ sql }) => sql.includes(KEEP_NAMES))
  const differences = [
    ...[...after, ...redirected(catalog, order, canKeepNames).objects].map(
      (object) => `not ${isStored(object)}`,
    ),
    ...namedOnlyIn(before, after).map(isPresent),
    ...order.map(
      ({ after }) =>
        `exists (${new Rebuild({ before: after, after, values: new Map() }, 0, order).differences()})`,
    ),
  ]
  const differs = anyOf(differences)
  // A migration that creates no journal cannot ask it. Its change replaces no keys, so the tables tell.
  const isHad = isSetUp ? `exists (${hasRun})` : `not ${differs}`
  if (!isRebuilt && edits.some(altersColumns)) {
    const columns = edits.flatMap(({ after }) =>
      after.columns.map(({ name }) => `not ${hasColumn(after, name)}`),
    )
    return [stopIfRun(isSetUp ? isHad : `${isHad} and not ${anyOf(columns)}`), ...steps]
  }

  const wide = rebuilds.flatMap(({ old }, at) => standIns(order[at] as Edit, old))
  const compiling = (statement: string): string =>
    wide.length > 0 && /^(select|insert|update|delete) /.test(statement)
      ? `with ${wide.join(', ')}\n${statement}`
      : statement
  const firstCopy = steps.findIndex(({ rewrites }) => rewrites)
  const conditional = (step: Step, at: number): Step => {
    // The checks of the copies hold in either case.
    if (step.kind === 'guard')
      return isRebuilt && at > firstCopy ? step : { ...step, sql: step.sql.map(checkIfDue).map(compiling) }
    const rebuild = step.rewrites && rebuilds.find((each) => step.table && sameTable(each.table, step.table))
    if (!rebuild) return { ...step, sql: step.sql.map(ifDue).map(compiling) }
    // What comes before the copy carries the table's counter over.
    const sql = [
      ...step.sql.slice(0, -1),
      ...step.sql.slice(-1).map(ifDue).map(compiling),
      rebuild.copyUnchanged(HAS_HAD),
    ]
    return { ...step, sql }
  }
  const makeWay = work(
    'Drops what is about to be created, where the change has run.',
    added.map(dropIfExists),
  )
  const first = steps.findIndex(({ kind, frozen }) => kind !== 'guard' && (frozen || !isRebuilt))
  return [
    work('Finds out whether this database has had the change. If so, the rest leaves everything as it is.', [
      `drop table if exists ${HAD}`,
      `create table ${HAD} as select 1 as had where ${isHad}`,
    ]),
    stopIfRun(`${HAS_HAD} and ${differs}`),
    ...(added.length > 0 ? [namesAreFree(added)] : []),
    ...steps.flatMap((step, at) => [...(at === first ? [makeWay] : []), conditional(step, at)]),
    work('Drops the work table that held the answer.', [`drop table ${HAD}`]),
  ]
}

/** Neither `add column` nor `drop column` has a conditional form. */
function altersColumns({ before, after }: Edit): boolean {
  return !sameSet(
    before.columns.map(({ name }) => name),
    after.columns.map(({ name }) => name),
  )
}

/** A statement must compile even where it does nothing. These tables stand in for those that lose a column. */
function standIns({ before, after }: Edit, old: string): string[] {
  const gone = before.columns.filter(({ name }) => !columnOf(after, name))
  if (gone.length === 0) return []
  const rowid = rowidOf(before)
  // Of two columns with one name, the first counts.
  const columns = [
    '*',
    ...gone.map(({ name }) => `null as ${quote(name)}`),
    ...(rowid ? [`${rowid} as ${rowid}`] : []),
  ]
  return [quote(before.name), old].map(
    (table) => `${table} as (select ${columns.join(', ')} from main.${table})`,
  )
}

/** The statement as it writes no row where the change has run, and minds nothing that is gone already. */
function ifDue(statement: string): string {
  const tokens = tokenize(statement)
  const [verb, noun] = tokens
  if (is(verb, 'drop') && is(noun, 'trigger', 'index')) return statement.replace(/^drop \w+ /, '$&if exists ')
  if (is(verb, 'update', 'delete')) {
    const where = tokens.find((token) => is(token, 'where'))
    if (!where) return `${statement} where ${IS_DUE}`
    return `${statement.slice(0, where.end)} ${IS_DUE} and (${statement.slice(where.end).trim()})`
  }
  if (!is(verb, 'insert', 'replace')) return statement
  const start = tokens.find((token) => is(token, 'select', 'values', 'with'))?.start
  const end = tokens.find((token, at) => is(token, 'on') && is(tokens[at + 1], 'conflict'))?.start
  const upsert = end === undefined ? '' : ` ${statement.slice(end)}`
  return `${statement.slice(0, start)}select * from (${statement.slice(start, end)}) where ${IS_DUE}${upsert}`
}

/** It still gives a value, which `script.ts` counts. */
function checkIfDue(check: string): string {
  return `select coalesce((${check} where ${IS_DUE}), '')`
}

function namesAreFree(objects: readonly SchemaObject[]): Step {
  const problem = 'Keywright: an index or trigger has a name that this migration needs. Generate it again.'
  return {
    kind: 'guard',
    lock: 'none',
    reason: 'Checks that the names of new indexes and triggers are free.',
    sql: [syntax.guard(`select 1 where ${IS_DUE} and ${anyOf(objects.map(isPresent))}`, problem)],
  }
}

function namedOnlyIn(objects: readonly SchemaObject[], others: readonly SchemaObject[]): SchemaObject[] {
  const known = new Set(others.map(({ kind, name }) => `${kind} ${name}`))
  return objects.filter(({ kind, name }) => !known.has(`${kind} ${name}`))
}

function isPresent({ kind, name }: SchemaObject): string {
  return `exists (select 1 from sqlite_master where type = '${kind}' and name = ${literal(name)} collate nocase)`
}

function hasColumn(table: Table, name: string): string {
  return `exists (select 1 from pragma_table_xinfo(${literal(table.name)}) where name = ${literal(name)})`
}

function dropIfExists({ kind, name }: SchemaObject): string {
  return `drop ${kind} if exists ${quote(name)}`
}

/** A chain of `or` would pass SQLite's limit on the depth of an expression. */
function anyOf(conditions: readonly string[]): string {
  return `(1 in (${conditions.join(',\n  ')}))`
}

function work(reason: string, sql: readonly string[]): Step {
  return { kind: 'schema', reason, sql, lock: LOCK }
}
