import type { App, Paths, PreparedWrite, Row } from '../fixture.ts'
import type { Entity } from '../schema.ts'

export const collection = (scope: any, name: string) => scope.orm.public[name]

const own = (app: App, entity: Entity) => collection(app.orm, entity.name)
const parents = (app: App, entity: Entity) => collection(app.orm, entity.parent!.parent.name)
const table = (app: App, entity: Entity) => app.orm.sql.public[entity.table]

/** The SQL builder names columns, and not fields. */
const byColumn = (entity: Entity, row: Row) =>
  Object.fromEntries(
    entity.columns.flatMap(({ property, column }) => (property in row ? [[column, row[property]]] : [])),
  )

const equalTo = (values: Row) => (columns: Row, fns: any) =>
  fns.and(...Object.entries(values).map(([column, value]) => fns.eq(columns[column], value)))

const oneByOne =
  (write: (app: App, entity: Entity, row: Row) => Promise<Row>) =>
  async (app: App, entity: Entity, rows: Row[]) => {
    const written: Row[] = []
    for (const row of rows) written.push(await write(app, entity, row))
    return written
  }

const inserts: Paths['inserts'] = {
  create: oneByOne((app, entity, row) => own(app, entity).create(row)),
  createAll: async (app, entity, rows) => own(app, entity).createAll(rows),
  createAndCount: async (app, entity, rows) => void (await own(app, entity).createAndCount(rows)),
  upsert: oneByOne((app, entity, create) => own(app, entity).upsert({ create, update: {} })),
  'a transaction': (app, entity, rows) =>
    app.transaction(async (tx) => collection(tx, entity.name).createAll(rows)),
  'create with its parent': oneByOne((app, entity, row) =>
    own(app, entity).create({ ...row, parent: (parent: any) => parent.create({}) }),
  ),
  'nested create': async (app, entity, rows) =>
    void (await parents(app, entity).create({ [entity.parent!.list]: (list: any) => list.create(rows) })),
  'nested create in an update': async (app, entity, rows) => {
    const { id } = await parents(app, entity).create({})
    const data = { [entity.parent!.list]: (list: any) => list.create(rows) }
    return void (await parents(app, entity).where({ id }).updateFirst(data))
  },
  'the SQL builder': async (app, entity, rows) => {
    const insert = table(app, entity).insert(rows.map((row) => byColumn(entity, row)))
    return void (await app.orm.execute(insert.build()))
  },
}

const reads: Paths['reads'] = {
  all: async (app, entity) => own(app, entity).all(),
  include: async (app, entity) => {
    const { list } = entity.parent!
    return (await parents(app, entity).include(list).all()).flatMap((row: Row) => row[list])
  },
}

interface Context {
  readonly app: App
  readonly entity: Entity
  readonly row: Row
  /** The key, with the version if the filter is to check it. */
  readonly filter: Row
  /** The collection under that filter. */
  readonly found: any
  nested(write: (found: any) => unknown): Promise<unknown>
}

type Write = (context: Context, data: Row) => PromiseLike<unknown>

function prepared(inFilter: boolean, writes: Record<string, Write>): Record<string, PreparedWrite<App>> {
  const prepare =
    (write: Write): PreparedWrite<App> =>
    (app, entity, row) => {
      const parts = [...entity.primaryKey, ...(inFilter ? [entity.version!] : [])]
      const filter = Object.fromEntries(parts.map(({ property }) => [property, row[property]]))
      const nested: Context['nested'] = (change) =>
        parents(app, entity)
          .where({ id: row[entity.parent!.columns[0]!.property] })
          .updateFirst({ [entity.parent!.list]: (list: any) => change(list.where(filter)) })
      const context = { app, entity, row, filter, found: own(app, entity).where(filter), nested }
      return async (changes) => write(context, changes)
    }
  return Object.fromEntries(Object.entries(writes).map(([name, write]) => [name, prepare(write)]))
}

const updates: Record<string, Write> = {
  updateFirst: ({ found }, data) => found.updateFirst(data),
  'updateFirst with include': ({ found }, data) => found.include('parent').updateFirst(data),
  'updateFirst in a transaction': ({ app, entity, filter }, data) =>
    app.transaction((tx) => collection(tx, entity.name).where(filter).updateFirst(data)),
  updateAll: ({ found }, data) => found.updateAll(data),
  'nested updateFirst': ({ nested }, data) => nested((found) => found.updateFirst(data)),
  'nested updateAll': ({ nested }, data) => nested((found) => found.updateAll(data)),
}

/** These report a miss on their filter by their count. */
const counting: Record<string, Write> = {
  updateAndCount: ({ found }, data) => found.updateAndCount(data),
  'the SQL builder': ({ app, entity, filter }, data) => {
    const update = table(app, entity).update(byColumn(entity, data))
    return app.orm.execute(update.where(equalTo(byColumn(entity, filter))).build())
  },
}

const upsert: Write = ({ app, entity, row }, update) => {
  const { [entity.version!.property]: _version, ...create } = row
  return own(app, entity).upsert({ create, update })
}

/** Prisma refuses a nested write that names the column by which the row belongs to its parent. */
const nestedWithoutLink: Write = ({ entity, nested }, data) => {
  const { [entity.parent!.columns[0]!.property]: _link, ...rest } = data
  return nested((found) => found.updateFirst(rest))
}

/** The version is in the data alone, as when a row that was read is spread into it. */
const wholeRows: Record<string, Write> = Object.fromEntries(
  Object.entries({
    updateFirst: updates.updateFirst!,
    'nested updateFirst': nestedWithoutLink,
    ...counting,
    upsert,
  }).map(([name, write]): [string, Write] => [
    `${name} with the whole row`,
    (context, data) => write(context, { ...context.row, ...data }),
  ]),
)

export const paths: Paths = {
  inserts,
  reads,
  checkedUpdates: {
    ...prepared(true, updates),
    ...prepared(false, {
      ...wholeRows,
      'upsert with the whole row to create': ({ app, entity, row }, update) =>
        own(app, entity).upsert({ create: row, update }),
    }),
  },
  checkedRemoves: prepared(true, {
    deleteFirst: ({ found }) => found.deleteFirst(),
    'deleteFirst with include': ({ found }) => found.include('parent').deleteFirst(),
    deleteAll: ({ found }) => found.deleteAll(),
    'nested deleteFirst': ({ nested }) => nested((found) => found.deleteFirst()),
  }),
  uncheckedUpdates: prepared(false, { ...updates, ...counting, upsert }),
  stockUpdate: prepared(false, updates).updateFirst!,
}
