import { KeywrightError } from '@keywright/core'
import { decodeValues, encodeValues, type FieldTypes, type RowValues } from '../protocol/fields.js'
import {
  CONFLICT_MESSAGES,
  type ConflictCode,
  type ConflictOutcome,
  type SyncWrite,
} from '../protocol/messages.js'
import type { Served } from './entities.js'
import type { Caller } from './options.js'
import type { Sender, Service } from './service.js'

export function conflict(code: ConflictCode, message: string = CONFLICT_MESSAGES[code]): ConflictOutcome {
  return { status: 'conflict', code, message }
}

export function orInvalid<T>(read: () => T): T | ConflictOutcome {
  try {
    return read()
  } catch (error) {
    if (error instanceof KeywrightError) return conflict('INVALID_WRITE', error.message)
    throw error
  }
}

/** The row that a write is about, and what its sender may do with it. */
export class TargetRow<C extends Caller> {
  readonly served: Served<C>
  readonly fields: FieldTypes
  readonly key: RowValues
  readonly #service: Service<C>
  readonly #caller: C
  readonly #write: SyncWrite

  static of<C extends Caller>(
    service: Service<C>,
    { caller }: Sender<C>,
    write: SyncWrite,
  ): TargetRow<C> | ConflictOutcome {
    const served = service.entities.get(write.entity)
    if (!served?.fields) return conflict('INVALID_WRITE', 'The server takes no writes to this entity.')
    return orInvalid(() => new TargetRow(service, caller, write, served))
  }

  private constructor(service: Service<C>, caller: C, write: SyncWrite, served: Served<C>) {
    this.served = served
    this.fields = served.fields as FieldTypes
    this.key = served.shape.decode(served.shape.encode(write.key, write.operation === 'create'))
    this.#service = service
    this.#caller = caller
    this.#write = write
  }

  /** The write's values and key, in the ORM's types. */
  readValues(): { values: RowValues } | ConflictOutcome {
    const { served, fields, key } = this
    return orInvalid(() => {
      const given = decodeValues(fields, encodeValues(served.name, fields, this.#write.values ?? {}))
      return { values: { ...given, ...key } }
    })
  }

  /** A key that its column cannot hold names no row. */
  stored(): Promise<RowValues | undefined> {
    const { backend } = this.#service
    return backend.find(this.served.entity, this.key).catch((error: unknown) => {
      if (backend.refusesValues(error)) return undefined
      throw error
    })
  }

  /** Who leased the key, if anyone did. */
  async holder(): Promise<string | undefined> {
    const { entity, shape } = this.served
    if (!shape.leased) return undefined
    const { property } = shape.leased
    return this.#service.backend.holderOf(entity, property, BigInt(this.key[property] as string))
  }

  mayWrite(values: RowValues, stored?: RowValues): Promise<boolean> {
    const { operation } = this.#write
    const access = { caller: this.#caller, operation, entity: this.served.name }
    return this.#service.allows({
      ...access,
      ...(stored && { stored }),
      ...(operation !== 'remove' && { values }),
    })
  }

  mayRead(stored: RowValues): Promise<boolean> {
    return this.#service.allows({ caller: this.#caller, operation: 'read', entity: this.served.name, stored })
  }
}
