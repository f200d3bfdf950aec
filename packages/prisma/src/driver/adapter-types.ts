/** Prisma's driver-adapter contract, as far as Keywright uses it, so that it needs no Prisma package. */
export interface SqlQuery {
  sql: string
  args: unknown[]
  argTypes: unknown[]
}

export interface ResultSet {
  columnNames: string[]
  rows: unknown[][]
}

export interface Queryable {
  readonly provider: string
  readonly adapterName: string
  queryRaw(query: SqlQuery): Promise<ResultSet>
  executeRaw(query: SqlQuery): Promise<number>
}

export interface DriverTransaction extends Queryable {
  /** With `usePhantomQuery`, `commit` and `rollback` send the statement; without, Prisma sends it first. */
  readonly options: { usePhantomQuery: boolean }
  commit(): Promise<void>
  rollback(): Promise<void>
  createSavepoint?(name: string): Promise<void>
  rollbackToSavepoint?(name: string): Promise<void>
  releaseSavepoint?(name: string): Promise<void>
}

export interface DriverAdapter extends Queryable {
  executeScript(script: string): Promise<void>
  startTransaction(isolationLevel?: string): Promise<DriverTransaction>
  getConnectionInfo?(): { schemaName?: string | null | undefined }
  dispose(): Promise<void>
  /** The pool, in the adapters that have one. */
  underlyingDriver?(): unknown
}

/** A Prisma driver adapter, such as `new PrismaPg(...)`. */
export interface AdapterFactory {
  readonly provider: string
  readonly adapterName: string
  connect(): Promise<unknown>
}

export function plainQuery(sql: string): SqlQuery {
  return { sql, args: [], argTypes: [] }
}
