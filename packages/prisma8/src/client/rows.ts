import type { FindOptions, Row, RowStore, Session } from '@keywright/sql/internal'
import type { ModelTable } from '../contract/table.js'
import { NEXT_VERSION } from '../statements/placeholders.js'
import type { ScopeSession } from './session.js'
import type { ModelCollection } from './shape.js'

/** A model's rows through the ORM, so that the application's middleware and codecs apply. */
export class CollectionRows implements RowStore {
  readonly #table: () => ModelTable

  constructor(table: () => ModelTable) {
    this.#table = table
  }

  async insert(rows: readonly Row[], session: Session): Promise<Row[]> {
    const key = this.#table().primaryKey.map((part) => part.property)
    return this.#collection(session)
      .select(...key)
      .createAll(rows)
  }

  /** The placeholder makes the ORM send a write that changes nothing else. */
  update(filter: Row, changes: Row, session: Session): Promise<number> {
    const data = { ...changes, [this.#table().version?.property as string]: NEXT_VERSION }
    return this.#collection(session).where(filter).updateAndCount(data)
  }

  remove(filter: Row, session: Session): Promise<number> {
    return this.#collection(session).where(filter).deleteAndCount()
  }

  async find(filter: Row, { orderBy, limit }: FindOptions, session: Session): Promise<Row[]> {
    let rows = this.#collection(session).where(filter)
    if (orderBy)
      rows = rows.orderBy((fields) => fields[orderBy.property]?.[orderBy.descending ? 'desc' : 'asc']())
    return (limit === undefined ? rows : rows.limit(limit)).all()
  }

  async maxima(
    property: string,
    group: string,
    values: readonly unknown[],
    session: Session,
  ): Promise<[unknown, number][]> {
    const groups = await this.#collection(session)
      .where((fields) => fields[group]?.in(values))
      .groupBy(group)
      .aggregate((of) => ({ [property]: of.max(property) }))
    return groups.map((row) => [row[group], Number(row[property])])
  }

  #collection(session: Session): ModelCollection {
    const { namespace, name } = this.#table()
    return (session as ScopeSession).scope.orm[namespace]?.[name] as ModelCollection
  }
}
