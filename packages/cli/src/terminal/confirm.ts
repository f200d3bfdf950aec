import { KeywrightError } from '@keywright/core'
import { usageError } from './usage-error.js'

export interface ConfirmOptions {
  readonly yes?: boolean
}

/** Fails early where `confirm` would have nobody to ask. */
export function assertCanConfirm(command: string, options: ConfirmOptions): void {
  if (options.yes || (process.stdin.isTTY && process.stderr.isTTY)) return
  throw usageError(`"${command}" asks before it changes the database, and there is no terminal. Add --yes.`)
}

/** Returns on a yes. Anything else throws. */
export async function confirm(message: string, options: ConfirmOptions): Promise<void> {
  if (options.yes) return
  const prompts = await import('@clack/prompts')
  const answer = await prompts.confirm({ message, initialValue: false, output: process.stderr })
  if (answer !== true) throw new KeywrightError('MIGRATION_REFUSED', 'Cancelled. Nothing was changed.')
}
