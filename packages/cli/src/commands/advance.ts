import { advanceLeases } from '@keywright/sql/internal'
import type { Command } from 'commander'
import { withDatabase } from '../databases/connect.js'
import { withLedger } from '../databases/ledger.js'
import { wholeNumber } from '../terminal/whole-number.js'
import { examples, start } from './command.js'
import { leaseLines } from './lease-report.js'

export function addAdvance(program: Command): void {
  const command = program
    .command('advance')
    .description('skip the leases that a restore or failover lost, where the server cannot tell')
    .option('--keys <count>', 'keys to skip in each counter (default: 1,000,000)', wholeNumber)
    .option('--apps <count>', 'application ids to skip (default: 10,000)', wholeNumber)
    .option(
      '--ahead-ms <ms>',
      'how far past the clock a lost node lease may reach (default: 120,000)',
      wholeNumber,
    )
  examples(command, ['advance', 'advance --keys 50000000']).action(async () => {
    const { project, options, terminal } = start<{ keys?: number; apps?: number; aheadMs?: number }>(command)
    const { keys, apps, aheadMs } = options
    const status = await withDatabase(project, options, (database) =>
      withLedger(database, (ledger) => advanceLeases(ledger, { keys, apps, aheadMs })),
    )
    terminal.result(status, () => [
      'Advanced. Applications may start.',
      ...leaseLines(status, terminal.colors),
    ])
  })
}
