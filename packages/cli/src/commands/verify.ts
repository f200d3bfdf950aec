import { KeywrightError } from '@keywright/core'
import { verifyChange } from '@keywright/migrate/internal'
import type { Command } from 'commander'
import { verificationLines } from '../changes/verified.js'
import { withDatabase } from '../databases/connect.js'
import { examples, start } from './command.js'

export function addVerify(program: Command): void {
  const command = program
    .command('verify')
    .description('compare rows, links and constraints with the state before the last change')
  examples(command, ['verify', 'verify --json']).action(async () => {
    const { project, options, terminal } = start(command)
    const verification = await withDatabase(project, options, (database) => verifyChange(database.session))
    if (!verification) {
      throw new KeywrightError(
        'NOT_FOUND',
        'There is nothing to verify: "keywright apply" has finished no change on this database.',
      )
    }
    terminal.result(verification, () => verificationLines(verification, terminal.colors))
    if (!verification.ok) process.exitCode = 1
  })
}
