import { KeywrightError } from '@keywright/core'
import type { Engine } from '@keywright/sql/internal'
import type { DataSource, EntityMetadata, QueryRunner } from 'typeorm'
import type { TypeOrmHost } from './host/host.js'
import type { Model } from './host/model.js'
import type { Builder } from './internals/shapes.js'
import type { Spellers } from './spelling/spellers.js'
import type { Transaction } from './types.js'
import type { Journal } from './writes/journal.js'

/** What `keywright(dataSource)` attaches to a data source. TypeORM is unchanged for one without it. */
export interface Wiring {
  readonly host: TypeOrmHost
  readonly engine: Engine<Transaction>
  readonly journal: Journal
  readonly spellers: Spellers
}

/** A builder's write to a managed entity, about to run on `runner`. */
export interface Write extends Wiring {
  readonly builder: Builder
  readonly model: Model
  readonly runner: QueryRunner
}

const WIRING: unique symbol = Symbol.for('keywright.typeorm.wiring')

export function wiringOf(dataSource: DataSource): Wiring | undefined {
  return (dataSource as { [WIRING]?: Wiring })[WIRING]
}

export function setWiring(dataSource: DataSource, wiring: Wiring | undefined): void {
  Object.defineProperty(dataSource, WIRING, { value: wiring, configurable: true })
}

export function notWired(metadata: EntityMetadata, consequence: string): KeywrightError {
  return new KeywrightError(
    'NOT_CONNECTED',
    `Keywright is not wired into this data source, so ${consequence}. Call "await keywright(dataSource)" after initialize().`,
    { entity: metadata.name },
  )
}
