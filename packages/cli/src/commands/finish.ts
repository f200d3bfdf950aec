import { finishChange } from '@keywright/migrate/internal'
import type { Command } from 'commander'
import { verificationLines } from '../changes/report.js'
import { withDatabase } from '../database/connect.js'
import { assertCanConfirm, type ConfirmOptions, confirm } from '../terminal/confirm.js'
import { showProgress } from './apply.js'
import { examples, start } from './command.js'

export function addFinish(program: Command): void {
  const command = program
    .command('finish')
    .description('complete the unfinished change')
    .option('-y, --yes', 'do not ask first')
  examples(command, ['finish', 'finish --yes']).action(() => {
    const { project, options, terminal } = start<ConfirmOptions>(command)
    assertCanConfirm('finish', options)
    return withDatabase(project, options, async (database) => {
      const { outcome, plan, verification } = await finishChange(database.session, {
        async confirm(prepared): Promise<boolean> {
          await confirm(`Finish "${prepared.plan.title}" on ${database.description}?`, options)
          return true
        },
        onProgress: (progress) => showProgress(terminal, progress),
      })
      const finished = outcome !== 'unchanged'
      terminal.result({ outcome: finished ? 'finished' : outcome, title: plan?.title, verification }, () =>
        finished
          ? [
              `${terminal.colors.green('Finished')} ${plan?.title}.`,
              ...(verification?.checks.length ? verificationLines(verification, terminal.colors) : []),
            ]
          : ['Nothing to finish: no change is unfinished.'],
      )
    })
  })
}
