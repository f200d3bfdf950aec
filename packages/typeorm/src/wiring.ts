import { KeywrightError } from '@keywright/core'
import type { Engine } from '@keywright/sql/internal'
import type { DataSource, EntityMetadata, QueryRunner } from 'typeorm'
import type { TypeOrmHost } from './host/host.js'
import type { TypeOrmModel } from './host/model.js'
import type { EntityQueryBuilder } from './internals/shapes.js'
import type { Spellers } from './spelling/spellers.js'
import type { Transaction } from './types.js'
import type { TransactionJournal } from './writes/journal.js'

/** What `keywright(dataSource)` attaches to a data source. TypeORM is unchanged for one without it. */
export interface DataSourceWiring {
  readonly host: TypeOrmHost
  readonly engine: Engine<Transaction>
  readonly journal: TransactionJournal
  readonly spellers: Spellers
}

/** A builder's write to a managed entity, about to run on `runner`. */
export interface BuilderWrite extends DataSourceWiring {
  readonly builder: EntityQueryBuilder
  readonly model: TypeOrmModel
  readonly runner: QueryRunner
}

/** Names each field: on Node 20, a spread with more fields would give every write a hidden class of its own. */
export function writeOf(
  { host, engine, journal, spellers }: DataSourceWiring,
  builder: EntityQueryBuilder,
  model: TypeOrmModel,
  runner: QueryRunner,
): BuilderWrite {
  return { host, engine, journal, spellers, builder, model, runner }
}

const WIRING: unique symbol = Symbol.for('keywright.typeorm.wiring')

export function wiringOf(dataSource: DataSource): DataSourceWiring | undefined {
  return (dataSource as { [WIRING]?: DataSourceWiring })[WIRING]
}

export function setWiring(dataSource: DataSource, wiring: DataSourceWiring | undefined): void {
  Object.defineProperty(dataSource, WIRING, { value: wiring, configurable: true })
}

export function notWired(metadata: EntityMetadata, consequence: string): KeywrightError {
  return new KeywrightError(
    'NOT_CONNECTED',
    `Keywright is not running on this data source, so ${consequence}. Call "await keywright(dataSource)" after initialize().`,
    { entity: metadata.name },
  )
}
