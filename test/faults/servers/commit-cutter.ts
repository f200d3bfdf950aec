import type { Watcher } from './relay.ts'

const KINDS = {
  node: /keywright_nodes/,
  counter: /keywright_counters/,
  mapping: /keywright_key_maps/,
  update: /update \S*doc\b/i,
  revision: /insert into \S*revision\b/i,
  row: /insert into/i,
  transaction: /commit/i,
}

type Kind = keyof typeof KINDS
const kinds = Object.keys(KINDS) as Kind[]
const ONE_IN = 5

/** Drops replies that report a commit: the first of each kind of write, and every fifth after it. */
export class CommitCutter {
  active = false
  readonly #commits = new Map<Kind, number>()
  readonly #reportsCommit: (reply: Buffer, kind: Kind) => boolean

  constructor(protocol: 'postgres' | 'mariadb') {
    this.#reportsCommit = protocol === 'postgres' ? postgresCommitted : mysqlCommitted
  }

  /** How often each kind of write has lost its reply. */
  get cuts(): Record<string, number> {
    return Object.fromEntries(kinds.map((kind) => [kind, Math.ceil((this.#commits.get(kind) ?? 0) / ONE_IN)]))
  }

  readonly watch = (): Watcher => {
    let kind: Kind | undefined
    return {
      request: (chunk) => {
        const text = chunk.toString('latin1')
        // A prepared statement's text may come in a chunk before the one that runs it.
        kind = kinds.find((name) => KINDS[name].test(text)) ?? (/select/i.test(text) ? undefined : kind)
      },
      cuts: (reply) => {
        if (!this.active || !kind || !this.#reportsCommit(reply, kind)) return false
        const before = this.#commits.get(kind) ?? 0
        this.#commits.set(kind, before + 1)
        kind = undefined
        return before % ONE_IN === 0
      },
    }
  }
}

/** The tag of a write that changed rows, then ReadyForQuery outside a transaction. */
function postgresCommitted(reply: Buffer): boolean {
  return /(INSERT 0 [1-9]\d*|UPDATE [1-9]\d*|COMMIT)\0Z\0\0\0.I$/.test(reply.toString('latin1'))
}

const IN_TRANSACTION = 1
const PREPARED_LENGTH = 12

/** Ends with an OK packet, outside a transaction. These tables have no insert id, so each field has one place. */
function mysqlCommitted(reply: Buffer, kind: Kind): boolean {
  let packet = reply
  while (packet.length > 4 && packet.readUIntLE(0, 3) + 4 < packet.length)
    packet = packet.subarray(packet.readUIntLE(0, 3) + 4)
  const [length, , , sequence, header, changed, , status = IN_TRANSACTION] = packet
  const ok = sequence === 1 && header === 0 && length !== PREPARED_LENGTH
  return ok && (status & IN_TRANSACTION) === 0 && (changed !== 0 || kind === 'transaction')
}
