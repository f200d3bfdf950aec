import type { FactoryBackend } from '@keywright/core/internal'
import type { Served } from './entities.js'
import type { Writer } from './handle.js'
import type { Access, Caller } from './options.js'

/** What the routes share. */
export interface Service<C extends Caller> {
  readonly backend: FactoryBackend
  readonly writer: Writer
  readonly entities: ReadonlyMap<string, Served<C>>
  allows(access: Access<C>): Promise<boolean>
}

/** Who a request acts for. */
export interface Sender<C extends Caller> {
  readonly caller: C
  readonly callerId: string
  /** A digest of caller and client, to which keys are granted. */
  readonly holder: string
}
