// A primary cannot tell how far behind its replicas are, and asking them takes a privilege that managed services keep.
// So the run writes the time into a work table, and reads it back on each replica.
import { failureOf } from '@keywright/sql/internal'
import { type MigrationConnection, readValue } from '../../../../connection.js'
import { refusal } from '../../../../refusal.js'
import { awaitLag } from '../../../pacing.js'
import { setState, stateOf } from '../names.js'
import { type CopyingSession, errnoOf, NO_SUCH_TABLE } from './session.js'

export class ReplicaWatch {
  readonly #session: CopyingSession
  /** The times that were written, and that some replica has yet to show. */
  #unseen: number[] = []

  /** Throws `MIGRATION_REFUSED` for a limit without a replica. */
  constructor(session: CopyingSession) {
    const { maxLagMs, replicas = [] } = session.pace
    if (maxLagMs !== undefined && replicas.length === 0)
      throw refusal(
        'This server cannot tell how far behind its replicas are. Name each with --replica <url>, or leave --max-lag out.',
      )
    if (maxLagMs === undefined && replicas.length > 0)
      throw refusal('--replica needs --max-lag, which says how far behind a replica may be.')
    this.#session = session
  }

  /** Returns once no replica is further behind than the limit. */
  async awaitAll(): Promise<void> {
    const { pace, reports } = this.#session
    if (pace.maxLagMs === undefined) return
    const now = Math.max(Date.now(), (this.#unseen.at(-1) ?? 0) + 1)
    await this.#session.run([setState('heartbeat', now)])
    this.#unseen.push(now)
    await awaitLag(pace, reports, () => this.#lagMs())
  }

  async #lagMs(): Promise<number> {
    const shown = Math.min(...(await Promise.all((this.#session.pace.replicas ?? []).map(heartbeatOn))))
    this.#unseen = this.#unseen.filter((time) => time > shown)
    return Date.now() - (this.#unseen[0] ?? Date.now())
  }
}

async function heartbeatOn(replica: MigrationConnection): Promise<number> {
  try {
    return Number((await readValue(replica, `select ${stateOf('heartbeat')}`)) ?? 0)
  } catch (error) {
    if (errnoOf(error) === NO_SUCH_TABLE) return 0
    if (failureOf(error) === 'denied')
      throw refusal('The account of --replica cannot read the database. Grant it SELECT.')
    throw error
  }
}
