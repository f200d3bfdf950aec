import { KeywrightError } from '@keywright/core'
import type { Awaitable, DedicatedConnection, Dialect, Host, Session } from '@keywright/sql/internal'
import type {
  DataSource,
  EntityManager,
  EntityMetadata,
  EntityTarget,
  ObjectLiteral,
  QueryRunner,
} from 'typeorm'
import type { Gate } from '../single-connection/gate.js'
import type { Transaction } from '../types.js'
import { dialectOf } from './dialect.js'
import { borrowLeaseConnection, openLeaseConnection } from './lease-connection.js'
import { modelOf, type TypeOrmModel } from './model.js'
import { withSeparateRunner } from './own-locks.js'
import { atomically, type Lend, RunnerSession, withNewRunner } from './session.js'

/** One data source, as the engine sees it. */
export class TypeOrmHost implements Host<Transaction> {
  readonly dialect: Dialect
  readonly schema: string | undefined
  readonly synchronous = false
  readonly entities: readonly TypeOrmModel[]
  readonly openLeaseConnection: (() => Promise<DedicatedConnection>) | undefined
  /** Present where the driver has one connection. */
  readonly gate: Gate | undefined
  readonly #dataSource: DataSource
  readonly #models: ReadonlyMap<EntityMetadata, TypeOrmModel>

  constructor(dataSource: DataSource, gate: Gate | undefined, leaseSource: DataSource | undefined) {
    const { options, entityMetadatas } = dataSource
    this.#dataSource = dataSource
    this.#models = new Map(entityMetadatas.map((metadata) => [metadata, modelOf(metadata)]))
    this.gate = gate
    this.dialect = dialectOf(dataSource)
    this.schema = options.type === 'postgres' ? options.schema : undefined
    this.entities = entityMetadatas.flatMap((metadata) => this.managed(metadata) ?? [])
    const open = async (): Promise<DedicatedConnection> =>
      leaseSource ? borrowLeaseConnection(leaseSource) : openLeaseConnection(dataSource)
    this.openLeaseConnection = gate ? undefined : open
  }

  /** The model of an entity that has a key strategy or a version. */
  managed(metadata: EntityMetadata): TypeOrmModel | undefined {
    const model = this.#models.get(metadata)
    return model && (model.version || model.keys.length > 0) ? model : undefined
  }

  /** The same, for whatever TypeORM's methods take as an entity. */
  managedTarget(target: EntityTarget<ObjectLiteral> | undefined): TypeOrmModel | undefined {
    const known = target && this.#dataSource.hasMetadata(target)
    return known ? this.managed(this.#dataSource.getMetadata(target)) : undefined
  }

  entity(reference: unknown): TypeOrmModel {
    const target = reference as EntityTarget<ObjectLiteral>
    const known = target && this.#dataSource.hasMetadata(target)
    const model = known && this.#models.get(this.#dataSource.getMetadata(target))
    if (model) return model
    const name = typeof target === 'function' ? target.name : target
    throw new KeywrightError(
      'INVALID_OPTION',
      `${typeof name === 'string' ? `"${name}"` : 'This'} is no entity of the data source. Pass a class, schema or name from its "entities".`,
    )
  }

  /** Without `tx`, the session joins whatever transaction TypeORM's own calls would join from here. */
  session(tx: Transaction | undefined): RunnerSession {
    if (tx === undefined) {
      const joined = this.#ambient() ?? this.gate?.enclosing()
      return joined ? this.sessionOn(joined) : this.#unowned()
    }
    const runner = ((tx as EntityManager | null)?.queryRunner ?? tx) as QueryRunner | null
    if (runner?.isTransactionActive !== true || runner.connection !== this.#dataSource) {
      throw new KeywrightError(
        'INVALID_OPTION',
        '"tx" is no open transaction of this data source. Pass the manager that dataSource.transaction gives, or a query runner after startTransaction().',
      )
    }
    return this.sessionOn(runner)
  }

  /** The session of a write that holds this runner, and so must not wait for another from the pool. */
  sessionOn(runner: QueryRunner): RunnerSession {
    const owner = runner.isTransactionActive ? runner : this.gate?.enclosing()
    if (this.gate && !owner) return this.#unowned()
    return new RunnerSession(this.dialect, (work) => this.withRunner(runner, work), owner?.manager)
  }

  transaction<T>(work: (session: Session<Transaction>) => Awaitable<T>): Promise<T> {
    return this.#alone((runner) => atomically(runner, async () => work(this.session(runner.manager))))
  }

  /** Runs `work` on the given runner, or on a new one. */
  withRunner<T>(given: QueryRunner | undefined, work: (runner: QueryRunner) => Promise<T>): Promise<T> {
    const scoped = (runner: QueryRunner): Promise<T> => this.scope(runner, () => work(runner))
    return given ? scoped(given) : withNewRunner(this.#dataSource, scoped)
  }

  /** Whatever `work` calls belongs to the transaction of `runner`, also where all share one connection. */
  scope<T>(runner: QueryRunner | undefined, work: () => T): T {
    return this.gate ? this.gate.scope(runner, work) : work()
  }

  /** Libraries such as typeorm-transactional replace these managers for the length of a transaction. */
  #ambient(): QueryRunner | undefined {
    const [entity] = this.#dataSource.entityMetadatas
    const runner =
      this.#dataSource.manager.queryRunner ??
      (entity && this.#dataSource.getRepository(entity.target).manager.queryRunner)
    return runner?.isTransactionActive ? runner : undefined
  }

  /** On one connection, a transaction that was begun with raw SQL has no owner, and every call is part of it. */
  #unowned(): RunnerSession {
    if (!this.gate?.inRawTransaction) return new RunnerSession(this.dialect, this.#alone)
    return new RunnerSession(this.dialect, (work) => this.withRunner(undefined, work), undefined, true)
  }

  /** Lends a runner that is part of no transaction. */
  readonly #alone: Lend = (work) =>
    this.gate
      ? this.gate.outside(() => this.withRunner(undefined, work))
      : withSeparateRunner(this.#dataSource, work)
}
