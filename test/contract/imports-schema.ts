import type { SchemaSpec } from '../harness/index.ts'

/** The entities of the key-map and revision tests. */
export const importsSpec: SchemaSpec = {
  Shipment: {
    columns: {
      id: { kind: 'key', strategy: 'uuidv7()' },
      version: { kind: 'int' },
      route: { kind: 'text' },
      waybill: { kind: 'text', unique: true },
    },
    primaryKey: ['id', 'version'],
  },
  Reading: {
    columns: {
      site: { kind: 'int', column: 'site_no' },
      meter: { kind: 'keyRef', strategy: 'tsid()' },
      revision: { kind: 'int', column: 'rev' },
      value: { kind: 'int' },
    },
    primaryKey: ['site', 'meter', 'revision'],
  },
  Wide: { columns: { id: { kind: 'bigint' } } },
  Coded: { columns: { id: { kind: 'text' } } },
  Ticket: { columns: { id: { kind: 'key', strategy: 'hilo({ blockSize: 50 })' }, note: { kind: 'text' } } },
}
