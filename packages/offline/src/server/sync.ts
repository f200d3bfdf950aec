import { KeywrightError } from '@keywright/core'
import type { Receipt, Ticket } from '@keywright/core/internal'
import { decodeValues, encodeValues, type Fields, pickValues, type Values } from '../protocol/fields.js'
import {
  CONFLICT_MESSAGES,
  type ConflictCode,
  type Failure,
  type Outcome,
  type Result,
  type Write,
} from '../protocol/messages.js'
import { digest } from './digest.js'
import type { Served } from './entities.js'
import type { Caller } from './options.js'
import type { Sender, Service } from './service.js'

function conflict(code: ConflictCode, message: string = CONFLICT_MESSAGES[code]): Failure {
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
    // A client counts a new row's versions from 1, as it cannot know where the server will start them.
    const latest = new Map<string, { counted: number; stored: number }>()
    for (const write of writes) {
      const row = this.#rowName(write)
      const before = latest.get(row)
      const meant = before && before.counted === write.version ? { ...write, version: before.stored } : write
      // The row's next write expects the version that this one would have made, and that may be another's.
      const outcome: Outcome = halted.has(row) ? { status: 'skipped' } : await this.#once(meant)
      if (outcome.status === 'conflict') halted.add(row)
      if (outcome.status === 'applied' && write.operation !== 'remove') {
        latest.set(row, { counted: (write.version ?? 0) + 1, stored: outcome.version })
      } else latest.delete(row)
      results.push({ id: write.id, ...outcome })
    }
    return results
  }

  /** Whether a write that a store has queued is this sender's or another caller's, if anything tells. */
  async isSendersOwn(write: Write): Promise<boolean | undefined> {
    if (await this.#service.backend.recall(await this.#receiptId(write))) return true
    const target = this.#target(write)
    if ('code' in target) return undefined
    const { leased, madeOffline } = target.served.shape
    if (write.operation === 'create') {
      const holder = target.served.checkKeys === false ? undefined : await this.#holderOf(target)
      return holder === undefined ? undefined : holder === this.#sender.holder
    }
    // The answer shows that a hidden row exists, which is harmless only where keys cannot be guessed.
    if (leased || !madeOffline) return undefined
    const stored = await this.#stored(target)
    const read = valuesOf(write, target)
    if (!stored || 'code' in read) return undefined
    return (await this.#mayRead(target, stored)) || this.#mayChange(write, target, stored, read.values)
  }

  #receiptId({ id }: Write): Promise<string> {
    return digest('write', this.#sender.callerId, id)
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
    const { entity, operation, key, version, values } = write
    const target = this.#target(write)
    const request = await digest([entity, operation, key, version, values])
    const ticket = { id: await this.#receiptId(write), request }
    let receipt = await backend.recall(ticket.id)
    if (!receipt) {
      const tried = 'code' in target ? target : await this.#apply(write, target, ticket)
      receipt = 'code' in tried ? await backend.commit(ticket, () => tried) : tried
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
    const read = valuesOf(write, target)
    if ('code' in read) return read
    const refusal = await this.#refusal(write, target, read.values)
    if (refusal) return conflict(refusal)
    const { backend } = this.#service
    const { served } = target
    const applied = (written: unknown): Outcome => {
      return { status: 'applied', version: Number((written as Values)[served.version]) }
    }
    const change = await this.#change(write, target, read.values)
    try {
      return await backend.commit(ticket, applied, change)
    } catch (error) {
      const code = error instanceof KeywrightError && error.code
      if (code === 'STALE_VERSION' || code === 'ALREADY_EXISTS' || code === 'NOT_FOUND') return conflict(code)
      if (backend.refusesValues(error)) return conflict('INVALID_WRITE')
      throw error
    }
  }

  /** What makes the write, given its transaction. */
  async #change(write: Write, target: Target<C>, values: Values): Promise<(tx: unknown) => unknown> {
    const { writer } = this.#service
    const { served, key } = target
    const { entity } = served
    if (write.operation === 'create') {
      const added = await served.onCreate?.(this.#sender.caller)
      const row = { ...values, ...added, ...key, [served.version]: undefined }
      return (tx) => writer.put(entity, row, { tx })
    }
    const row = { ...values, [served.version]: write.version }
    if (write.operation === 'update') return (tx) => writer.put(entity, row, { tx })
    return (tx) => writer.remove(entity, row, { tx })
  }

  async #refusal(write: Write, target: Target<C>, values: Values): Promise<ConflictCode | undefined> {
    const { operation, version } = write
    if (operation === 'create') {
      const access = { caller: this.#sender.caller, operation, entity: target.served.name, values }
      if (!(await this.#service.allows(access))) return 'NOT_AUTHORIZED'
      return (await this.#wasIssued(target)) ? undefined : 'KEY_NOT_ISSUED'
    }
    const stored = await this.#stored(target)
    if (!stored) return 'NOT_FOUND'
    if (!(await this.#mayChange(write, target, stored, values))) return 'NOT_AUTHORIZED'
    // The write names this version, so it can only change the row as `authorize` saw it.
    return Number(stored[target.served.version]) === version ? undefined : 'STALE_VERSION'
  }

  #mayChange({ operation }: Write, { served }: Target<C>, stored: Values, values: Values): Promise<boolean> {
    const access = { caller: this.#sender.caller, operation, entity: served.name, stored }
    return this.#service.allows(operation === 'update' ? { ...access, values } : access)
  }

  #mayRead({ served }: Target<C>, stored: Values): Promise<boolean> {
    const { caller } = this.#sender
    return this.#service.allows({ caller, operation: 'read', entity: served.name, stored })
  }

  async #wasIssued(target: Target<C>): Promise<boolean> {
    const { leased, madeOffline } = target.served.shape
    if (target.served.checkKeys === false) return true
    if (!madeOffline || !leased) return madeOffline
    return (await this.#holderOf(target)) === this.#sender.holder
  }

  async #holderOf({ served, key }: Target<C>): Promise<string | undefined> {
    const { leased } = served.shape
    if (!leased) return undefined
    const value = BigInt(key[leased.property] as string)
    return this.#service.backend.holderOf(served.entity, leased.property, value)
  }

  /** Adds the stored row. A row that the caller may not read answers as one that does not exist. */
  async #withTheirs({ operation }: Write, target: Target<C>, failure: Failure): Promise<Failure> {
    const { code } = failure
    if (code === 'NOT_FOUND' || (operation === 'create' && code !== 'ALREADY_EXISTS')) return failure
    const { served, fields } = target
    const stored = await this.#stored(target)
    if (stored && (await this.#mayRead(target, stored))) {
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

/** The write's values and key, in the ORM's types. */
function valuesOf<C extends Caller>(write: Write, target: Target<C>): { values: Values } | Failure {
  const { served, fields, key } = target
  return orInvalid(() => {
    const given = decodeValues(fields, encodeValues(served.name, fields, write.values ?? {}))
    return { values: { ...given, ...key } }
  })
}

function orInvalid<T>(read: () => T): T | Failure {
  try {
    return read()
  } catch (error) {
    if (error instanceof KeywrightError) return conflict('INVALID_WRITE', error.message)
    throw error
  }
}
