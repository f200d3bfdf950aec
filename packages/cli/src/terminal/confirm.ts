import { refusal } from './refusal.js'
import { usageError } from './usage-error.js'

export interface ConfirmOptions {
  readonly yes?: boolean
}

export function hasTerminal(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true
}

/** Whether `confirm` has its answer already, or somebody to ask. */
export function canConfirm({ yes }: ConfirmOptions): boolean {
  return yes === true || hasTerminal()
}

/** Fails early where `confirm` would have nobody to ask. */
export function assertCanConfirm(command: string, options: ConfirmOptions): void {
  if (canConfirm(options)) return
  throw usageError(`"${command}" asks before it changes the database, and there is no terminal. Add --yes.`)
}

/** Returns on a yes. Anything else throws. */
export async function confirm(message: string, options: ConfirmOptions): Promise<void> {
  if (options.yes) return
  const prompts = await import('@clack/prompts')
  const answer = await prompts.confirm({ message, initialValue: false, output: process.stderr })
  if (answer !== true) throw refusal('Cancelled. Nothing was changed.')
}
