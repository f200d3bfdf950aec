import { prepareChange } from '@keywright/migrate/internal'
import type { Command } from 'commander'
import { addChangeCommand } from '../changes/change-command.js'
import { filesWithOldNames, oldNameLines } from '../changes/old-names.js'
import { lockFlag } from '../changes/online.js'
import { diffLines, manualLines, planLines, rowsTouched, suspectLines } from '../changes/report.js'
import { suspectsJson } from '../changes/suspects.js'
import { typeChangeLines, typeChangesOf } from '../changes/type-changes.js'
import type { Workspace } from '../changes/workspace.js'
import type { Run } from './command.js'

export function addPlan(program: Command): void {
  addChangeCommand<{ sql?: boolean }>(program, {
    name: 'plan',
    summary: 'print the steps, their locks and the rows touched; change nothing',
    options: (command) =>
      lockFlag(command).option('--sql', 'also print the SQL of each step, and the edits to the schema'),
    action: printPlan,
  })
}

async function printPlan(
  workspace: Workspace,
  { project, options, terminal }: Run<{ sql?: boolean }>,
): Promise<void> {
  const { database, change, planOptions, request } = workspace
  const prepared = await prepareChange(database.session, change, { ...planOptions, listSuspects: true })
  const { plan, merged } = prepared
  const { kind, title, dialect, tree, steps, warnings, notes } = plan
  const schema = workspace.edit(plan)
  const oldNames = await filesWithOldNames(project, workspace, plan)
  const rows = rowsTouched(plan)
  const suspects = suspectsJson(plan.suspects)
  const document = { change: kind, title, dialect, tree, steps, rows, suspects, warnings, notes, merged }
  const typeChanges = typeChangesOf(workspace, plan)
  terminal.result({ typeChanges, ...document, ...schema, oldNames: plan.online && oldNames }, () => [
    ...typeChangeLines(typeChanges, terminal.colors),
    ...planLines(prepared, database.description, terminal.colors, options.sql),
    ...(options.sql || steps.length === 0 ? diffLines(schema, 'Schema edits', terminal.colors) : []),
    ...manualLines(schema, terminal.colors),
    ...oldNameLines(oldNames, terminal.colors),
    ...suspectLines(plan, request.invocation, terminal.colors),
  ])
}
