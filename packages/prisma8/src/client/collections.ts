/**
 * The collection classes of the models through which a version can be written. They do what a middleware cannot:
 * see a call's arguments, and read in the caller's transaction after a write has lost.
 */
import { failureOf, isRecord, type Row, retryTransaction, uncheckable } from '@keywright/sql/internal'
import { Collection } from '@prisma/orm-postgres/orm-client'
import type { Contract } from '../contract/shape.js'
import type { ModelTable } from '../contract/table.js'
import type { ModelTables } from '../contract/tables.js'
import { isVersioned } from '../statements/checks.js'
import { explain } from '../statements/misses.js'
import { columnsNamedIn, filterFor, withChecks } from './first-row.js'
import { planOf } from './session.js'
import type { CollectionClass, ModelCollection } from './shape.js'

export type Collections = Readonly<Record<string, CollectionClass | undefined>>

/** The application's own classes, with Keywright's on top of them. */
export function collectionsOf(contract: Contract, tables: ModelTables, own: Collections = {}): Collections {
  const collections = { ...own }
  for (const table of tables.all) {
    const related = [...table.relations.values()].map((relation) => relation.to)
    if (table.isVariant || ![table, ...related].some(isVersioned)) continue
    const base = own[table.name] ?? (Collection as unknown as CollectionClass)
    collections[table.name] = checkedCollection(contract, tables, base)
  }
  return collections
}

function checkedCollection(contract: Contract, tables: ModelTables, Base: CollectionClass): CollectionClass {
  /** Models of one name in several schemas share a class. */
  const tableOf = ({ tableName, namespaceId }: ModelCollection): ModelTable =>
    tables.of({ name: tableName, namespaceId }) as ModelTable

  async function explained<T>({ ctx }: ModelCollection, write: Promise<T>): Promise<T> {
    try {
      return await write
    } catch (error) {
      if (failureOf(error) === 'retry') throw retryTransaction(error)
      throw await explain(error, (select) => ctx.runtime.query(planOf(contract, select)))
    }
  }

  // Prisma takes an instance of any subclass, so TypeScript's rule for mixins does not apply.
  const Parent = Base as new () => ModelCollection
  return class extends Parent {
    override async updateFirst(data: unknown, ...rest: unknown[]): Promise<unknown> {
      const table = tableOf(this)
      const { filters } = this.state
      const filter = isVersioned(table) && isRecord(data) ? filterFor(table, filters, data) : undefined
      const check = (given: unknown): unknown => (isRecord(given) ? withChecks(table, filters, given) : given)
      const checked =
        typeof data === 'function' ? (...args: unknown[]): unknown => check(data(...args)) : check(data)
      return explained(
        this,
        super.updateFirst.call(filter ? this.where(filter as Row) : this, checked, ...rest),
      )
    }

    override async upsert(...args: unknown[]): Promise<unknown> {
      const table = tableOf(this)
      if (isVersioned(table) && columnsNamedIn(this.state.filters).includes(table.version.column)) {
        const remedy = `Put "${table.version.property}" in its update instead.`
        throw uncheckable(table, 'Prisma holds the row to the filter after the upsert has raised it', remedy)
      }
      return explained(this, super.upsert(...args))
    }

    override updateAndCount(...args: unknown[]): Promise<number> {
      return explained(this, super.updateAndCount(...args))
    }

    override deleteFirst(...args: unknown[]): Promise<unknown> {
      return explained(this, super.deleteFirst(...args))
    }
  }
}
