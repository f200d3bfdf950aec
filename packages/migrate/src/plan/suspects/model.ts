import { KeywrightError } from '@keywright/core'

/** A column or key map that may hold the old keys, although nothing declares it a reference. */
export interface Suspect {
  readonly table: string
  readonly column: string
  /** A sentence on why it is suspected. */
  readonly reason: string
  /** As `--leave` takes it. */
  readonly name: string
  /** How many different values were read from it, and how many of those hold an old key. */
  readonly sample?: { readonly values: number; readonly matches: number } | undefined
  /** What `--also` could take for it. Empty if it can only be left. */
  readonly choices: readonly string[]
  /** The choices that the evidence points to. If there is none, it points to `--leave`. */
  readonly suggested: readonly string[]
  /** Whether the evidence points neither way, so that only the user can choose. */
  readonly isUndecided?: boolean
  /** The entries of `--also` that name it without settling it, and that an answer replaces. */
  readonly replaces?: readonly string[] | undefined
}

/** Stands in a suggested `where` for a value that only the user knows. It is refused if it is left there. */
export const ANY_VALUE = '<value>'

/** The refusal of a change whose suspects are not all settled. */
export class SuspectsRefusal extends KeywrightError {
  readonly suspects: readonly Suspect[]

  constructor(title: string, suspects: readonly Suspect[]) {
    const lines = suspects.map(({ name, reason }) => `- ${name}: ${reason}`)
    super(
      'MIGRATION_REFUSED',
      `"${title}" could break references that nothing declares, so nothing was changed. Pass --also for each that must get the new keys, and --leave for each that must not.\n${lines.join('\n')}`,
    )
    this.suspects = suspects
  }
}

/** `instanceof` would accept any `KeywrightError`, as that class goes by a brand. */
export function isSuspectsRefusal(error: unknown): error is SuspectsRefusal {
  return error instanceof KeywrightError && 'suspects' in error
}
