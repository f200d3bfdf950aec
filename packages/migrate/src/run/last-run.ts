// Tells whether a command is one that has run here before.
import { definitionOf } from '@keywright/core/internal'
import type { Catalog } from '../catalog/catalog.js'
import type { ChangeRequest } from '../changes/index.js'
import { DEFAULT_SUFFIX } from '../databases/online.js'
import { refusal } from '../refusal.js'
import type { JournalEntry } from './journal.js'
import type { PrepareOptions } from './model.js'
import { constraintChecks } from './verify.js'

/** `last`, if it has this signature and is unfinished or still in place. Refuses while another run is unfinished. */
export function earlierRun(
  last: JournalEntry | undefined,
  signature: string,
  catalog: Catalog,
): JournalEntry | undefined {
  const isSame = last?.record.signature === signature
  if (last?.state !== 'unfinished') return isSame && isInPlace(catalog, last) ? last : undefined
  if (isSame) return last
  throw refusal(`"${last.plan.title}" is unfinished. Run "keywright finish" or "keywright abort" first.`)
}

/** Whether the tables are as this run left them. One that was killed as it committed must not re-key them again. */
function isInPlace(catalog: Catalog, entry: JournalEntry): boolean {
  return entry.plan.tables.length > 0 && constraintChecks(catalog, entry).every((check) => check.ok)
}

/** Equal for two runs of the same command. The journal stores it, so it must stay equal across releases. */
export function signatureOf(
  change: ChangeRequest,
  { online, suffix = DEFAULT_SUFFIX }: PrepareOptions,
): string {
  const parts =
    'to' in change ? { ...change, to: [change.to.name, definitionOf(change.to, 'The option --to')] } : change
  // What is left alone makes no other change, and a second run must not re-key the tables again for it.
  const given = Object.entries(parts).filter(([name, value]) => value !== undefined && name !== 'leave')
  const json = JSON.stringify(
    given.sort(([a], [b]) => (a < b ? -1 : 1)),
    (_name, value) => (typeof value === 'bigint' ? String(value) : value),
  )
  return online ? `online ${suffix} ${json}` : json
}
