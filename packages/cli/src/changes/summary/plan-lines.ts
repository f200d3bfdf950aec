// A plan in words, with what matters most at the top: the application, the tables, the costs, and only then the steps.
import { changeOf } from '@keywright/migrate/internal'
import { counted } from '../../terminal/columns.js'
import { listed, paragraph } from '../../terminal/prose.js'
import type { Page } from '../../terminal/terminal.js'
import { DATABASE_STAYS, section } from '../report.js'
import { typeChangeLines } from '../type-changes.js'
import { costLines, type PlanCommand } from './cost-lines.js'
import { type StepDetail, stepLines } from './step-lines.js'
import type { Summary } from './summary.js'
import { treeLines } from './tree-lines.js'

export interface PlanLayout extends Page {
  readonly command: PlanCommand
  readonly detail: StepDetail
  /** What the user has to see to before the change, besides its warnings. */
  readonly attention?: readonly string[]
}

export function planLines(summary: Summary, layout: PlanLayout): string[] {
  const { plan, database } = summary
  const { colors, width, attention = [] } = layout
  const hasSteps = plan.steps.length > 0
  const asides = plan.asides ?? []
  const indented = (sentences: readonly string[]): string[] =>
    sentences.flatMap((sentence) => paragraph('  ', sentence, width))
  const application = [
    ...typeChangeLines(summary.typeChanges, layout),
    ...indented(wideKeyAdvice(summary.wideKeys)),
    ...indented(hasSteps ? [changeOf(plan).outcome] : []),
    ...indented(plan.notes.filter((note) => !asides.includes(note))),
  ]
  return [
    `${colors.bold(plan.title)} on ${database}`,
    ...section('What changes', application, colors),
    ...section('Tables', treeLines(summary, colors), colors),
    ...(hasSteps ? ['', ...costLines(summary, layout)] : []),
    ...mergedLines(summary, layout),
    ...section('Warnings', indented(plan.warnings.map(colors.yellow)), colors),
    ...attention,
    ...section('Notes', indented(asides), colors),
    '',
    ...(hasSteps ? stepLines(summary, layout) : [DATABASE_STAYS]),
  ]
}

function wideKeyAdvice(keys: readonly string[]): string[] {
  if (keys.length === 0) return []
  return [`Check how your driver reads ${listed(keys)}: it may return a 64-bit integer as text, or round it.`]
}

function mergedLines({ merged }: Summary, { colors }: Page): string[] {
  const examples = (merged?.examples ?? []).map(
    ({ externalId, internalIds }) => `  ${externalId}: ${counted(internalIds, 'internal id')}`,
  )
  const title = `${counted(merged?.count ?? 0, 'external id')} under several internal ids, merged`
  return section(title, examples, colors)
}
