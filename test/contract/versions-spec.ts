import type { Entity, OpenApp, Paths, Row, SchemaSpec } from '../harness/index.ts'

const Folder = { columns: { id: { kind: 'key', strategy: 'uuidv7()' }, name: { kind: 'text' } } } as const
const parent = { entity: 'Folder', properties: ['folderId'] }
const fields = {
  folderId: { kind: 'keyRef', strategy: 'uuidv7()' },
  title: { kind: 'text' },
  hits: { kind: 'int' },
} as const

export const versionsSpec: SchemaSpec = {
  Folder,
  Note: {
    columns: {
      id: { kind: 'key', strategy: 'tsid({ node: runtime.node ?? 1 })' },
      version: { kind: 'version' },
      slug: { kind: 'text', unique: true },
      ...fields,
    },
    parent,
  },
  /** Its key is composite and includes the relation, and every name is mapped. */
  Line: {
    table: 'Order Lines',
    columns: {
      ...fields,
      folderId: { ...fields.folderId, column: 'folder_id' },
      code: { kind: 'key', strategy: 'ulid()', column: 'Line Code' },
      revision: { kind: 'version', column: 'row_version' },
    },
    primaryKey: ['folderId', 'code'],
    parent,
  },
  Ticket: { columns: { id: { kind: 'serial' }, version: { kind: 'version' }, ...fields }, parent },
  Strict: {
    columns: {
      id: { kind: 'key', strategy: 'uuidv7()' },
      version: { kind: 'version', required: true },
      ...fields,
    },
    parent,
  },
}

/** One entity of an app, with the test's shorthands. */
export class Subject {
  readonly app: OpenApp
  readonly entity: Entity
  /** What `kw` takes. */
  readonly reference: unknown
  /** The name of the version's property. */
  readonly version: string

  constructor(app: OpenApp, name: string) {
    this.app = app
    this.entity = app.schema[name]!
    this.reference = app.entity(name)
    this.version = this.entity.version!.property
  }

  keyOf(row: Row): Row {
    return Object.fromEntries(this.entity.primaryKey.map(({ property }) => [property, row[property]]))
  }

  /** The row's key with a version. */
  at(row: Row, version: unknown): Row {
    return { ...this.keyOf(row), [this.version]: version }
  }

  /** The fields of a row in a new folder. */
  async draft(): Promise<Row> {
    return { folderId: (await this.app.insert('Folder', {})).id, title: 'first', hits: 0 }
  }

  async create(fields?: Row): Promise<Row> {
    return this.read(await this.app.kw.put(this.reference, { ...(await this.draft()), ...fields }))
  }

  /** The row as it is stored now. */
  async read(row: Row): Promise<Row> {
    return (await this.app.find(this.entity.name, this.keyOf(row)))[0]!
  }

  update(row: Row, changes: Row): Promise<Row> {
    return this.app.kw.update(this.reference, this.at(row, row[this.version]), changes)
  }
}

/** The ORM's checked paths, and the handle's. */
export function checkedPaths(paths: Paths<OpenApp>) {
  const updates: typeof paths.checkedUpdates = {
    'kw.update':
      (app, { name }, row) =>
      (changes) =>
        app.kw.update(app.entity(name), row, changes),
    'kw.put':
      (app, { name }, row) =>
      (changes) =>
        app.kw.put(app.entity(name), { ...row, ...changes }),
    'kw.update in a transaction':
      (app, { name }, row) =>
      (changes) =>
        app.inTransaction(function* (tx, kw) {
          yield kw.update(app.entity(name), row, changes, { tx })
        }),
    ...paths.checkedUpdates,
  }
  const removes: typeof paths.checkedRemoves = {
    'kw.remove':
      (app, { name }, row) =>
      () =>
        app.kw.remove(app.entity(name), row),
    ...paths.checkedRemoves,
  }
  return { updates, removes }
}
