import { type MigrationConnection, readValue } from '../../connection.js'
import { liftLimits, restoreLimits } from './settings.js'

/** Named locks are per server, and their names are short. */
const LOCK = "concat('keywright:', left(sha2(coalesce(database(), ''), 256), 40))"

/** An expression that is 1 once this session has the lock against a second run. */
export const TAKE_LOCK: string = `get_lock(${LOCK}, 2)`

export const RELEASE_LOCK: string = `do release_lock(${LOCK})`

/** Whatever the server's defaults are, the holder of the lock reads the journal as it is, its writes last, and no limit cuts it short. */
export async function lock(connection: MigrationConnection): Promise<(() => Promise<unknown>) | undefined> {
  if ((await readValue(connection, `select ${TAKE_LOCK}`)) !== '1') return undefined
  await connection.execute(liftLimits('run'))
  const commitsAtOnce = (await readValue(connection, 'select @@session.autocommit + 0')) === '1'
  if (!commitsAtOnce) await connection.execute('set session autocommit = 1')
  return async () => {
    await connection.execute(RELEASE_LOCK)
    await connection.execute(restoreLimits('run'))
    if (!commitsAtOnce) await connection.execute('set session autocommit = 0')
  }
}
