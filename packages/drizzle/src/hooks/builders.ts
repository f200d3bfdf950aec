import { KeywrightError } from '@keywright/core'
import { assertFloor, ORM_FLOORS } from '@keywright/sql/internal'
import type { SQL, Table } from 'drizzle-orm'
import { npmVersion } from 'drizzle-orm/version'
import { isManaged, versionOf } from '../columns/declaration.js'
import type { WriteBuilders } from '../columns/kits.js'
import type { DrizzleDb } from '../database.js'
import { handleFor } from '../handles.js'
import { insertOutsidePlan, prepareInsert } from '../writes/insert.js'
import { assertChecked, checksItself } from '../writes/required.js'
import { prepareUpdate, updateOutsidePlan } from '../writes/update.js'
import { addConflictUpdate, type OnConflict } from '../writes/upsert.js'
import { drizzleChanged, wrapOnce } from './changed.js'
import { sqlBuilderOf } from './database.js'
import { failing, type Prepared } from './prepared.js'
import { isSettled, type Prepare, type WriteBuilder } from './write-builder.js'

interface Hooks {
  prepare(builder: WriteBuilder, prepare: Prepare): Prepared
  /** For a statement that is not run: its SQL is looked at, or is `embedded` in another statement. */
  outsidePlan<T>(builder: WriteBuilder, embedded: boolean, print: (builder: WriteBuilder) => T): T
}

type Own<Result> = (this: WriteBuilder, ...args: unknown[]) => Result
type BuildDelete = (this: object, config: { readonly table: Table; readonly where?: SQL }) => SQL

/** In Drizzle 1 the builders that run statements are subclasses. Each entry point calls this as it loads. */
export function buildersIn(core: object, family: 'Pg' | 'MySql' | 'SQLite'): WriteBuilders {
  assertFloor(ORM_FLOORS.drizzle, npmVersion)
  const classes = core as Readonly<Record<string, { prototype: object } | undefined>>
  const prototypeOf = (kind: string): object => {
    const type = classes[`${family}Async${kind}Base`] ?? classes[`${family}${kind}Base`]
    if (!type) throw drizzleChanged(`${family}${kind}Base`)
    return type.prototype
  }
  return { insert: prototypeOf('Insert'), update: prototypeOf('Update') }
}

/** Adapts all inserts and updates of tables that have one of Keywright's columns. Others are left alone. */
export function guardBuilders({ insert, update }: WriteBuilders): void {
  guard(insert, { prepare: prepareInsert, outsidePlan: insertOutsidePlan })
  guard(update, { prepare: prepareUpdate, outsidePlan: updateOutsidePlan })
  wrapOnce<OnConflict>(
    insert,
    'onDuplicateKeyUpdate' in insert ? 'onDuplicateKeyUpdate' : 'onConflictDoUpdate',
    (onConflict) =>
      function (update): WriteBuilder {
        return isOurs(this) ? addConflictUpdate(this, update, onConflict) : onConflict.call(this, update)
      },
  )
}

/** A delete has no `$onUpdate`, and so would pass `version({ required: true })`. */
export function guardDeletes(db: DrizzleDb): void {
  wrapOnce<BuildDelete>(
    sqlBuilderOf(db),
    'buildDeleteQuery',
    (build) =>
      function (config): SQL {
        const { declaration } = versionOf(config.table) ?? {}
        if (declaration?.required && !checksItself(config.table, config.where)) {
          assertChecked(declaration.table, 'kw.remove')
        }
        return build.call(this, config)
      },
  )
}

function isOurs(builder: WriteBuilder): boolean {
  return !isSettled(builder) && isManaged(builder.config.table)
}

function guard(prototype: object, hooks: Hooks): void {
  // Drizzle 0.45 has no `_prepare` on MySQL.
  wrapOnce<Own<Prepared>>(
    prototype,
    '_prepare' in prototype ? '_prepare' : 'prepare',
    (original) =>
      function (...args): Prepared {
        if (!isOurs(this)) return original.apply(this, args)
        const [name, ...rest] = args
        const prepare: Prepare = (builder, variant) =>
          original.apply(
            builder,
            variant && typeof name === 'string' ? [`${variant} ${name}`, ...rest] : args,
          )
        return rejectingRefusals(this, () => hooks.prepare(this, prepare))
      },
  )
  for (const method of ['getSQL', 'toSQL']) {
    wrapOnce<Own<unknown>>(
      prototype,
      method,
      (original) =>
        function (...args): unknown {
          const print = (builder: WriteBuilder): unknown => original.apply(builder, args)
          return isOurs(this) ? hooks.outsidePlan(this, method === 'getSQL', print) : print(this)
        },
    )
  }
}

function rejectingRefusals(builder: WriteBuilder, prepare: () => Prepared): Prepared {
  try {
    return prepare()
  } catch (error) {
    const asynchronous = handleFor(builder, builder.config.table)?.sessions.synchronous === false
    if (asynchronous && error instanceof KeywrightError) return failing(error)
    throw error
  }
}
