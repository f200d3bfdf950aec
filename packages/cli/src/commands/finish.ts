import { finishChange } from '@keywright/migrate/internal'
import type { Command } from 'commander'
import { beforeFinish, lockFlag, type PaceFlags, runOptionsOf } from '../changes/online.js'
import { verificationLines } from '../changes/verified.js'
import { withDatabase } from '../databases/connect.js'
import { assertCanConfirm, type ConfirmOptions, confirm } from '../terminal/confirm.js'
import { examples, start } from './command.js'

export function addFinish(program: Command): void {
  const command = lockFlag(program.command('finish'))
    .description(
      'complete the unfinished change; an online one verifies, cuts over and drops the old columns',
    )
    .option('-y, --yes', 'do not ask first')
  examples(command, ['finish', 'finish --yes']).action(() => {
    const { project, options, terminal } = start<ConfirmOptions & PaceFlags>(command)
    assertCanConfirm('finish', options)
    return withDatabase(project, options, async (database) => {
      let cutOverMs: number | undefined
      const { outcome, plan, verification } = await finishChange(database.session, {
        ...runOptionsOf(options, terminal),
        onCutOver(ms): void {
          cutOverMs = ms
        },
        async confirm(prepared): Promise<void> {
          for (const line of beforeFinish(prepared.plan)) terminal.preface([line])
          await confirm(`Finish "${prepared.plan.title}" on ${database.description}?`, options)
        },
      })
      const finished = outcome !== 'unchanged'
      terminal.result(
        { outcome: finished ? 'finished' : outcome, title: plan?.title, cutOverMs, verification },
        () =>
          finished
            ? [
                `${terminal.colors.green('Finished')} ${plan?.title}.${cutOverMs === undefined ? '' : ` The cut-over took ${cutOverMs} ms.`}`,
                ...(verification?.checks.length ? verificationLines(verification, terminal.colors) : []),
              ]
            : ['Nothing to finish: no change is unfinished.'],
      )
    })
  })
}
