import type { EntitySpec, SchemaSpec } from '../harness/spec.ts'

const child = (id: EntitySpec['columns'], primaryKey = ['id']): EntitySpec => ({
  columns: {
    ...id,
    version: { kind: 'version' },
    name: { kind: 'text' },
    parentId: { kind: 'keyRef', strategy: 'flake53()', column: 'parent_id' },
  },
  primaryKey,
  parent: { entity: 'Parent', properties: ['parentId'] },
})

const keyed = (strategy: string): EntitySpec => child({ id: { kind: 'key', strategy } })

/** One entity for each way in which keys are made, of which none outgrows a JavaScript number. */
export const narrowSpec: SchemaSpec = {
  Parent: { columns: { id: { kind: 'key', strategy: 'flake53()' }, version: { kind: 'version' } } },
  Local: keyed('uuidv7()'),
  Prefixed: keyed('typeid("item")'),
  Counted: keyed('hilo({ blockSize: 4 })'),
  Sliced: keyed('partitioned({ size: 100 })'),
  Paired: child(
    { app: { kind: 'key', strategy: 'appId()' }, local: { kind: 'key', strategy: 'localId()' } },
    ['app', 'local'],
  ),
  Revision: {
    columns: {
      id: { kind: 'key', strategy: 'ulid()' },
      version: { kind: 'int' },
      name: { kind: 'text', unique: true },
    },
    primaryKey: ['id', 'version'],
  },
}

export const spec: SchemaSpec = { ...narrowSpec, Wide: keyed('tsid()') }
