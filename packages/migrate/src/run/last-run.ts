import type { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { Catalog } from '../catalog/catalog.js'
import type { ChangeRequest } from '../changes/index.js'
import { refusal } from '../refusal.js'
import type { Entry } from './journal.js'
import { constraintChecks } from './verify.js'

/** The refusal of any other change while this one is unfinished. */
export function unfinished({ record }: Entry): KeywrightError {
  return refusal(`"${record.plan.title}" is unfinished. Run "keywright finish" or "keywright abort" first.`)
}

/** Whether the tables are as this run left them. One that was killed as it committed must not re-key them again. */
export function isInPlace(catalog: Catalog, { record: { plan } }: Entry): boolean {
  return plan.tables.length > 0 && constraintChecks(catalog, plan).every((check) => check.ok)
}

/** Equal for two runs of the same command. The journal stores it, so it must stay equal across releases. */
export function signatureOf(change: ChangeRequest): string {
  const parts =
    'to' in change ? { ...change, to: [change.to.name, definitionOf(change.to, 'The option --to')] } : change
  // What is left alone makes no other change, and a second run must not re-key the tables again for it.
  const given = Object.entries(parts).filter(([name, value]) => value !== undefined && name !== 'leave')
  return JSON.stringify(
    given.sort(([a], [b]) => (a < b ? -1 : 1)),
    (_name, value) => (typeof value === 'bigint' ? String(value) : value),
  )
}
