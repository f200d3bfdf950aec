import { Session } from 'node:inspector/promises'
import type { Timer } from './timing.ts'

/** Whose code runs, by the first pattern that its function or file matches. */
const OWNERS: readonly (readonly [string, RegExp])[] = [
  ['Keywright', /\/packages\/\w+\/dist\//],
  ['driver', /\/node_modules\/(pg|postgres|@prisma\/adapter)/],
  ['ORM or peer', /\/node_modules\/|\/\.cache\/|wasm:/],
  ['garbage', /^\(garbage collector\)/],
  // On a shared core, the server also runs while a write to its socket has not returned.
  ['database', /^(\(idle\)|writev|writeBuffer|writeUtf8String) $/],
  ['Node', /(?:)/],
]

export const PROFILE_COLUMNS: readonly string[] = OWNERS.map(([name]) => name)

/** Samples the stack while `timer` runs, and gives each owner's share of the time. */
export async function profile(timer: Timer, ms: number): Promise<number[]> {
  const session = new Session()
  session.connect()
  await session.post('Profiler.enable')
  await session.post('Profiler.start')
  await timer(ms)
  const { nodes } = (await session.post('Profiler.stop')).profile
  session.disconnect()
  const samples = OWNERS.map(() => 0)
  for (const { callFrame, hitCount = 0 } of nodes) {
    const at = OWNERS.findIndex(([, pattern]) => pattern.test(`${callFrame.functionName} ${callFrame.url}`))
    samples[at] = (samples[at] as number) + hitCount
  }
  const all = samples.reduce((sum, count) => sum + count)
  return samples.map((count) => count / all)
}
