/**
 * Refuses the writes that would change what a version guards and leave it as it is, so that a second writer with
 * that version would succeed too. A middleware can rewrite a statement, but cannot add the one that is missing.
 */
import { KeywrightError } from '@keywright/core'
import { uncheckable } from '@keywright/sql/internal'
import { defineAnnotation } from '@prisma/orm-framework/components/runtime'
import type { DeleteAst, InsertAst, UpdateAst } from '@prisma/orm-postgres/relational-core/ast'
import type { ModelTable } from '../contract/table.js'
import { type CallPreparation, filterOf, isVersioned, type OrmCall } from './checks.js'

type Configure = (meta: { annotate(annotation: unknown): void }) => void

const preparedMark = defineAnnotation<CallPreparation>()({ namespace: 'keywright', applicableTo: ['write'] })

/** The last argument of a collection's write, which now also tells the middleware that Keywright prepared the call. */
export function prepared(returns: CallPreparation['returns'], configure: unknown): Configure {
  return (meta) => {
    meta.annotate(preparedMark({ returns }))
    if (configure !== undefined) (configure as Configure)(meta)
  }
}

export function preparationOf(call: {
  readonly annotations: ReadonlyMap<string, unknown>
}): CallPreparation | undefined {
  return preparedMark.read(call)
}

/**
 * A collection that was built by hand leaves a row alone if only its relations change. So once such a call has
 * found a row by its version, its next write has to be to that row.
 */
export function assertWritesLockedRow(
  call: OrmCall,
  table: ModelTable | undefined,
  write: InsertAst | UpdateAst | DeleteAst,
): void {
  if (call.prepared) return
  for (const locked of call.locked) {
    if (locked === table && write.kind !== 'insert' && !mayBeRelative(table, write)) continue
    throw uncheckable(
      locked,
      'a collection that was built by hand does not raise it when related rows change',
      'Write through db.orm or tx.orm, and give your own classes to the client as { collections }.',
    )
  }
}

/** In a table that refers to itself, only the version in its filter tells the row's own write from a nested one. */
function mayBeRelative(table: ModelTable, write: UpdateAst | DeleteAst): boolean {
  const refersToItself = [...table.relations.values()].some(({ to }) => to === table)
  return refersToItself && isVersioned(table) && !filterOf(table, write.table, write.where).version
}

/** For an update of a variant's own table by the SQL builder. The version is in the table of `base`. */
export function assertBaseHasNoVersion(variant: ModelTable, base: ModelTable | undefined): void {
  if (!isVersioned(base)) return
  throw new KeywrightError(
    'UNSAFE_WRITE',
    `This update of "${variant.table.name}" would not raise the version of "${base.name}", so an older copy could overwrite it. Update "${variant.name}" through db.orm.`,
    { entity: base.name },
  )
}
