/**
 * The collection classes of the models through which a version can be written. They do what a middleware cannot:
 * see a call's arguments, and read in the caller's transaction after a write has lost.
 */
import { definitionOf } from '@keywright/core/internal'
import {
  failureOf,
  isRecord,
  notFound,
  type Row,
  retryTransaction,
  uncheckable,
} from '@keywright/sql/internal'
import { Collection } from '@prisma/orm-postgres/orm-client'
import type { Contract } from '../contract/shape.js'
import type { ModelTable } from '../contract/table.js'
import type { ModelTables } from '../contract/tables.js'
import { isVersioned } from '../statements/checks.js'
import { explain } from '../statements/misses.js'
import { prepared } from '../statements/unraised.js'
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

/** A checked upsert is a search by its key, so a key that follows from the caller's own values is needed at once. */
function withDerivedKeys(table: ModelTable, row: Row): Row {
  const keyed = { ...row }
  for (const { property, strategy } of table.keys) {
    const { source } = definitionOf(strategy)
    if (source.kind !== 'derived' || source.fields.some((field) => row[field] === undefined)) continue
    keyed[property] ??= source.of(row)
  }
  return keyed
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
    override create(data: unknown, configure?: unknown): Promise<unknown> {
      return super.create(data, prepared('row', configure))
    }

    override async updateFirst(data: unknown, configure?: unknown): Promise<unknown> {
      const table = tableOf(this)
      const { filters } = this.state
      let filter: Row | undefined
      const check = (given: unknown): unknown => {
        if (!isRecord(given)) return given
        if (isVersioned(table)) filter = filterFor(table, filters, given)
        return withChecks(table, filters, given)
      }
      // Prisma calls a function later, so its version reaches the update and not the search.
      const checked =
        typeof data === 'function' ? (...args: unknown[]): unknown => check(data(...args)) : check(data)
      const row = await explained(
        this,
        super.updateFirst.call(filter ? this.where(filter) : this, checked, prepared('row', configure)),
      )
      if (row === null && filter) throw notFound(table, {})
      return row
    }

    override async upsert(input: unknown, ...rest: unknown[]): Promise<unknown> {
      const table = tableOf(this)
      if (isVersioned(table) && columnsNamedIn(this.state.filters).includes(table.version.column)) {
        const remedy = `Put "${table.version.property}" in its update instead.`
        throw uncheckable(table, 'Prisma holds the row to the filter after the upsert has raised it', remedy)
      }
      const hasRow = isRecord(input) && isRecord(input.create)
      const keyed = hasRow ? { ...input, create: withDerivedKeys(table, input.create as Row) } : input
      return explained(this, super.upsert(keyed, ...rest))
    }

    override updateAndCount(data: unknown, configure?: unknown): Promise<number> {
      return explained(this, super.updateAndCount(data, prepared('count', configure)))
    }

    override deleteFirst(configure?: unknown): Promise<unknown> {
      return explained(this, super.deleteFirst(prepared('row', configure)))
    }
  }
}
