// Tries a plan against the rows, changing nothing.
import type { Syntax } from '../catalog/syntax.js'
import type { Step } from '../changes/draft/step.js'
import { type MigrationConnection, readRows, readValue } from '../connection.js'
import { refusal } from '../refusal.js'
import type { Plan } from './model.js'

const EXAMPLES = 5

/** Throws `MIGRATION_REFUSED`, with example rows, if any would stop one of the plan's guards. */
export async function refuseOffenders(connection: MigrationConnection, plan: Plan): Promise<void> {
  const found: string[] = []
  for (const { offenders } of plan.steps) {
    if (!offenders) continue
    const rows = await readRows(connection, `${offenders.query} limit ${EXAMPLES}`)
    const examples = rows.map((row) =>
      Object.entries(row)
        .map(([name, value]) => `${name} = ${shown(value)}`)
        .join(', '),
    )
    if (rows.length > 0) found.push(`- ${offenders.problem} For example:\n    ${examples.join('\n    ')}`)
  }
  if (found.length > 0)
    throw refusal(`The rows do not allow "${plan.title}", and nothing was changed.\n${found.join('\n')}`)
}

function shown(value: string | null): string {
  if (value === null || /^-?\d+$/.test(value)) return String(value)
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}...` : value)
}

/** The steps, with a count in place of each estimate of rows. */
export async function withCounts(
  connection: MigrationConnection,
  syntax: Syntax,
  steps: readonly Step[],
): Promise<Step[]> {
  const counted: Step[] = []
  for (const step of steps) {
    const table = step.rewrites && step.table
    const rows = table && (await readValue(connection, `select count(*) from ${syntax.table(table)}`))
    counted.push(rows ? { ...step, rows: Number(rows) } : step)
  }
  return counted
}
