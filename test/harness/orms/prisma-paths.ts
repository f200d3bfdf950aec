import type { App, Paths, PreparedWrite, Row, TargetInfo } from '../fixture.ts'
import type { Entity } from '../schema.ts'
import { DIALECT_OF } from '../selection.ts'

export const delegate = (client: any, name: string) => client[name[0]!.toLowerCase() + name.slice(1)]

const keyOf = (entity: Entity, row: Row) =>
  Object.fromEntries(entity.primaryKey.map(({ property }) => [property, row[property]]))

function unique(entity: Entity, row: Row): Row {
  const key = keyOf(entity, row)
  return entity.primaryKey.length > 1 ? { [Object.keys(key).join('_')]: key } : key
}

const own = (app: App, entity: Entity) => delegate(app.orm, entity.name)
const parents = (app: App, entity: Entity) => delegate(app.orm, entity.parent!.parent.name)

async function inTurn(rows: Row[], write: (row: Row) => Promise<Row>): Promise<Row[]> {
  const written: Row[] = []
  for (const row of rows) written.push(await write(row))
  return written
}

/** A filter for a row that does not exist, and that leaves its key to Keywright. */
const absent = (entity: Entity, row: Row) => {
  const none = { uuid: '00000000-0000-0000-0000-000000000000', text: 'none' }
  const parts = entity.primaryKey.map(({ property, storage }) => [
    property,
    none[storage.kind as 'uuid'] ?? -1,
  ])
  return unique(entity, { ...Object.fromEntries(parts), ...row })
}

/** Prisma reports nested rows in no stated order. */
const throughParent =
  (writes: (entity: Entity, rows: Row[]) => Row, update = false) =>
  async (app: App, entity: Entity, rows: Row[]) => {
    const data = { [entity.parent!.list]: writes(entity, rows) }
    if (!update) await parents(app, entity).create({ data })
    else
      await parents(app, entity).update({
        where: { id: (await parents(app, entity).create({ data: {} })).id },
        data,
      })
    return undefined
  }

const inserts = (target: TargetInfo): Paths['inserts'] => ({
  create: (app, entity, rows) => inTurn(rows, (data) => own(app, entity).create({ data })),
  createMany: async (app, entity, data) => void (await own(app, entity).createMany({ data })),
  ...(DIALECT_OF[target.kind] !== 'mysql' && {
    createManyAndReturn: (app, entity, data) => own(app, entity).createManyAndReturn({ data }),
  }),
  upsert: (app, entity, rows) =>
    inTurn(rows, (create) => own(app, entity).upsert({ where: absent(entity, create), create, update: {} })),
  'batch transaction': (app, entity, rows) =>
    app.orm.$transaction(rows.map((data) => own(app, entity).create({ data }))),
  'interactive transaction': (app, entity, rows) =>
    app.transaction((tx) => inTurn(rows, (data) => delegate(tx, entity.name).create({ data }))),
  'create with its parent': (app, entity, rows) =>
    inTurn(rows, (row) => own(app, entity).create({ data: { ...row, parent: { create: {} } } })),
  'nested create': throughParent((_, create) => ({ create })),
  'nested createMany': throughParent((_, data) => ({ createMany: { data } })),
  'nested create in an update': throughParent((_, create) => ({ create }), true),
  'nested connectOrCreate': throughParent((entity, rows) => ({
    connectOrCreate: rows.map((create) => ({ where: absent(entity, create), create })),
  })),
  'nested upsert': throughParent(
    (entity, rows) => ({
      upsert: rows.map((create) => ({ where: absent(entity, create), create, update: {} })),
    }),
    true,
  ),
})

const listed = (shape: 'include' | 'select') => async (app: App, entity: Entity) => {
  const { list } = entity.parent!
  return (await parents(app, entity).findMany({ [shape]: { [list]: true } })).flatMap((row: Row) => row[list])
}

const reads: Paths['reads'] = {
  findMany: (app, entity) => own(app, entity).findMany(),
  include: listed('include'),
  select: listed('select'),
}

interface Context {
  readonly app: App
  readonly model: any
  readonly entity: Entity
  readonly where: Row
  /** The filter as the bulk operations take it. */
  readonly filter: Row
  readonly row: Row
  nested(writes: Row): Promise<unknown>
}

type Write = (context: Context, data: Row) => Promise<unknown>

function prepared(checked: boolean, writes: Record<string, Write>): Record<string, PreparedWrite<App>> {
  const prepare =
    (write: Write): PreparedWrite<App> =>
    (app, entity, row) => {
      const version = checked ? { [entity.version!.property]: row[entity.version!.property] } : {}
      const context: Context = {
        app,
        entity,
        row,
        model: own(app, entity),
        where: { ...unique(entity, row), ...version },
        filter: { ...keyOf(entity, row), ...version },
        nested: (nested) => {
          const { columns, list } = entity.parent!
          return parents(app, entity).update({
            where: { id: row[columns[0]!.property] },
            data: { [list]: nested },
          })
        },
      }
      return (changes) => write(context, changes)
    }
  return Object.fromEntries(Object.entries(writes).map(([name, write]) => [name, prepare(write)]))
}

const updates: Record<string, Write> = {
  update: ({ model, where }, data) => model.update({ where, data }),
  'update in a batch transaction': ({ app, model, where }, data) =>
    app.orm.$transaction([model.count(), model.update({ where, data })]),
  'update in an interactive transaction': ({ app, entity, where }, data) =>
    app.transaction((tx) => delegate(tx, entity.name).update({ where, data })),
  'nested update': ({ nested, where }, data) => nested({ update: { where, data } }),
}

function unversioned({ entity, row }: Context): Row {
  const { [entity.version!.property]: _version, ...rest } = row
  return rest
}

const upserts: Record<string, Write> = {
  upsert: (context, update) =>
    context.model.upsert({ where: context.where, update, create: unversioned(context) }),
  'nested upsert': (context, update) => {
    const { nested, where, entity } = context
    const ofParent = (name: string) => entity.parent!.columns.some(({ property }) => property === name)
    const create = Object.fromEntries(
      Object.entries(unversioned(context)).filter(([name]) => !ofParent(name)),
    )
    return nested({ upsert: { where, update, create } })
  },
}

/** The version is in the data alone, as when a row that was read is spread into it. */
const wholeRows: Record<string, Write> = {
  'update with the whole row': ({ model, where, row }, data) =>
    model.update({ where, data: { ...row, ...data } }),
  'upsert with the whole row': ({ model, where, row }, data) =>
    model.upsert({ where, create: row, update: { ...row, ...data } }),
  'upsert with the whole row to create': ({ model, where, row }, update) =>
    model.upsert({ where, create: row, update }),
  'updateMany with the whole row': ({ model, filter, row }, data) =>
    model.updateMany({ where: filter, data: { ...row, ...data } }),
}

export function paths(target: TargetInfo): Paths {
  return {
    inserts: inserts(target),
    reads,
    checkedUpdates: { ...prepared(true, { ...updates, ...upserts }), ...prepared(false, wholeRows) },
    checkedRemoves: prepared(true, {
      delete: ({ model, where }) => model.delete({ where }),
      'delete with include': ({ model, where }) => model.delete({ where, include: { parent: true } }),
      'nested delete': ({ nested, where }) => nested({ delete: where }),
    }),
    uncheckedUpdates: prepared(false, {
      ...updates,
      ...upserts,
      updateMany: ({ model, filter }, data) => model.updateMany({ where: filter, data }),
      'nested updateMany': ({ nested, filter }, data) => nested({ updateMany: { where: filter, data } }),
    }),
    stockUpdate: prepared(false, updates).update!,
  }
}
