import { KeywrightError, resetAfterSnapshot } from '@keywright/core'
import { onTestFinished, vi } from 'vitest'

export const T = 1_760_000_000_000
export const seeded = { seed: 9562, numRuns: 300 }

/** The code that `work` throws; any other error passes through. */
export function codeOf(work: () => unknown): string {
  try {
    work()
  } catch (error) {
    if (error instanceof KeywrightError) return error.code
    throw error
  }
  return 'no error'
}

/** Until the test ends, each random word is `word`. */
export function fixRandom(word: number) {
  const spy = vi.spyOn(crypto, 'getRandomValues').mockImplementation((pool: any) => pool.fill(word))
  resetAfterSnapshot()
  onTestFinished(() => {
    spy.mockRestore()
    resetAfterSnapshot()
  })
}

/** Each text that differs from `text` by one changed, dropped or added character. */
export function* oneEditFrom(text: string, alphabet: string) {
  for (let at = 0; at <= text.length; at++) {
    if (at < text.length) yield text.slice(0, at) + text.slice(at + 1)
    for (const char of alphabet) {
      yield text.slice(0, at) + char + text.slice(at)
      if (at < text.length && char !== text[at]) yield text.slice(0, at) + char + text.slice(at + 1)
    }
  }
}
