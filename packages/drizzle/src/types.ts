import type { Handle, OrmTypes, SyncHandle } from '@keywright/sql/internal'
import type { InferInsertModel, InferSelectModel, SQL, Table } from 'drizzle-orm'

/** What `drizzle()` and `withReplicas()` return. */
export interface DrizzleDatabase {
  readonly transaction: (work: never, config?: never) => unknown
  readonly select: unknown
}

type TransactionOf<Db extends DrizzleDatabase> = Parameters<Db['transaction']>[0] extends (
  tx: infer Tx,
) => unknown
  ? Tx
  : never

/** The properties whose columns have these settings. */
type Having<T extends Table, Settings> = {
  [P in keyof T['_']['columns']]: T['_']['columns'][P]['_'] extends Settings ? P : never
}[keyof T['_']['columns']]

/** The properties whose columns carry one of our marks. */
type Marked<T extends Table, Mark> = {
  [P in keyof T['_']['columns']]: unknown extends T['_']['columns'][P]['_']['driverParam']
    ? never
    : T['_']['columns'][P]['_']['driverParam'] extends Mark
      ? P
      : never
}[keyof T['_']['columns']]

type Or<First, Second> = [First] extends [never] ? Second : First
type Fields<T extends Table, P> = { [K in keyof InferSelectModel<T> as K & P]: InferSelectModel<T>[K] }

type Primary<T extends Table> = Or<Marked<T, { keywrightPrimary: true }>, Having<T, { isPrimaryKey: true }>>
type MarkedKeys<T extends Table> = Marked<T, { keywright: 'key' }>

/** Drizzle's types do not record a composite primary key, so there any column may be a part of it. */
type Identified<T extends Table, Also> = [Primary<T>] extends [never]
  ? Fields<T, Exclude<MarkedKeys<T>, Marked<T, { keywrightSecond: true }>> | Also> &
      Partial<InferSelectModel<T>>
  : Fields<T, Primary<T> | Also>

interface TableTypes<T extends Table> {
  row: InferSelectModel<T>
  input: InferInsertModel<T>
  changes: { [K in keyof InferInsertModel<T>]?: InferInsertModel<T>[K] | SQL | undefined }
  locator: Identified<T, never>
  written: Identified<T, Or<Marked<T, { keywright: 'version' }>, 'version'>>
  key: InferSelectModel<T>[Or<MarkedKeys<T> & Primary<T>, MarkedKeys<T>> & keyof InferSelectModel<T>]
}

type Of<Subject, Member extends keyof TableTypes<Table>> = Subject extends Table
  ? TableTypes<Subject>[Member]
  : never

export interface DrizzleTypes<Tx> extends OrmTypes {
  readonly entity: Table
  readonly tx: Tx
  readonly row: Of<this['subject'], 'row'>
  readonly input: Of<this['subject'], 'input'>
  readonly changes: Of<this['subject'], 'changes'>
  readonly locator: Of<this['subject'], 'locator'>
  readonly written: Of<this['subject'], 'written'>
  readonly key: Of<this['subject'], 'key'>
}

/** The handle for a database of type `Db`. On a synchronous driver, transactions go through `sync`. */
export type Keywright<Db extends DrizzleDatabase> =
  ReturnType<Db['transaction']> extends Promise<unknown>
    ? Handle<DrizzleTypes<TransactionOf<Db>>>
    : Handle<DrizzleTypes<never>> & { readonly sync: SyncHandle<DrizzleTypes<TransactionOf<Db>>> }

export interface KeywrightOptions {
  /** The tables, among any other exports. By default the schema or relations that `drizzle()` was given. */
  readonly schema?: Readonly<Record<string, unknown>>
  /** A second Drizzle database for leases, on a client that nothing else uses. You close it. */
  readonly leaseConnection?: DrizzleDatabase
}
