// Tells whether a command is one that has run here before.
import type { Catalog } from '../catalog/catalog.js'
import { label, tableAt } from '../catalog/lookup.js'
import type { Table } from '../catalog/model.js'
import { type ChangeRequest, changeOf, draftChange } from '../changes/index.js'
import type { PlanOptions } from '../changes/request.js'
import { refusal } from '../refusal.js'
import type { JournalEntry } from './journal.js'
import { isSameChange, keyMarks, resumes, signatureOf } from './signature.js'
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
  if (unfinished && resumes(catalog, signature, unfinished.record.signature)) return unfinished
  if (unfinished)
    throw refusal(
      `"${unfinished.plan.title}" is unfinished. Run "keywright finish" or "keywright abort" first.`,
    )
  const done = newestFirst.filter(({ state }) => state === 'done')
  const same = done.find(({ record }) => isSameChange(catalog, record.signature, signature))
  return !again && same && stands(catalog, same, done) ? same : undefined
}

/**
 * A run that has replaced keys as this request would, if other commands have done so for all its tables. Refuses if
 * they have for only some, as those would get new keys twice.
 */
export function coveringRun(
  newestFirst: readonly JournalEntry[],
  request: ChangeRequest,
  catalog: Catalog,
  options: PlanOptions,
): JournalEntry | undefined {
  const done = newestFirst.filter(({ state }) => state === 'done')
  const ofKind = done.filter(({ plan }) => plan.kind === request.kind)
  if (!changeOf(request).replacesKeys || ofKind.length === 0) return undefined
  const runs = new Map<string, JournalEntry>()
  for (const entry of ofKind.filter((each) => stands(catalog, each, done)).reverse()) {
    for (const mark of marksOf(catalog, entry)) runs.set(mark, entry)
  }
  if (runs.size === 0) return undefined
  const { draft } = draftChange(catalog, request, options)
  const wanted = [...keyMarks(catalog, signatureOf(catalog, request, {}), draft)]
  const had = wanted.filter(([, mark]) => runs.has(mark))
  const [first] = had.map(([, mark]) => runs.get(mark))
  if (!first || had.length === wanted.length) return first
  const names = (marks: typeof wanted): string =>
    marks
      .map(([table]) => table)
      .sort()
      .join(', ')
  const due = wanted.filter(([, mark]) => !runs.has(mark))
  throw refusal(
    `This database has had "${first.plan.title}", so ${names(had)} would get new keys a second time. Name only ${names(due)}, or repeat the change with "apply --again".`,
  )
}

/** The first release stored no marks. A way back empties those of its tables. */
function marksOf(catalog: Catalog, { record, plan }: JournalEntry): readonly string[] {
  return record.marks ?? [...keyMarks(catalog, record.signature, plan).values()]
}

/** Whether a run that is done has changed tables, and was not taken back. */
function stands(catalog: Catalog, entry: JournalEntry, done: readonly JournalEntry[]): boolean {
  const later = done.filter(({ id }) => id > entry.id)
  return entry.plan.tables.length > 0 && !wasTakenBack(catalog, entry, later)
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
  if (added.every((part) => present.has(part))) return false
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
