import { applyChange, changeOf } from '@keywright/migrate/internal'
import type { Command } from 'commander'
import { addChangeCommand, type CommandRequest } from '../changes/change-command.js'
import { nextSteps, type PaceFlags, paceFlags, paceOf } from '../changes/online.js'
import { showProgress } from '../changes/progress.js'
import { diffLines, manualLines, planLines } from '../changes/report.js'
import { verificationLines } from '../changes/verified.js'
import { openWorkspace, type SchemaEdits } from '../changes/workspace.js'
import { type Database, withDatabase } from '../databases/connect.js'
import { assertCanConfirm, type ConfirmOptions, confirm } from '../terminal/confirm.js'
import type { Run } from './command.js'

export function addApply(program: Command): void {
  addChangeCommand<ConfirmOptions & PaceFlags>(program, {
    name: 'apply',
    summary: 'run a change now, with progress',
    options: (command) => paceFlags(command).option('-y, --yes', 'do not ask first'),
    action(request, run): Promise<void> {
      assertCanConfirm('apply', run.options)
      const missingFile = changeOf(request.change).onlyOwnTables ? 'create' : undefined
      return withDatabase(run.project, { url: run.options.url, missingFile }, (database) =>
        apply(request, database, run),
      )
    },
  })
}

async function apply(
  request: CommandRequest,
  database: Database,
  { project, options, terminal }: Run<ConfirmOptions & PaceFlags>,
): Promise<void> {
  const workspace = await openWorkspace(project, database, request)
  let schema: SchemaEdits = { edits: [], manual: [] }
  const { outcome, plan, merged, verification } = await applyChange(database.session, workspace.change, {
    ...workspace.planOptions,
    ...paceOf(options, terminal),
    online: request.online,
    suffix: request.suffix,
    async confirm(prepared, resumeAt): Promise<void> {
      // A change that is half done has to go on.
      if (resumeAt === undefined) workspace.orm.assertSafe?.(prepared.plan)
      // The journal lives in Keywright's own tables, which the schema then has to declare.
      schema = workspace.edit({ ...prepared.plan, includesSetup: true })
      const resuming =
        resumeAt === undefined
          ? []
          : [`An earlier run stopped at step ${resumeAt + 1}. This one goes on from there.`]
      terminal.preface([
        ...planLines(prepared, database.description, terminal.json ? terminal.errorColors : terminal.colors),
        ...resuming,
        '',
      ])
      await confirm(`Apply this to ${database.description}?`, options)
    },
    onProgress: (progress) => showProgress(terminal, progress),
  })
  const { colors } = terminal
  terminal.result(
    {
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
        ? ['Nothing to do: the database already is as this change would leave it.']
        : [
            plan?.online
              ? `${colors.green('Ready')}: both shapes of "${plan.title}" are in step.`
              : `${colors.green('Applied')} ${plan?.title}.`,
            ...(verification?.checks.length ? verificationLines(verification, colors) : []),
            ...diffLines(
              schema,
              'apply changes no files. Bring the schema up to date with these edits',
              colors,
            ),
            ...manualLines(schema, colors),
            ...(plan?.online ? nextSteps(plan) : []),
          ],
  )
}
