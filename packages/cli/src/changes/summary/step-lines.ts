// The steps of a plan, in groups. A locking change's steps say their stage, and an online one's their phase.
import { label, type OnlineStep, type Stage, type Step } from '@keywright/migrate/internal'
import { counted } from '../../terminal/columns.js'
import { listed, paragraph } from '../../terminal/prose.js'
import type { Page } from '../../terminal/terminal.js'
import type { Summary } from './summary.js'

export type StepDetail = 'groups' | 'steps' | 'sql'

export interface DetailFlags {
  readonly verbose?: boolean
  readonly sql?: boolean
}

export function detailOf({ verbose, sql }: DetailFlags): StepDetail {
  if (sql) return 'sql'
  return verbose ? 'steps' : 'groups'
}

type Purpose = Stage | OnlineStep['phase']

interface StepGroup {
  readonly purpose: Purpose
  /** The index of its first step in the plan. */
  readonly start: number
  readonly steps: Step[]
}

export function stepLines(summary: Summary, layout: Page & { readonly detail: StepDetail }): string[] {
  const { plan } = summary
  const { colors, width, detail } = layout
  const hint = detail === 'groups' ? colors.dim(' (--verbose shows each, with its lock)') : ''
  const lines = groupsOf(summary).flatMap((group, at) => {
    const title = titleOf(group, summary)
    return [
      ...(group.start === plan.online?.finishAt ? [colors.bold('Steps of "keywright finish"')] : []),
      ...(detail === 'groups' ? paragraph(`  ${at + 1}. `, title, width) : [`  ${title}`]),
      ...(detail === 'groups' ? [] : detailLines(group, plan.steps.length, layout)),
    ]
  })
  return [colors.bold(plan.online ? 'Steps of "keywright apply --online"' : 'Steps') + hint, ...lines]
}

/** Numbered as the progress of a run is. */
function detailLines(
  { start, steps }: StepGroup,
  total: number,
  layout: Page & { detail: StepDetail },
): string[] {
  const { colors, width, detail } = layout
  return steps.flatMap(({ reason, lock, rows, rewrites, sql }, at) => {
    const number = String(start + at + 1).padStart(String(total).length)
    const count = rewrites && rows !== undefined ? `; ${counted(rows, 'row')}` : ''
    const statements = detail === 'sql' ? sql : []
    return [
      ...paragraph(`    ${number}. `, `${reason} ${colors.dim(`[lock: ${lock}${count}]`)}`, width),
      ...statements.map((statement) => colors.cyan(`${statement};`.replace(/^/gm, '         '))),
    ]
  })
}

/** Runs of steps with one purpose. A step that names none, as in an older release's plan, is part of the change itself. */
function groupsOf({ plan }: Summary): StepGroup[] {
  const groups: StepGroup[] = []
  for (const [index, step] of plan.steps.entries()) {
    const purpose = (step as Partial<OnlineStep>).phase ?? step.stage ?? 'change'
    const last = groups.at(-1)
    if (last?.purpose === purpose && index !== plan.online?.finishAt) last.steps.push(step)
    else groups.push({ purpose, start: index, steps: [step] })
  }
  return groups
}

function titleOf({ purpose, steps }: StepGroup, { plan, impact }: Summary): string {
  const tables = listed([...new Set(steps.flatMap(({ table }) => (table ? label(table) : [])))])
  const stopsTables = steps.some(({ stops }) => stops)
  const isCopied = impact.builds === 'tables'
  const stopsWrites = plan.steps.some(({ stage }) => stage === 'stop-writes')
  const titles: Record<Purpose, string> = {
    'create-tables': "Create Keywright's own tables, where they are missing",
    grant: "Let the application's roles use those tables",
    check: `${stopsTables ? 'Lock the tables, and check' : 'Check'} that the schema and the rows allow the change`,
    'stop-writes': `Stop writes to ${tables}`,
    'new-keys': `Make the new keys of ${tables}`,
    'new-values': `Write the new values beside the old ones in ${tables}, and verify them`,
    record: "Update Keywright's key maps and counters",
    change: changeTitle(
      plan.tables.map(({ before }) => label(before)),
      impact.rewritten,
    ),
    links: 'Put the foreign keys back, which checks every link',
    tidy: stopsWrites ? 'Allow writes again, and tidy up' : 'Tidy up',
    expand: `Add new ${isCopied ? 'copies of the tables' : 'columns beside the old ones'}, and triggers that keep them up to date`,
    backfill: 'Fill them in small batches',
    validate: isCopied
      ? 'Copy the rows that have changed meanwhile'
      : 'Build their indexes and constraints, and check every row',
    'cut-over': `${isCopied ? 'Compare every row' : 'Check again'}, and swap the new ${isCopied ? 'tables' : 'columns'} in under one short lock`,
    cleanup: `Drop the old ${isCopied ? 'tables' : 'columns'}, and tidy up`,
  }
  return titles[purpose]
}

function changeTitle(changed: readonly string[], rewritten: Summary['impact']['rewritten']): string {
  if (rewritten.length > 0)
    return `Rewrite ${listed(rewritten.map(({ table, rows }) => `${table} (${counted(rows, 'row')})`))}`
  return changed.length > 0 ? `Alter ${listed(changed)}` : 'Make the change'
}
