// Tells whether a command is one that has run here before.
import { definitionOf } from '@keywright/core/internal'
import type { Catalog } from '../catalog/catalog.js'
import { label, tableAt } from '../catalog/lookup.js'
import type { Table } from '../catalog/model.js'
import { type ChangeRequest, changeOf } from '../changes/index.js'
import { DEFAULT_SUFFIX } from '../databases/online.js'
import { refusal } from '../refusal.js'
import type { JournalEntry } from './journal.js'
import type { PrepareOptions } from './model.js'
import { expectedTables, partsOf } from './verify.js'

/**
 * The run with this signature that is unfinished, or else the one that is done and was not taken back, whatever came
 * after it. `again` passes over those that are done. Refuses while another run is unfinished.
 */
export function earlierRun(
  newestFirst: readonly JournalEntry[],
  signature: string,
  catalog: Catalog,
  again = false,
): JournalEntry | undefined {
  const unfinished = newestFirst.find(({ state }) => state === 'unfinished')
  if (unfinished?.record.signature === signature) return unfinished
  if (unfinished)
    throw refusal(
      `"${unfinished.plan.title}" is unfinished. Run "keywright finish" or "keywright abort" first.`,
    )
  const done = newestFirst.filter(({ state }) => state === 'done')
  const same = done.find(({ record }) => record.signature === signature)
  if (again || !same || same.plan.tables.length === 0) return undefined
  const later = done.filter(({ id }) => id > same.id)
  return wasTakenBack(catalog, same, later) ? undefined : same
}

/**
 * A way back deletes the entry where it can, but a change may also be undone by hand, or its tables be made anew.
 * Then something that it added is gone, though no later run removed that.
 */
function wasTakenBack(catalog: Catalog, entry: JournalEntry, later: readonly JournalEntry[]): boolean {
  const tables = entry.plan.tables.flatMap(({ after }) => tableAt(catalog, after) ?? [])
  if (tables.length === 0) return true
  const present = new Set(tables.flatMap((table) => placedParts(catalog, table)))
  const { added, removed } = differenceOf(catalog, entry)
  // Another change only makes what is missing. Keys are replaced again only where the old shape is seen to be back.
  const isOldShape = removed.length > 0 && removed.every((part) => present.has(part))
  if (changeOf(entry.plan).replacesKeys && !isOldShape) return false
  const replaced = new Set<string>()
  const isLost = (part: string): boolean => !present.has(part) && !replaced.has(part)
  // Newest first. A later run explains a loss only if something of its own is left, or is explained in turn.
  for (const run of later.map((each) => differenceOf(catalog, each))) {
    if (!run.added.every(isLost)) for (const part of run.removed) replaced.add(part)
  }
  return added.some(isLost)
}

/** What a run added to and removed from those of its tables that still exist. */
function differenceOf(catalog: Catalog, entry: JournalEntry): Record<'added' | 'removed', string[]> {
  const tables = expectedTables(entry).filter(({ after }) => tableAt(catalog, after))
  const before = new Set(tables.flatMap((each) => placedParts(catalog, each.before)))
  const after = new Set(tables.flatMap((each) => placedParts(catalog, each.after)))
  return {
    added: [...after].filter((part) => !before.has(part)),
    removed: [...before].filter((part) => !after.has(part)),
  }
}

function placedParts(catalog: Catalog, table: Table): string[] {
  return partsOf(catalog, table).map((part) => `${label(table)}: ${part}`)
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
