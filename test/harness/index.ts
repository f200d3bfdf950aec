export type { AppOptions, OpenApp, Steps } from './app.ts'
export * from './databases/database.ts'
export type { RawRow } from './databases/raw-connection.ts'
export type * from './fixture.ts'
export * from './folders.ts'
export * from './rejection.ts'
export * from './schema.ts'
export {
  type DatabaseKind,
  DIALECT_OF,
  databaseKinds,
  hasPrisma8,
  isServer,
  type OrmName,
  orms,
} from './selection.ts'
export type * from './spec.ts'
export * from './targets.ts'
export * from './versions.ts'
export type { JobContext } from './workers/child.ts'
export * from './workers/workers.ts'
