import { readValue } from '../../../../connection.js'
import { refusal } from '../../../../refusal.js'
import { awaitLag } from '../../../pacing.js'
import type { OnlineSession } from './session.js'

/**
 * Of those that have something left to replay. A replica that has caught up shows its last lag for some seconds
 * more, and a backup that only receives the log shows one that grows for ever.
 */
const LAG_MS = `select coalesce(max(extract(epoch from replay_lag)), 0) * 1000
  from pg_stat_replication where replay_lsn < pg_current_wal_flush_lsn()`

/** Throws `MIGRATION_REFUSED` if a limit is set, and PostgreSQL would show this role no lag at all. */
export async function assertCanSeeLag({ connection, pace }: OnlineSession): Promise<void> {
  if (pace.replicas?.length)
    throw refusal('PostgreSQL itself tells how far behind its replicas are. Leave --replica out.')
  if (pace.maxLagMs === undefined) return
  if ((await readValue(connection, "select pg_has_role('pg_read_all_stats', 'usage')::text")) === 'true')
    return
  throw refusal(
    '--max-lag cannot see the replicas. Grant this role pg_read_all_stats, or leave the option out.',
  )
}

/** Returns once no connected replica is further behind than the limit. */
export function awaitReplicas({ connection, pace, reports }: OnlineSession): Promise<void> {
  return awaitLag(pace, reports, async () => Number(await readValue(connection, LAG_MS)))
}
