import { applyChange } from '@keywright/migrate/internal'
import type { Command } from 'commander'
import { addChangeCommand } from '../changes/change-command.js'
import { filesWithOldNames, oldNameLines } from '../changes/old-names.js'
import { nextSteps, type PaceFlags, paceFlags, runOptionsOf } from '../changes/online.js'
import { DATABASE_STAYS, diffLines, manualLines } from '../changes/report.js'
import { planLines } from '../changes/summary/plan-lines.js'
import { type DetailFlags, detailOf } from '../changes/summary/step-lines.js'
import { type Summary, summaryJson, summaryOf } from '../changes/summary/summary.js'
import { typeChangesOf } from '../changes/type-changes.js'
import { verificationLines } from '../changes/verified.js'
import type { SchemaEdits, Workspace } from '../changes/workspace.js'
import { withReplicas } from '../databases/connect.js'
import { type ConfirmOptions, confirm } from '../terminal/confirm.js'
import type { Run } from './command.js'

interface ApplyFlags extends ConfirmOptions, PaceFlags, DetailFlags {
  readonly again?: boolean
}

const EDITS_TITLE = 'apply changes no files. Bring the schema up to date with these edits'

export function addApply(program: Command): void {
  addChangeCommand<ApplyFlags>(program, {
    name: 'apply',
    summary: 'show the plan, ask, and then run the change and verify it',
    options: (command) =>
      paceFlags(command)
        .option('--again', 'repeat a change that this database has had')
        .option('-y, --yes', 'do not ask first'),
    changesDatabase: true,
    action: apply,
  })
}

async function apply(workspace: Workspace, { project, options, terminal }: Run<ApplyFlags>): Promise<void> {
  const { database } = workspace
  let summary: Summary | undefined
  let schema: SchemaEdits = { edits: [], manual: [] }
  const { outcome, plan, merged, ranAt, verification } = await withReplicas(
    project,
    options.replica,
    (replicas) =>
      applyChange(database.session, workspace.change, {
        ...workspace.planOptions,
        ...runOptionsOf(options, terminal),
        replicas,
        again: options.again,
        async confirm(prepared, resumeAt): Promise<void> {
          // A change that is half done has to go on.
          if (resumeAt === undefined) workspace.orm.assertSafe?.(prepared.plan)
          // The journal lives in Keywright's own tables, which the schema then has to declare.
          schema = workspace.edit({ ...prepared.plan, includesSetup: true })
          const resuming =
            resumeAt === undefined
              ? []
              : [`An earlier run stopped at step ${resumeAt + 1}. This one goes on from there.`]
          const { page } = terminal
          const attention = oldNameLines(
            await filesWithOldNames(project, workspace, prepared.plan),
            page.colors,
          )
          summary = await summaryOf(workspace, prepared)
          terminal.preface([
            ...planLines(summary, { ...page, command: 'apply', detail: detailOf(options), attention }),
            ...resuming,
            '',
          ])
          await confirm(`Apply this to ${database.description}?`, options)
        },
      }),
  )
  const { colors } = terminal
  if (outcome === 'unchanged' && plan && !ranAt) schema = workspace.edit(plan)
  terminal.result(
    {
      ...(summary && summaryJson(summary)),
      typeChanges: plan && !ranAt ? typeChangesOf(workspace, plan) : [],
      outcome,
      title: plan?.title,
      phase: plan?.online && outcome !== 'unchanged' ? 'ready' : undefined,
      warnings: plan?.warnings ?? [],
      notes: plan?.notes ?? [],
      merged,
      verification,
      ...schema,
    },
    () =>
      outcome === 'unchanged'
        ? [
            ranAt
              ? `Nothing to do: this database had "${plan?.title}" at ${ranAt.toISOString()}. --again repeats it.`
              : DATABASE_STAYS,
            ...diffLines(schema, EDITS_TITLE, colors),
            ...manualLines(schema, colors),
          ]
        : [
            plan?.online
              ? `${colors.green('Ready')}: ${plan.title} is prepared, and waits for "keywright finish".`
              : `${colors.green('Applied')} ${plan?.title}.`,
            ...(verification?.checks.length ? verificationLines(verification, colors) : []),
            ...diffLines(schema, EDITS_TITLE, colors),
            ...manualLines(schema, colors),
            ...(plan?.online ? nextSteps(plan) : []),
          ],
  )
}
