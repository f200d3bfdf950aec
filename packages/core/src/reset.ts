import { processWide } from './process-wide.js'

function hooks(): Set<() => void> {
  return processWide('reset-hooks', new Set())
}

/** Runs `hook`, which must not throw, at each `resetAfterSnapshot()`. Returns a function that removes it. */
export function onReset(hook: () => void): () => void {
  hooks().add(hook)
  return () => void hooks().delete(hook)
}

/**
 * Drops buffered random bits and leased keys, in every copy of Keywright in this process. Call it when a
 * virtual machine resumes from a snapshot, before any key is made: each clone would repeat the others' keys.
 */
export function resetAfterSnapshot(): void {
  for (const hook of [...hooks()]) hook()
}
