import type { Row } from '@keywright/sql/internal'

/** The parts of a Prisma client or transaction that Keywright calls. Models are properties of it. */
export interface Client {
  readonly [property: string]: unknown
  $queryRawUnsafe(sql: string, ...values: unknown[]): PromiseLike<Row[]>
  $executeRawUnsafe(sql: string, ...values: unknown[]): PromiseLike<number>
  $transaction<T>(work: (tx: Client) => Promise<T>, options: object): Promise<T>
  $connect?(): Promise<void>
  $extends(extension: object): Client
  /** Added by Prisma's read-replicas extension. */
  $primary?(): Client
  /** Added by our extension; returns what that extension belongs to. */
  $keywright?(): unknown
}

export interface QueryHookParams {
  readonly model: string
  readonly operation: string
  readonly args: Row
  query(args: Row): PromiseLike<unknown>
}
