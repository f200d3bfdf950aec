/**
 * Every statement of the ORM and of the SQL builder passes here, after the application's own middleware. Its shape
 * is rewritten when it is compiled, its values are set when it runs, and a check is judged when it has ended.
 */
import { type Engine, run, type Session, type Task } from '@keywright/sql/internal'
import type { SqlMiddleware, SqlMiddlewareContext } from '@prisma/orm-postgres/family-runtime'
import type { AnyQueryAst } from '@prisma/orm-postgres/relational-core/ast'
import type { ModelTables } from '../contract/tables.js'
import {
  type CallPreparation,
  checkFind,
  checkWrite,
  isVersioned,
  type OrmCall,
  type Rewritten,
  type VersionCheck,
} from './checks.js'
import { type CheckedRun, checkedRun, explain, missOf, type ReadRows } from './misses.js'
import { fillRows, fillsRows, withParameters } from './new-rows.js'
import { keyParametersOf, spellKeys } from './spelled-keys.js'
import { assertBaseHasNoVersion, assertWritesLockedRow, preparationOf } from './unraised.js'
import { checkUpsert } from './upserts.js'
import { RunValues } from './values.js'

type Context = Pick<SqlMiddlewareContext, 'scope' | 'inTransaction'> & { readonly parent: object | undefined }

export interface MiddlewareNeeds {
  readonly tables: ModelTables
  readonly engine: Engine
  /** Reads on the client's pool. */
  readonly read: ReadRows
  /** On the client's pool. */
  readonly pooled: () => Session
  /** On a connection of Keywright's own, for a statement whose caller may hold the pool's last one. */
  readonly apart: Session
}

/** The lane of the plans that `db.sql` builds. */
const SQL_BUILDER = 'dsl'

function holdsConnection(context: Context): boolean {
  return context.scope !== 'runtime' || context.inTransaction()
}

/** Tells by its text, at little cost, whether a statement can concern one of these tables. */
function mentionOf(tables: ModelTables): RegExp {
  const names = tables.all
    .filter((table) => table.keyColumns.size > 0 || table.version)
    .map(({ table }) => table.name.replaceAll('"', '""').replace(/\W/g, '\\$&'))
  return new RegExp(`"(?:${names.join('|')})"`)
}

export function middlewareOf({ tables, engine, read, pooled, apart }: MiddlewareNeeds): SqlMiddleware {
  const mention = mentionOf(tables)
  const checks = new WeakMap<object, VersionCheck>()
  const runs = new WeakMap<object, CheckedRun>()
  /** Every transaction and savepoint. Those that the ORM opened for one call have that call. */
  const transactions = new WeakMap<object, OrmCall | undefined>()
  const preparedCalls = new WeakMap<object, CallPreparation | undefined>()

  function rewrite(ast: AnyQueryAst, lane: string, { parent }: Context): Rewritten<AnyQueryAst> | undefined {
    const call = parent && transactions.get(parent)
    if (ast.kind === 'select') {
      const table = call && ast.from?.kind === 'table-source' ? tables.of(ast.from) : undefined
      return call && isVersioned(table) ? checkFind(table, ast, call) : undefined
    }
    if (ast.kind !== 'insert' && ast.kind !== 'update' && ast.kind !== 'delete') return undefined
    const table = tables.of(ast.table)
    if (call) assertWritesLockedRow(call, table, ast)
    if (ast.kind === 'update' && table && lane === SQL_BUILDER)
      assertBaseHasNoVersion(table, tables.baseOf(table))
    if (ast.kind !== 'insert') return isVersioned(table) ? checkWrite(table, ast, call) : undefined
    if (!table) return undefined
    const checked = isVersioned(table) ? checkUpsert(table, ast) : { ast }
    return checked.ast.kind === 'insert' ? { ...checked, ast: withParameters(table, checked.ast) } : checked
  }

  function* setValues(ast: AnyQueryAst, values: RunValues, context: Context): Task<void> {
    const session = holdsConnection(context) ? apart : pooled()
    yield* spellKeys(engine, keyParametersOf(tables, ast), values, session)
    const table = ast.kind === 'insert' ? tables.of(ast.table) : undefined
    if (ast.kind === 'insert' && table && fillsRows(table))
      yield* fillRows(engine, table, ast, values, session)
    const check = checks.get(ast)
    if (check) runs.set(context, checkedRun(check, values))
  }

  const keys: SqlMiddleware = {
    name: 'keywright',
    familyId: 'sql',
    async beforeCompile(draft, context) {
      const rewritten = rewrite(draft.ast, draft.meta.lane, context)
      if (!rewritten) return undefined
      if (rewritten.check) checks.set(rewritten.ast, rewritten.check)
      return { ast: rewritten.ast, meta: draft.meta }
    },
    beforeEncode({ ast, sql }, context, mutator) {
      if (ast.kind === 'raw-query' || !mutator || !mention.test(sql)) return undefined
      return run(setValues(ast, new RunValues(mutator), context))
    },
  }
  if (!tables.managed.some(isVersioned)) return keys

  return {
    ...keys,
    async activityStarted(activity, context) {
      if (activity.kind === 'orm-call') preparedCalls.set(context, preparationOf(activity))
      if (activity.kind !== 'transaction') return
      // The application's own transactions have no parent, and its savepoints have a transaction.
      const { parent } = context
      const isOfCall = parent !== undefined && !transactions.has(parent)
      transactions.set(
        context,
        isOfCall ? { locked: new Set(), prepared: preparedCalls.get(parent) } : undefined,
      )
    },
    async activityEnded(_activity, result, context) {
      const checked = runs.get(context)
      if (!checked || result.kind !== 'statement' || result.outcome !== 'succeeded') return
      if (result.returns === 'rows' && result.rowCount > 0) return
      if (result.returns === 'stats' && result.stats?.affectedRows) return
      const miss = missOf(checked)
      throw holdsConnection(context) ? miss : await explain(miss, read)
    },
  }
}
