import { abortChange, changeOf, deploysAfterFinish } from '@keywright/migrate/internal'
import type { Command } from 'commander'
import { lockFlag, type PaceFlags, runOptionsOf } from '../changes/online.js'
import { withDatabase } from '../databases/connect.js'
import { assertCanConfirm, type ConfirmOptions, confirm } from '../terminal/confirm.js'
import { examples, start } from './command.js'

export function addAbort(program: Command): void {
  const command = lockFlag(program.command('abort'))
    .description('take the unfinished change back, keeping every write made meanwhile')
    .option('-y, --yes', 'do not ask first')
  examples(command, ['abort', 'abort --yes']).action(() => {
    const { project, options, terminal } = start<ConfirmOptions & PaceFlags>(command)
    assertCanConfirm('abort', options)
    return withDatabase(project, options, async (database) => {
      const aborted = await abortChange(database.session, {
        ...runOptionsOf(options, terminal),
        confirm({ plan: { title, online, kind } }): Promise<void> {
          if (online && !deploysAfterFinish({ online }) && !changeOf({ kind }).onlyRetypes)
            terminal.preface([
              'The new application must have stopped: its rows stay, but what only the new columns hold is dropped.',
            ])
          return confirm(`Take "${title}" back on ${database.description}?`, options)
        },
      })
      terminal.result({ outcome: aborted ? 'aborted' : 'unchanged', title: aborted?.title }, () => [
        aborted
          ? `${terminal.colors.green('Aborted')} ${aborted.title}. The schema is as it was before.`
          : 'Nothing to abort: no change is unfinished.',
      ])
    })
  })
}
