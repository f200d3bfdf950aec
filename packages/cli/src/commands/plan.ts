import { prepareChange } from '@keywright/migrate/internal'
import type { Command } from 'commander'
import { addChangeCommand } from '../changes/change-command.js'
import { filesWithOldNames, oldNameLines } from '../changes/old-names.js'
import { lockFlag } from '../changes/online.js'
import { diffLines, manualLines, suspectLines } from '../changes/report.js'
import { planLines } from '../changes/summary/plan-lines.js'
import { type DetailFlags, detailOf } from '../changes/summary/step-lines.js'
import { summaryJson, summaryOf } from '../changes/summary/summary.js'
import { suspectsJson } from '../changes/suspects.js'
import type { Workspace } from '../changes/workspace.js'
import type { Run } from './command.js'

export function addPlan(program: Command): void {
  addChangeCommand<DetailFlags>(program, {
    name: 'plan',
    summary: 'show what a change would do to your code and data; change nothing',
    options: (command) =>
      lockFlag(command).option('--sql', 'list each step with its SQL, and the edits to the schema'),
    action: printPlan,
  })
}

async function printPlan(
  workspace: Workspace,
  { project, options, terminal }: Run<DetailFlags>,
): Promise<void> {
  const { database, change, planOptions, request } = workspace
  const { colors, page } = terminal
  const prepared = await prepareChange(database.session, change, { ...planOptions, listSuspects: true })
  const { plan } = prepared
  const summary = await summaryOf(workspace, prepared)
  const schema = workspace.edit(plan)
  const oldNames = await filesWithOldNames(project, workspace, plan)
  const document = {
    ...summaryJson(summary),
    change: plan.kind,
    dialect: plan.dialect,
    steps: plan.steps,
    suspects: suspectsJson(plan.suspects),
    ...schema,
    oldNames: plan.online && oldNames,
  }
  const attention = [
    ...suspectLines(plan, request.invocation, colors),
    ...manualLines(schema, colors),
    ...oldNameLines(oldNames, colors),
  ]
  terminal.result(document, () => [
    ...planLines(summary, { ...page, command: 'plan', detail: detailOf(options), attention }),
    ...(options.sql || plan.steps.length === 0 ? diffLines(schema, 'Schema edits', colors) : []),
  ])
}
