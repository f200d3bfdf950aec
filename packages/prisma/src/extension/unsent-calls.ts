/*
 * Prisma gathers the calls that are started together in an interactive transaction, and runs them one by one.
 * At the first error it stops, and the others resolve to `undefined` as if they had run. A caller may catch
 * a lost version check and commit, so the calls after one are sent again here.
 */
import { type BatchHookParams, batchOf } from '../client/internals.js'
import { MissedCheck } from '../driver/refusal.js'

export async function sendWhole(params: BatchHookParams): Promise<unknown[]> {
  const batch = batchOf(params)
  const results = await batch.sendFrom(0)
  while (batch.interactive && results.length < batch.size && results.at(-1) instanceof MissedCheck) {
    results.push(...(await batch.sendFrom(results.length)))
  }
  return results
}
