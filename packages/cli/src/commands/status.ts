import { KeywrightError } from '@keywright/core'
import { type ChangeStatus, changeStatus } from '@keywright/migrate/internal'
import { findApp, leaseStatus } from '@keywright/sql/internal'
import type { Command } from 'commander'
import { statusText } from '../changes/online.js'
import { type OpenDatabase, withDatabase } from '../databases/connect.js'
import { withLedger } from '../databases/ledger.js'
import { columns } from '../terminal/columns.js'
import type { Terminal } from '../terminal/terminal.js'
import { wholeNumber } from '../terminal/whole-number.js'
import { examples, start } from './command.js'
import { leaseLines } from './lease-report.js'

export function addStatus(program: Command): void {
  const command = program
    .command('status')
    .description('list past and unfinished changes, the keys that counters have left, and leased nodes')
    .option('--app <id>', 'show who was given this application id, and when', wholeNumber)
  examples(command, ['status', 'status --app 37', 'status --json']).action(() => {
    const { project, options, terminal } = start<{ app?: number }>(command)
    return withDatabase(project, options, (database) =>
      options.app === undefined ? showStatus(database, terminal) : showApp(database, terminal, options.app),
    )
  })
}

async function showStatus(database: OpenDatabase, terminal: Terminal): Promise<void> {
  const changes = await changeStatus(database.session)
  const leases = await withLedger(database, leaseStatus).catch((error: unknown) => {
    if (!(error instanceof KeywrightError && error.code === 'NOT_SET_UP')) throw error
  })
  terminal.result(
    { database: database.description, setUp: !!leases, changes, counters: [], nodes: [], ...(leases || {}) },
    () => [
      database.description,
      terminal.colors.bold('Changes'),
      ...(changes.length > 0 ? columns(changes.map(changeRow)) : ['  none']),
      ...(leases
        ? leaseLines(leases, terminal.colors)
        : ['Keywright\'s tables are not here. "keywright generate setup" writes their migration.']),
    ],
  )
}

function changeRow({ title, state, stepsDone, steps, startedAt, online }: ChangeStatus): string[] {
  const unfinished = online
    ? statusText(online, stepsDone, steps)
    : `unfinished after ${stepsDone} of ${steps} steps: run "keywright finish" or "keywright abort"`
  return [startedAt.toISOString(), title, state === 'unfinished' ? unfinished : state]
}

async function showApp(database: OpenDatabase, terminal: Terminal, id: number): Promise<void> {
  const app = await withLedger(database, (ledger) => findApp(ledger, id))
  if (!app)
    throw new KeywrightError(
      'NOT_FOUND',
      `This database has not issued application id ${id}. Check the id and the URL.`,
    )
  terminal.result(app, () => [
    `Application ${app.appId}: ${app.label}, issued ${new Date(app.issuedAt).toISOString()}`,
  ])
}
