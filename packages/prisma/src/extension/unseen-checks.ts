/* A check that never reached the driver must not pass for one that succeeded, nor for a missing row. */
import { KeywrightError } from '@keywright/core'
import { type Mark, Marks } from '../driver/marks.js'
import type { Checks } from './checks.js'

/** Refuses a call whose filters another extension has replaced, before it is sent. */
export function assertKept({ call }: Checks, args: unknown): void {
  const tokens = Marks.tokensIn(args)
  const dropped = call.marks.find(({ kind, token }) => kind !== 'watch' && !tokens.has(token))
  if (dropped) throw unseen(dropped, 'was not sent, because another extension removed its version check')
}

/** Refuses the result of a call unless the driver saw each of its checks through. */
export function assertCounted({ call, certain }: Checks): void {
  const mark = certain.find(({ seen }) => !seen) ?? call.marks.find(isAwaited)
  if (mark) throw unseen(mark, 'cannot be trusted, because its version check did not reach keys.adapter')
}

/** Our own error for one of Prisma's that stems from a check which the driver did not see. */
export function unseenCause({ call, certain: [first] }: Checks, error: unknown): KeywrightError | undefined {
  const { code } = (error ?? {}) as { code?: unknown }
  // The check matched no row, or the driver refused to commit, and Prisma has wrapped or replaced that error.
  const unmatched = code === 'P2025' && !call.nested && !first?.seen ? first : undefined
  const mark = unmatched ?? call.marks.find(({ uncounted }) => uncounted)
  return mark && unseen(mark, 'changed nothing, because its version check did not reach keys.adapter')
}

function isAwaited({ selectedAt }: Mark): boolean {
  return selectedAt !== undefined
}

function unseen({ model }: Mark, outcome: string): KeywrightError {
  return new KeywrightError(
    'UNSUPPORTED',
    `A write to "${model.name}" ${outcome}. Apply keys.extension after any extension that replaces filters, or that sends a write through another client.`,
    { entity: model.name },
  )
}
