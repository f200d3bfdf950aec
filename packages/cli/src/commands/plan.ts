import { changeOf } from '@keywright/migrate/internal'
import type { Command } from 'commander'
import { addChangeCommand } from '../changes/change-command.js'
import { prepare } from '../changes/online.js'
import { diffLines, manualLines, planLines, rowsTouched, suspectLines } from '../changes/report.js'
import { suspectsJson } from '../changes/suspects.js'
import { openWorkspace } from '../changes/workspace.js'
import { withDatabase } from '../databases/connect.js'

export function addPlan(program: Command): void {
  addChangeCommand<{ sql?: boolean }>(program, {
    name: 'plan',
    summary: 'print the steps, their locks and the rows touched; change nothing',
    options: (command) =>
      command.option('--sql', 'also print the SQL of each step, and the edits to the schema'),
    action: (request, { project, options, terminal }) =>
      withDatabase(
        project,
        { url: options.url, missingFile: changeOf(request.change).onlyOwnTables ? 'empty' : undefined },
        async (database) => {
          const workspace = await openWorkspace(project, database, request)
          const planOptions = { ...workspace.planOptions, listSuspects: true }
          const prepared = await prepare({ ...workspace, planOptions }, database, request)
          const { kind, title, dialect, tree, steps, warnings, notes, suspects } = prepared.plan
          const schema = workspace.edit(prepared.plan)
          const rows = rowsTouched(prepared.plan)
          terminal.result(
            {
              change: kind,
              title,
              dialect,
              tree,
              steps,
              rows,
              suspects: suspectsJson(suspects),
              warnings,
              notes,
              merged: prepared.merged,
              ...schema,
            },
            () => [
              ...planLines(prepared, database.description, terminal.colors, options.sql),
              ...(options.sql ? diffLines(schema, 'Schema edits', terminal.colors) : []),
              ...manualLines(schema, terminal.colors),
              ...suspectLines(prepared.plan, request.invocation, terminal.colors),
            ],
          )
        },
      ),
  })
}
