import type { Row } from '@keywright/sql/internal'

/** The parts of a Prisma client or transaction that Keywright calls. Models are properties of it. */
export interface PrismaSession {
  readonly [property: string]: unknown
  $queryRawUnsafe(sql: string, ...values: unknown[]): PromiseLike<Row[]>
  $executeRawUnsafe(sql: string, ...values: unknown[]): PromiseLike<number>
  $transaction<T>(work: (tx: PrismaSession) => Promise<T>, options: object): Promise<T>
  $connect?(): Promise<void>
  $extends(extension: object): PrismaSession
  /** The client without its last extension. */
  readonly $parent?: PrismaSession
  /** Added by Prisma's read-replicas extension. */
  $primary?(): PrismaSession
  /** Added by our extension. */
  $keywright?(): Installation
}

/** One use of `keys.extension`, which an application may repeat for each request. */
export interface Installation {
  /** The driver of the `keywright()` call that made the extension. */
  readonly driver: object
  /** Why this client cannot be served. Each call on a model, and `keys.bind`, throws it. */
  readonly refusal: Error | undefined
  /** What the extension's own reads go through: the client that it extended, until a final one is bound. */
  client: PrismaSession
  bound: boolean
}

export interface QueryHookParams {
  readonly model: string
  readonly operation: string
  readonly args: Row
  query(args: Row): PromiseLike<unknown>
}
