// An online change has no moment at which writers are locked out and its rows can be counted, and it may wait for
// days. So what verification will compare with is taken just before the cut-over, and saved with that step.
import { KeywrightError } from '@keywright/core'
import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import { label, sameList, sameTable, tableAt } from '../catalog/lookup.js'
import { type Shadow, WORK } from '../databases/online.js'
import type { LinkCount, StoredLink, StoredProgress } from '../journal-format.js'
import type { JournalEntry } from './journal.js'
import { countTogether, isCountable, linkCheck } from './link-counts.js'
import { introspect } from './read-catalog.js'
import { dependentsOf, partLabel, TABLE_PARTS } from './verify.js'

/**
 * Counts the links of each reference that changes, through the old columns and through the new ones. Both counts see
 * the same rows while the application writes. Throws `MIGRATION_FAILED` if they differ.
 */
export async function countBothShapes({
  journal,
  plan,
}: JournalEntry): Promise<StoredProgress['linksAtCutOver']> {
  const catalog = await introspect(journal.connection)
  const shadows = plan.online?.shadows ?? []
  const lasting = shadows.filter(({ keepsName }) => keepsName)
  const copyOf = (table: TableName): TableName => {
    const name = plan.online?.copies?.find((each) => sameTable(each.table, table))?.copy
    return name === undefined ? table : { name }
  }
  const counts: StoredProgress['linksAtCutOver'] = []
  for (const { before: old, after: planned } of plan.links) {
    const shadowed = { ...through(shadows, planned), table: copyOf(old.table), target: copyOf(old.target) }
    const stays =
      sameTable(shadowed.table, old.table) &&
      sameList(shadowed.columns, old.columns) &&
      sameList(shadowed.targetColumns, old.targetColumns)
    if (stays || !isCountable(catalog, old) || !isCountable(catalog, shadowed)) continue
    const [before, after] = (await countTogether(journal, [old, shadowed])) as [LinkCount, LinkCount]
    const { ok, message } = linkCheck(through(shadows, planned), before, after, (was, is) => was === is)
    if (!ok) {
      throw new KeywrightError(
        'MIGRATION_FAILED',
        `The new columns do not have the links of the old ones, so the change stops before the swap: ${message} The old columns are intact. Mend those rows, or run "keywright abort".`,
      )
    }
    counts.push({ link: through(lasting, planned), before, after })
  }
  return counts
}

/** The link with these shadows in the place of their columns. */
function through(shadows: readonly Shadow[], link: StoredLink): StoredLink {
  const renamed = (owner: TableName, columns: readonly string[]): string[] =>
    columns.map(
      (name) => shadows.find(({ table, column }) => sameTable(table, owner) && column === name)?.name ?? name,
    )
  return {
    ...link,
    columns: renamed(link.table, link.columns),
    targetColumns: renamed(link.target, link.targetColumns),
  }
}

/** Reads the schema, and notes in the progress what the user has done to it since the plan was made. */
export async function readSchemaAtCutOver({ journal, plan, progress }: JournalEntry): Promise<Catalog> {
  const catalog = await introspect(journal.connection)
  const dropped: string[] = []
  for (const { before, after } of plan.tables) {
    const now = tableAt(catalog, before) ?? before
    for (const part of TABLE_PARTS) {
      for (const { name } of after[part]) {
        const former = plan.online?.formerNames[label(before, name)] ?? name
        const [had, has] = [before, now].map((table) => table[part].some((item) => item.name === former))
        if (had && !has) dropped.push(partLabel(after, part, name))
      }
    }
  }
  progress.droppedAtCutOver = dropped
  progress.dependentsAtCutOver = dependentsOf(catalog, plan).filter((name) => !name.includes(WORK))
  return catalog
}
