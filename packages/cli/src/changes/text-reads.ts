// Drivers return a 64-bit integer as text. A schema that promises a number and passes the driver's value on would
// give the running application strings from the cut-over on, so that `id === 1` and `id + 1` go wrong without an error.
import {
  type Catalog,
  type Column,
  deploysAfterFinish,
  elementOf,
  hasCutOver,
  isWide,
  label,
  type Plan,
  sameTable,
} from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'
import type { OpenDatabase } from '../databases/connect.js'
import { detectOrms } from '../orms/detect.js'
import { storedColumn } from '../orms/names.js'
import type { Project } from '../project/project.js'
import { refusal } from '../terminal/refusal.js'
import { readOrm } from './workspace.js'

/**
 * Throws `MIGRATION_REFUSED` while the project's schema would read a column that the plan widens as text.
 * `resumeAt` is the next step, and `ormName` comes from `--orm`.
 */
export async function assertReadsNumbers(
  project: Project,
  database: OpenDatabase,
  plan: Plan,
  resumeAt: number,
  ormName: string | undefined,
): Promise<void> {
  // An application that starts after the cut-over has the edited schema, and a cut-over that is done cannot wait.
  const mayWait =
    plan.online?.shadows.some(({ keepsName }) => !keepsName) &&
    !hasCutOver({ plan, progress: { step: resumeAt } })
  if (!mayWait || deploysAfterFinish(plan)) return
  const found = (): string[] =>
    detectOrms(project).flatMap((orm) => (orm.lacksSchema?.(project) ? [] : orm.name))
  const problems: string[] = []
  for (const name of ormName === undefined ? found() : [ormName]) {
    const { orm, context } = await readOrm(project, database, name)
    for (const { table, column, declaration } of orm.unconvertedIntegers?.() ?? []) {
      const widened = widenedColumn(context.catalog, plan, table, column)
      if (widened) problems.push(`\n- ${widened}, declared with ${declaration}`)
    }
  }
  if (problems.length === 0) return
  throw refusal(
    `Nothing was swapped in, as the schema would then read these keys as text:${problems.join('')}\nRun the same change with "keywright generate --online", deploy the edited schema, and finish again. If the driver is set to read them as numbers, pass --orm sql.`,
  )
}

/** The column's name in the database, if it takes a 64-bit type under that name. */
function widenedColumn(
  catalog: Catalog,
  { tables }: Plan,
  owner: TableName,
  name: string,
): string | undefined {
  const stored = storedColumn(catalog, owner, name)
  const change = stored && tables.find(({ before }) => sameTable(before, stored.table))
  if (!change) return undefined
  const isWideIn = (columns: readonly Column[]): boolean =>
    columns.some((column) => column.name === stored.column && isWide(elementOf(column)))
  const grows = isWideIn(change.after.columns) && !isWideIn(change.before.columns)
  return grows ? label(stored.table, stored.column) : undefined
}
