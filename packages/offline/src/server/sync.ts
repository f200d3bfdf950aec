import { KeywrightError } from '@keywright/core'
import type { Receipt, Ticket } from '@keywright/core/internal'
import { decodeValues, encodeValues, type Fields, pickValues, type Values } from '../protocol/fields.js'
import type { ConflictCode, Failure, Outcome, Result, Write } from '../protocol/messages.js'
import { digest } from './digest.js'
import type { Served } from './entities.js'
import type { Caller } from './options.js'
import type { Sender, Service } from './service.js'

const MESSAGES: Readonly<Record<ConflictCode, string>> = {
  STALE_VERSION: 'The row has changed on the server since this client read it.',
  ALREADY_EXISTS: "Another row has this key. The client's storage may be a copy, or restored from a backup.",
  NOT_FOUND: 'The row does not exist on the server.',
  NOT_AUTHORIZED: 'This caller may not make this write.',
  KEY_NOT_ISSUED: 'The key of this new row was not issued to this client.',
  INVALID_WRITE: 'The database refused the values: one is missing, too large, taken, or refers to no row.',
}

function conflict(code: ConflictCode, message: string = MESSAGES[code]): Failure {
  return { status: 'conflict', code, message }
}

/** The row that a write is about. */
interface Target<C extends Caller> {
  readonly served: Served<C>
  readonly fields: Fields
  readonly key: Values
}

/** One `POST /sync`: writes in order, each in a transaction of its own with its receipt. */
export class Sync<C extends Caller> {
  readonly #service: Service<C>
  readonly #sender: Sender<C>

  constructor(service: Service<C>, sender: Sender<C>) {
    this.#service = service
    this.#sender = sender
  }

  async run(writes: readonly Write[]): Promise<Result[]> {
    const results: Result[] = []
    const halted = new Set<string>()
    for (const write of writes) {
      const row = this.#rowName(write)
      // The row's next write expects the version that this one would have made, and that may be another's.
      const outcome: Outcome = halted.has(row) ? { status: 'skipped' } : await this.#once(write)
      if (outcome.status === 'conflict') halted.add(row)
      results.push({ id: write.id, ...outcome })
    }
    return results
  }

  /** One name for each row, however its key is spelt. */
  #rowName({ entity, key }: Write): string {
    const shape = this.#service.entities.get(entity)?.shape
    const canonical = orInvalid(() => JSON.stringify(shape?.encode(key) ?? key))
    return JSON.stringify([entity, typeof canonical === 'string' ? canonical : key])
  }

  #target({ entity, key, operation }: Write): Target<C> | Failure {
    const served = this.#service.entities.get(entity)
    if (!served?.fields) return conflict('INVALID_WRITE', 'The server takes no writes to this entity.')
    const { shape, fields } = served
    return orInvalid(() => ({ served, fields, key: shape.decode(shape.encode(key, operation === 'create')) }))
  }

  /** A conflict gets a receipt too, so that a delayed copy of a write that its client gave up stays unapplied. */
  async #once(write: Write): Promise<Outcome> {
    const { backend } = this.#service
    const { id, entity, operation, key, version, values } = write
    const target = this.#target(write)
    const request = await digest([entity, operation, key, version, values])
    const ticket = { id: await digest('write', this.#sender.callerId, id), request }
    let receipt = await backend.recall(ticket.id)
    if (!receipt) {
      const tried = 'code' in target ? target : await this.#apply(write, target, ticket)
      receipt = 'code' in tried ? await backend.commit(ticket, tried) : tried
    }
    if (receipt.request !== request) {
      return conflict('INVALID_WRITE', 'This id named another write. Give each write a new one.')
    }
    const outcome = receipt.answer as Outcome
    return outcome.status !== 'conflict' || 'code' in target
      ? outcome
      : this.#withTheirs(write, target, outcome)
  }

  async #apply(write: Write, target: Target<C>, ticket: Ticket): Promise<Receipt | Failure> {
    const { operation, version = 0 } = write
    const { served, fields, key } = target
    const read = orInvalid(() => ({
      values: decodeValues(fields, encodeValues(served.name, fields, write.values ?? {})),
    }))
    if ('code' in read) return read
    const values = { ...read.values, ...key }
    const refusal = await this.#refusal(write, target, values)
    if (refusal) return conflict(refusal)
    const row =
      operation === 'create'
        ? {
            ...values,
            ...(await served.onCreate?.(this.#sender.caller)),
            ...key,
            [served.version]: undefined,
          }
        : { ...values, [served.version]: version }
    const removes = operation === 'remove'
    const applied: Outcome = { status: 'applied', version: removes ? version : version + 1 }
    const { backend, writer } = this.#service
    try {
      return await backend.commit(ticket, applied, (tx) =>
        writer[removes ? 'remove' : 'put'](served.entity, row, { tx }),
      )
    } catch (error) {
      const code = error instanceof KeywrightError && error.code
      if (code === 'STALE_VERSION' || code === 'ALREADY_EXISTS' || code === 'NOT_FOUND') return conflict(code)
      if (backend.refusesValues(error)) return conflict('INVALID_WRITE')
      throw error
    }
  }

  async #refusal(write: Write, target: Target<C>, values: Values): Promise<ConflictCode | undefined> {
    const { operation, version } = write
    const { allows } = this.#service
    const access = { caller: this.#sender.caller, operation, entity: target.served.name }
    if (operation === 'create') {
      if (!(await allows({ ...access, values }))) return 'NOT_AUTHORIZED'
      return (await this.#wasIssued(target)) ? undefined : 'KEY_NOT_ISSUED'
    }
    const stored = await this.#stored(target)
    if (!stored) return 'NOT_FOUND'
    if (!(await allows({ ...access, stored, ...(operation === 'update' && { values }) })))
      return 'NOT_AUTHORIZED'
    // The write names this version, so it can only change the row as `authorize` saw it.
    return Number(stored[target.served.version]) === version ? undefined : 'STALE_VERSION'
  }

  async #wasIssued({ served, key }: Target<C>): Promise<boolean> {
    const { leased, madeOffline } = served.shape
    if (served.checkKeys === false) return true
    if (!madeOffline || !leased) return madeOffline
    const value = BigInt(key[leased.property] as string)
    return (
      (await this.#service.backend.holderOf(served.entity, leased.property, value)) === this.#sender.holder
    )
  }

  /** Adds the stored row. A row that the caller may not read answers as one that does not exist. */
  async #withTheirs({ operation }: Write, target: Target<C>, failure: Failure): Promise<Failure> {
    const { code } = failure
    if (code === 'NOT_FOUND' || (operation === 'create' && code !== 'ALREADY_EXISTS')) return failure
    const { served, fields } = target
    const stored = await this.#stored(target)
    const access = { caller: this.#sender.caller, operation: 'read', entity: served.name, stored } as const
    if (stored && (await this.#service.allows(access))) {
      const theirs = { version: Number(stored[served.version]), values: pickValues(fields, stored) }
      return { ...failure, theirs }
    }
    return operation === 'create' ? failure : conflict('NOT_FOUND')
  }

  /** A key that its column cannot hold names no row. */
  #stored({ served, key }: Target<C>): Promise<Values | undefined> {
    const { backend } = this.#service
    return backend.find(served.entity, key).catch((error: unknown) => {
      if (backend.refusesValues(error)) return undefined
      throw error
    })
  }
}

function orInvalid<T>(read: () => T): T | Failure {
  try {
    return read()
  } catch (error) {
    if (error instanceof KeywrightError) return conflict('INVALID_WRITE', error.message)
    throw error
  }
}
