import { KeywrightError } from '@keywright/core'
import type { Receipt, Ticket } from '@keywright/core/internal'
import { pickValues, type RowValues } from '../protocol/fields.js'
import type {
  ConflictCode,
  ConflictOutcome,
  SyncWrite,
  WriteOutcome,
  WriteResult,
} from '../protocol/messages.js'
import { noteDeleted, wasDeleted } from './deleted-keys.js'
import { digest } from './digest.js'
import type { Caller } from './options.js'
import type { Sender, Service } from './service.js'
import { conflict, orInvalid, TargetRow } from './target.js'

export function receiptIdOf<C extends Caller>({ callerId }: Sender<C>, { id }: SyncWrite): Promise<string> {
  return digest('write', callerId, id)
}

/** One `POST /sync`: writes in order, each in a transaction of its own with its receipt. */
export class Sync<C extends Caller> {
  readonly #service: Service<C>
  readonly #sender: Sender<C>

  constructor(service: Service<C>, sender: Sender<C>) {
    this.#service = service
    this.#sender = sender
  }

  async run(writes: readonly SyncWrite[]): Promise<WriteResult[]> {
    const results: WriteResult[] = []
    const halted = new Set<string>()
    // A client counts a new row's versions from 1, as it cannot know where the server will start them.
    const latest = new Map<string, { counted: number; stored: number }>()
    for (const write of writes) {
      const row = this.#rowName(write)
      const before = latest.get(row)
      const meant = before && before.counted === write.version ? { ...write, version: before.stored } : write
      // The row's next write expects the version that this one would have made, and that may be another's.
      const outcome: WriteOutcome = halted.has(row) ? { status: 'skipped' } : await this.#once(meant)
      if (outcome.status === 'conflict') halted.add(row)
      if (outcome.status === 'applied' && write.operation !== 'remove') {
        latest.set(row, { counted: (write.version ?? 0) + 1, stored: outcome.version })
      } else latest.delete(row)
      results.push({ id: write.id, ...outcome })
    }
    return results
  }

  /** One name for each row, however its key is spelt. */
  #rowName({ entity, key }: SyncWrite): string {
    const shape = this.#service.entities.get(entity)?.shape
    const canonical = orInvalid(() => JSON.stringify(shape?.encode(key) ?? key))
    return JSON.stringify([entity, typeof canonical === 'string' ? canonical : key])
  }

  /** A conflict gets a receipt too, so that a delayed copy of a write that its client gave up stays unapplied. */
  async #once(write: SyncWrite): Promise<WriteOutcome> {
    const { backend } = this.#service
    const { entity, operation, key, version, values } = write
    const target = TargetRow.of(this.#service, this.#sender, write)
    const request = await digest([entity, operation, key, version, values])
    const ticket = { id: await receiptIdOf(this.#sender, write), request }
    let receipt = await backend.recall(ticket.id)
    if (!receipt) {
      const tried = 'code' in target ? target : await this.#apply(write, target, ticket)
      receipt = 'code' in tried ? await backend.commit(ticket, () => tried) : tried
    }
    if (receipt.request !== request) {
      return conflict('INVALID_WRITE', 'This id named another write. Give each write a new one.')
    }
    const outcome = receipt.answer as WriteOutcome
    return outcome.status !== 'conflict' || 'code' in target
      ? outcome
      : this.#withTheirs(write, target, outcome)
  }

  async #apply(write: SyncWrite, target: TargetRow<C>, ticket: Ticket): Promise<Receipt | ConflictOutcome> {
    const read = target.readValues()
    if ('code' in read) return read
    const refusal = await this.#refusal(write, target, read.values)
    if (refusal) return conflict(refusal)
    const { backend } = this.#service
    const { served } = target
    const applied = (written: unknown): WriteOutcome => {
      return { status: 'applied', version: Number((written as RowValues)[served.version]) }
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
  async #change(
    write: SyncWrite,
    target: TargetRow<C>,
    values: RowValues,
  ): Promise<(tx: unknown) => unknown> {
    const { backend, writer } = this.#service
    const { served, key } = target
    const { entity } = served
    if (write.operation === 'create') {
      const added = await served.onCreate?.(this.#sender.caller)
      const row = { ...values, ...added, ...key, [served.version]: undefined }
      if (await wasDeleted(backend, served, key)) return (tx) => backend.recreate(entity, row, tx)
      return (tx) => writer.put(entity, row, { tx })
    }
    const row = { ...values, [served.version]: write.version }
    if (write.operation === 'update') return (tx) => writer.put(entity, row, { tx })
    // Noted first, so that no create can find the row gone and the note missing.
    await noteDeleted(backend, served, key)
    return (tx) => writer.remove(entity, row, { tx })
  }

  async #refusal(
    write: SyncWrite,
    target: TargetRow<C>,
    values: RowValues,
  ): Promise<ConflictCode | undefined> {
    if (write.operation === 'create') {
      if (!(await target.mayWrite(values))) return 'NOT_AUTHORIZED'
      if (!(await this.#wasIssued(target))) return 'KEY_NOT_ISSUED'
      // The insert would say so too, unless the row is removed just after `wasDeleted` has been asked.
      return (await target.stored()) ? 'ALREADY_EXISTS' : undefined
    }
    const stored = await target.stored()
    if (!stored) {
      await noteDeleted(this.#service.backend, target.served, target.key)
      return 'NOT_FOUND'
    }
    if (!(await target.mayWrite(values, stored))) return 'NOT_AUTHORIZED'
    // The write names this version, so it can only change the row as `authorize` saw it.
    return Number(stored[target.served.version]) === write.version ? undefined : 'STALE_VERSION'
  }

  async #wasIssued(target: TargetRow<C>): Promise<boolean> {
    const { leased, madeOffline } = target.served.shape
    if (target.served.checkKeys === false) return true
    if (!madeOffline || !leased) return madeOffline
    return (await target.holder()) === this.#sender.holder
  }

  /** Adds the stored row. A row that the caller may not read answers as one that does not exist. */
  async #withTheirs(
    { operation }: SyncWrite,
    target: TargetRow<C>,
    failure: ConflictOutcome,
  ): Promise<ConflictOutcome> {
    const { code } = failure
    if (code === 'NOT_FOUND' || (operation === 'create' && code !== 'ALREADY_EXISTS')) return failure
    const { served, fields } = target
    const stored = await target.stored()
    if (stored && (await target.mayRead(stored))) {
      const theirs = { version: Number(stored[served.version]), values: pickValues(fields, stored) }
      return { ...failure, theirs }
    }
    return operation === 'create' ? failure : conflict('NOT_FOUND')
  }
}
