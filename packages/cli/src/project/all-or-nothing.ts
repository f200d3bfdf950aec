import type { ProjectDraft } from './draft.js'

const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const

/** Takes back whatever the draft has saved, if `work` fails or is interrupted. */
export async function allOrNothing<T>(draft: ProjectDraft, work: () => Promise<T>): Promise<T> {
  const interrupt = (signal: keyof typeof SIGNALS): void => {
    draft.revert()
    process.exit(SIGNALS[signal])
  }
  for (const signal of Object.keys(SIGNALS)) process.once(signal, interrupt)
  try {
    return await work()
  } catch (error) {
    draft.revert()
    throw error
  } finally {
    for (const signal of Object.keys(SIGNALS)) process.off(signal, interrupt)
  }
}
