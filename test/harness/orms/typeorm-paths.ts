import type { DataSource, EntityManager } from 'typeorm'
import type { App, Paths, PreparedWrite, Row } from '../fixture.ts'
import type { Entity } from '../schema.ts'

type Orm = App<DataSource>

const copies = (rows: Row[]) => rows.map((row) => ({ ...row }))
const keyOf = (entity: Entity, row: Row) =>
  Object.fromEntries(entity.primaryKey.map(({ property }) => [property, row[property]]))
const withoutVersion = (entity: Entity, row: Row) => ({ ...row, [entity.version!.property]: undefined })
const conflictOf = (entity: Entity) => entity.primaryKey.map(({ property }) => property)
const parentOf = (entity: Entity) => entity.parent!.parent.name
const listed = (entity: Entity, parents: Row[]) => parents.flatMap((parent) => parent[entity.parent!.list])

async function oneByOne(rows: Row[], insert: (row: Row) => Promise<Row>) {
  const made: Row[] = []
  for (const row of copies(rows)) made.push(await insert(row))
  return made
}

/** A write that needs nothing but the row. */
const write =
  (
    send: (manager: EntityManager, entity: Entity, row: Row, changes: Row) => Promise<unknown>,
  ): PreparedWrite<Orm> =>
  (app, entity, row) =>
  (changes) =>
    send(app.orm.manager, entity, row, changes)

const save = write((manager, { name }, row, changes) => manager.save(name, { ...row, ...changes }))

export const paths: Paths<Orm> = {
  inserts: {
    save: ({ orm }, { name }, rows) => oneByOne(rows, (row) => orm.manager.save<Row, Row>(name, row)),
    'save of a batch': ({ orm }, { name }, rows) => orm.manager.save<Row, Row>(name, copies(rows)),
    'save without listeners': ({ orm }, { name }, rows) =>
      orm.manager.save<Row, Row>(name, copies(rows), { listeners: false }),
    insert: async ({ orm }, { name }, rows) => {
      const given = copies(rows)
      await orm.manager.insert(name, given)
      return given
    },
    upsert: async ({ orm }, entity, rows) => {
      const given = copies(rows)
      await orm.manager.upsert(entity.name, given, conflictOf(entity))
      return entity.primaryKey.some((column) => column.autoIncrement) ? undefined : given
    },
    'query builder with a column list': async ({ orm }, { name }, rows) => {
      const given = copies(rows)
      await orm.createQueryBuilder().insert().into(name, Object.keys(rows[0]!)).values(given).execute()
      return given
    },
    'cascade from the parent': async ({ orm }, entity, rows) =>
      listed(entity, [
        await orm.manager.save<Row, Row>(parentOf(entity), { [entity.parent!.list]: copies(rows) }),
      ]),
    'cascade to the parent': ({ orm }, { name }, rows) =>
      oneByOne(rows, (row) => orm.manager.save<Row, Row>(name, { ...row, parent: {} })),
  },
  reads: {
    find: ({ orm }, { name }) => orm.manager.find<Row>(name),
    'joined relation': async ({ orm }, entity) =>
      listed(
        entity,
        await orm.manager.find<Row>(parentOf(entity), { relations: { [entity.parent!.list]: true } }),
      ),
    'relation by query': async ({ orm }, entity) => {
      const relations = { [entity.parent!.list]: true }
      return listed(
        entity,
        await orm.manager.find<Row>(parentOf(entity), { relations, relationLoadStrategy: 'query' }),
      )
    },
    'paged join': ({ orm }, { name }) =>
      orm.createQueryBuilder<Row>(name, 'row').leftJoinAndSelect('row.parent', 'parent').take(1000).getMany(),
  },
  checkedUpdates: {
    save,
    'save without a transaction': write((manager, { name }, row, changes) =>
      manager.save(name, { ...row, ...changes }, { transaction: false }),
    ),
    'save in a transaction': write((manager, { name }, row, changes) =>
      manager.transaction((tx) => tx.save(name, [{ ...row, ...changes }], { listeners: false })),
    ),
    'update with the version among the values': write((manager, entity, row, changes) =>
      manager.update(entity.name, keyOf(entity, row), { ...row, ...changes }),
    ),
    'upsert with a version': write((manager, entity, row, changes) =>
      manager.upsert(entity.name, { ...row, ...changes }, conflictOf(entity)),
    ),
    'cascade from the parent': async ({ orm }, entity, row) => {
      const { parent, columns, list } = entity.parent!
      const key = Object.fromEntries(
        parent.primaryKey.map(({ property }, index) => [property, row[columns[index]!.property]]),
      )
      return (changes) => orm.manager.save(parent.name, { ...key, [list]: [{ ...row, ...changes }] })
    },
  },
  checkedRemoves: {
    'delete under an optimistic lock': write((manager, entity, row) =>
      manager
        .createQueryBuilder()
        .setLock('optimistic', row[entity.version!.property])
        .delete()
        .from(entity.name)
        .where(keyOf(entity, row))
        .execute(),
    ),
    remove: write((manager, { name }, row) => manager.remove(name, { ...row })),
    'remove without a transaction': write((manager, { name }, row) =>
      manager.remove(name, [{ ...row }], { transaction: false }),
    ),
  },
  uncheckedUpdates: {
    update: write((manager, entity, row, changes) =>
      manager.update(entity.name, keyOf(entity, row), changes),
    ),
    'save without a version': write((manager, entity, row, changes) =>
      manager.save(entity.name, { ...keyOf(entity, row), ...changes }),
    ),
    upsert: write((manager, entity, row, changes) =>
      manager.upsert(entity.name, { ...withoutVersion(entity, row), ...changes }, conflictOf(entity)),
    ),
  },
  stockUpdate: save,
}
