import { KeywrightError } from '@keywright/core'
import { type FindOptions, listOf, type Row, type RowStore, type Session } from '@keywright/sql/internal'
import {
  type EntityMetadata,
  In,
  type ObjectLiteral,
  type QueryRunner,
  type SelectQueryBuilder,
} from 'typeorm'
import { listKeeping, RAISED, valuesOf, withValue } from '../columns/entity-values.js'
import type { Transaction } from '../types.js'
import { atomically, type RunnerSession } from './session.js'

/** Below the limit of every database; TypeORM's builder also slows down on longer statements. */
const PARAMETERS_PER_INSERT = 5000
const ALIAS = 'entity'

type TypeOrmSession = Session<Transaction>

/** An entity's rows through TypeORM's query builders, so that its listeners and transformers apply. */
export class TypeOrmRowStore implements RowStore<Transaction> {
  readonly #metadata: EntityMetadata

  constructor(metadata: EntityMetadata) {
    this.#metadata = metadata
  }

  insert(rows: readonly Row[], session: TypeOrmSession): Promise<Row[]> {
    const { target, columns, primaryColumns } = this.#metadata
    const reload = primaryColumns.some((column) => column.isGenerated || column.default !== undefined)
    const size = Math.ceil(PARAMETERS_PER_INSERT / columns.length)
    return lend(session, async (runner) => {
      const entities = rows.map((row) => Object.assign(this.#metadata.create(runner), this.#writable(row)))
      const listed = listKeeping(primaryColumns, this.#metadata, entities)
      const insertAll = async (): Promise<void> => {
        for (let start = 0; start < entities.length; start += size) {
          const insert = runner.manager.createQueryBuilder().insert().into(target, listed)
          await insert
            .values(entities.slice(start, start + size))
            .updateEntity(reload)
            .execute()
        }
      }
      this.#refuseTree()
      await (entities.length > size ? atomically(runner, insertAll) : insertAll())
      return entities.map((entity) => valuesOf(primaryColumns, entity))
    })
  }

  update(filter: Row, changes: Row, session: TypeOrmSession): Promise<number> {
    const { target, versionColumn, treeParentRelation, treeType } = this.#metadata
    return lend(session, async ({ manager }) => {
      const values = this.#writable(changes)
      if (treeType && treeParentRelation?.getEntityValue(values) !== undefined) this.#refuseTree()
      // Any expression here is replaced by the stored version plus one, and makes the statement never empty.
      const all = versionColumn ? withValue(values, versionColumn, RAISED) : values
      const update = manager.createQueryBuilder().update(target).set(all)
      return (await update.where(this.#nested(filter)).execute()).affected ?? 0
    })
  }

  remove(filter: Row, session: TypeOrmSession): Promise<number> {
    return lend(session, async ({ manager }) => {
      this.#refuseTree()
      const remove = manager.createQueryBuilder().delete().from(this.#metadata.target)
      return (await remove.where(this.#nested(filter)).execute()).affected ?? 0
    })
  }

  find(filter: Row, { orderBy, limit, current }: FindOptions, session: TypeOrmSession): Promise<Row[]> {
    const { primaryColumns, versionColumn } = this.#metadata
    const located = versionColumn ? [...primaryColumns, versionColumn] : primaryColumns
    return lend(session, async (runner) => {
      const select = this.#select(runner, filter).limit(limit)
      if (versionColumn?.isSelect === false) select.addSelect(`${ALIAS}.${versionColumn.propertyPath}`)
      if (orderBy) select.orderBy(`${ALIAS}.${orderBy.property}`, orderBy.descending ? 'DESC' : 'ASC')
      // Two writers that both held a shared lock would deadlock.
      if (current) select.setLock('pessimistic_write')
      const entities = await select.getMany()
      for (const column of located.filter(({ embeddedMetadata }) => embeddedMetadata)) {
        for (const entity of entities) {
          Object.defineProperty(entity, column.propertyPath, { value: column.getEntityValue(entity) })
        }
      }
      return entities
    })
  }

  maxima(
    property: string,
    group: string,
    values: readonly unknown[],
    session: TypeOrmSession,
  ): Promise<(readonly [unknown, number])[]> {
    const [column] = this.#metadata.mapPropertyPathsToColumns([group])
    return lend(session, async (runner) => {
      const found = await this.#select(runner, { [group]: In([...values]) })
        .select(`${ALIAS}.${group}`, 'part')
        .addSelect(`max(${ALIAS}.${property})`, 'highest')
        .groupBy(`${ALIAS}.${group}`)
        .getRawMany()
      const { driver } = runner.connection
      return found.map(({ part, highest }) => [
        column && driver.prepareHydratedValue(part, column),
        Number(highest),
      ])
    })
  }

  /** A soft-deleted row still holds its key and version. */
  #select({ manager }: QueryRunner, filter: Row): SelectQueryBuilder<ObjectLiteral> {
    return manager
      .createQueryBuilder(this.#metadata.target, ALIAS)
      .where(this.#nested(filter))
      .withDeleted()
      .cache(false)
      .setOption('disable-global-order')
  }

  /** The engine names an embedded column by its path, such as `audit.version`. */
  #nested(row: Row): ObjectLiteral {
    let nested: ObjectLiteral = {}
    const paths: string[] = []
    for (const name of Object.keys(row)) {
      if (row[name] === undefined || name === '__proto__') continue
      if (name.includes('.')) paths.push(name)
      else nested[name] = row[name]
    }
    for (const column of paths.length > 0 ? this.#metadata.mapPropertyPathsToColumns(paths) : []) {
      nested = withValue(nested, column, row[column.propertyPath])
    }
    return nested
  }

  /** One statement writes one table: TypeORM's insert would drop the other rows without a word. */
  #writable(row: Row): ObjectLiteral {
    const values = this.#nested(row)
    for (const { propertyPath, isWithJoinColumn } of this.#metadata.relations) {
      if (isWithJoinColumn) continue
      if (listOf(values[propertyPath] ?? []).length > 0) {
        throw new KeywrightError(
          'UNSUPPORTED',
          `"${this.#metadata.name}.${propertyPath}" is stored in another table, which kw does not write. Leave it out, or use save().`,
        )
      }
      delete values[propertyPath]
    }
    return values
  }

  #refuseTree(): void {
    if (!this.#metadata.treeType) return
    throw new KeywrightError(
      'UNSUPPORTED',
      `"${this.#metadata.name}" is a tree, whose shape only save() and remove() keep right. Use those: they check versions too.`,
    )
  }
}

function lend<T>(session: TypeOrmSession, work: (runner: QueryRunner) => Promise<T>): Promise<T> {
  return (session as RunnerSession).lend(work)
}
