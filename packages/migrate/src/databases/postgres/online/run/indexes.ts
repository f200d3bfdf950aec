import { readValue } from '../../../../connection.js'
import { syntax } from '../../syntax.js'
import type { OnlineSession } from './session.js'

/**
 * A concurrent build waits for older transactions while no query waits for it, so it has no timeout: that would
 * only throw its work away. One that was cut short has left an invalid index, which still slows and refuses writes.
 */
export async function buildIndex(session: OnlineSession, index: string, create: string): Promise<void> {
  const { connection } = session
  const drop = `drop index concurrently if exists ${index}`
  const isValid = `select indisvalid::text from pg_index where indexrelid = to_regclass(${syntax.literal(index)})`
  await session.retry(async () => {
    if ((await readValue(connection, isValid)) === 'true') return
    await connection.execute(drop)
    await connection.execute(create).catch(async (error: unknown) => {
      await connection.execute(drop).catch(() => {})
      throw error
    })
  })
}
