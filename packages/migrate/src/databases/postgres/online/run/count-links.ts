import { KeywrightError } from '@keywright/core'
import type { TableName } from '@keywright/sql/internal'
import { sameList, sameTable } from '../../../../catalog/lookup.js'
import type { CountedLink } from '../../../../plan/model.js'
import {
  countTogether,
  isCountable,
  type LinkAtCutOver,
  type LinkCount,
  linkCheck,
} from '../../../../run/link-counts.js'
import { introspect } from '../../../../run/read-catalog.js'
import type { Shadow } from '../../../online.js'
import type { OnlineRun } from './run-step.js'

/**
 * Counts the links of each reference that changes, through the old columns and through the new ones. Both counts see
 * the same rows while the application writes. Throws `MIGRATION_FAILED` if they differ.
 */
export async function countBothShapes({ journal, entry, online }: OnlineRun): Promise<LinkAtCutOver[]> {
  const catalog = await introspect(journal.connection)
  const lasting = online.shadows.filter(({ keepsName }) => keepsName)
  const counts: LinkAtCutOver[] = []
  for (const { before: old, after: planned } of entry.record.plan.links) {
    const shadowed = through(online.shadows, planned)
    const stays =
      sameList(shadowed.columns, old.columns) && sameList(shadowed.targetColumns, old.targetColumns)
    if (stays || !isCountable(catalog, old) || !isCountable(catalog, shadowed)) continue
    const [before, after] = (await countTogether(journal, [old, shadowed])) as [LinkCount, LinkCount]
    const { ok, message } = linkCheck(shadowed, before, after, (was, is) => was === is)
    if (!ok) {
      throw new KeywrightError(
        'MIGRATION_FAILED',
        `The new columns do not have the links of the old ones, so the change stops before the cut-over: ${message} The old columns are intact. Mend those rows, or run "keywright abort".`,
      )
    }
    counts.push({ link: through(lasting, planned), before, after })
  }
  return counts
}

/** The link with these shadows in the place of their columns. */
function through(shadows: readonly Shadow[], link: CountedLink): CountedLink {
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
