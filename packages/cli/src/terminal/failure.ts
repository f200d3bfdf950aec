import { KeywrightError } from '@keywright/core'
import type { DetailedRefusal } from './refusal.js'
import type { Terminal } from './terminal.js'

const USAGE = 2

/** Prints an error and gives the exit status. A stack trace appears only with `KEYWRIGHT_DEBUG`. */
export function reportFailure(terminal: Terminal, error: unknown): number {
  const message = error instanceof Error ? error.message : String(error)
  const detail = process.env.KEYWRIGHT_DEBUG && error instanceof Error ? `\n${error.stack}` : ''
  if (error instanceof KeywrightError) {
    terminal.failure(
      error.code,
      message + detail,
      'details' in error ? (error as DetailedRefusal).details : {},
    )
    return error.code === 'INVALID_OPTION' ? USAGE : 1
  }
  terminal.failure(
    'MIGRATION_FAILED',
    message + (detail || '\nSet KEYWRIGHT_DEBUG=1 to see where it happened.'),
  )
  return 1
}
