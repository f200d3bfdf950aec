/** The parts of Prisma's client that Keywright uses, without the types that a contract gives them. */
import type { Row } from '@keywright/sql/internal'
import type { AnyExpression, AnyQueryAst } from '@prisma/orm-postgres/relational-core/ast'

export interface QueryPlan {
  readonly ast: AnyQueryAst
  readonly params: readonly unknown[]
  readonly meta: { readonly target: string; readonly storageHash: string; readonly lane: string }
}

export interface PlanRunner {
  query(plan: QueryPlan): PromiseLike<Row[]>
  execute(plan: QueryPlan): Promise<{ readonly affectedRows: number }>
}

/** The client, or one of its transactions. */
export interface ClientScope extends PlanRunner {
  readonly orm: Readonly<Record<string, Readonly<Record<string, ModelCollection>>>>
  readonly sql: object
  transaction<T>(work: (tx: ClientScope) => Promise<T>): Promise<T>
}

type FieldOf = Readonly<
  Record<string, { in(values: readonly unknown[]): unknown; asc(): unknown; desc(): unknown }>
>

export interface ModelCollection {
  readonly ctx: { readonly runtime: PlanRunner }
  readonly namespaceId: string
  readonly tableName: string
  readonly state: { readonly filters: readonly AnyExpression[] }
  where(filter: Row | ((fields: FieldOf) => unknown)): ModelCollection
  select(...fields: string[]): ModelCollection
  orderBy(order: (fields: FieldOf) => unknown): ModelCollection
  limit(count: number): ModelCollection
  groupBy(field: string): { aggregate(values: (of: { max(field: string): unknown }) => Row): Promise<Row[]> }
  all(): PromiseLike<Row[]>
  create(...args: unknown[]): Promise<unknown>
  createAll(rows: readonly Row[]): PromiseLike<Row[]>
  upsert(...args: unknown[]): Promise<unknown>
  updateFirst(...args: unknown[]): Promise<unknown>
  updateAndCount(...args: unknown[]): Promise<number>
  deleteFirst(...args: unknown[]): Promise<unknown>
  deleteAndCount(): Promise<number>
}

export type CollectionClass = new (...args: never[]) => ModelCollection
