import {
  changeOf,
  deploysAfterFinish,
  type OnlineStatus,
  type Plan,
  type RunOptions,
} from '@keywright/migrate/internal'
import { type Command, InvalidArgumentError } from 'commander'
import { DATABASE_HELP } from '../databases/index.js'
import { counted } from '../terminal/columns.js'
import type { Terminal } from '../terminal/terminal.js'
import { usageError } from '../terminal/usage-error.js'

export interface OnlineFlags {
  readonly online?: boolean
  readonly suffix?: string
}

export interface PaceFlags {
  readonly lockTimeout?: number
  readonly batchTime?: number
  readonly maxLag?: number
  readonly replica?: readonly string[]
}

const UNITS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, min: 60_000 }
const PROGRESS_EVERY_MS = 5000

/** A bare number is milliseconds, as in PostgreSQL's settings. */
function milliseconds(text: string): number {
  const [, amount, unit = 'ms'] = /^(\d+(?:\.\d+)?) *(ms|s|min|m)?$/.exec(text.trim().toLowerCase()) ?? []
  const value = Math.round(Number(amount) * (UNITS[unit] as number))
  if (value >= 1 && value <= 3_600_000) return value
  throw new InvalidArgumentError('Give a time from 1ms to 60min, such as 200ms or 5s.')
}

export function onlineFlags(command: Command): Command {
  return command
    .option('--online', DATABASE_HELP.online)
    .option(
      '--suffix <text>',
      'with --online: run the old and new applications side by side; the new columns keep this suffix',
    )
}

export function lockFlag(command: Command): Command {
  const help = 'how long queries may queue behind one attempt to lock (default: 100ms)'
  return command.option('--lock-timeout <time>', help, milliseconds)
}

export function paceFlags(command: Command): Command {
  return lockFlag(command)
    .option(
      '--batch-time <time>',
      'online: how long a batch should take (default: 20ms; 100ms where it locks no row)',
      milliseconds,
    )
    .option('--max-lag <time>', 'online: pause the batches while a replica is further behind', milliseconds)
    .option('--replica <url>', DATABASE_HELP.replica, (url, earlier: string[] = []) => [...earlier, url])
}

/** An option that was meant for a gentle run must not pass unnoticed into one that locks the tables. */
export function assertOnlineIfPaced(flags: OnlineFlags & PaceFlags): void {
  const { suffix, batchTime, maxLag, replica } = flags
  const given = {
    '--suffix': suffix,
    '--batch-time': batchTime,
    '--max-lag': maxLag,
    '--replica': replica,
  }
  const [name] = Object.entries(given).find(([, value]) => value !== undefined) ?? []
  if (name && !flags.online)
    throw usageError(`${name} has no meaning without --online. Add that, or leave ${name} out.`)
}

/** How gently a run goes, and how it shows its progress. */
export function runOptionsOf({ lockTimeout, batchTime, maxLag }: PaceFlags, terminal: Terminal): RunOptions {
  let shownAt = performance.now()
  return {
    lockTimeoutMs: lockTimeout,
    batchMs: batchTime,
    maxLagMs: maxLag,
    onProgress({ step, index, total }): void {
      const rows = step.rewrites && step.rows !== undefined ? ` (${counted(step.rows, 'row')})` : ''
      terminal.progress(`[${index + 1}/${total}] ${step.reason}${rows}`)
    },
    onWait: (reason) => terminal.progress(`  ${reason}`),
    onBatch(backfill): void {
      if (performance.now() - shownAt < PROGRESS_EVERY_MS) return
      shownAt = performance.now()
      terminal.progress(`  ${backfillText(backfill)}`)
    },
  }
}

function backfillText({ share, secondsLeft }: NonNullable<OnlineStatus['backfill']>): string {
  const left =
    secondsLeft < 120
      ? `${secondsLeft} s`
      : secondsLeft < 7200
        ? `${Math.round(secondsLeft / 60)} min`
        : `${(secondsLeft / 3600).toFixed(1)} h`
  return `${Math.floor(share * 100)}% of the rows are done, about ${left} left.`
}

export function statusText(
  { phase, step, backfill }: OnlineStatus,
  stepsDone: number,
  steps: number,
): string {
  if (phase === 'ready')
    return 'ready: the application can go on. Run "keywright finish" or "keywright abort".'
  if (phase === 'aborting') return 'aborting: if that has stopped, run "keywright abort" again.'
  const again = phase === 'cleanup' ? '"keywright finish"' : 'the same "keywright apply"'
  const parts = [
    `${phase}, step ${Math.min(stepsDone + 1, steps)} of ${steps}:`,
    step,
    backfill && backfillText(backfill),
  ]
  return `${parts.filter(Boolean).join(' ')} If it has stopped, run ${again} again.`
}

export function nextSteps(plan: Plan): string[] {
  const generate =
    'Run the same change with "keywright generate --online", for the schema and the migration history.'
  const finish = 'Run "keywright finish". Until then "keywright abort" takes the change back.'
  const deploy = changeOf(plan).onlyRetypes
    ? 'Deploy the edited schema, if the present one would read the wider keys as text.'
    : 'Deploy the new application, and stop the old one.'
  const steps = deploysAfterFinish(plan)
    ? [
        `${generate} Do not deploy it yet.`,
        finish,
        'Migrate, and start the new application in place of the old one.',
      ]
    : [generate, deploy, finish]
  return ['', 'Next:', ...steps.map((step, at) => `  ${at + 1}. ${step}`)]
}

/** When the migration that `generate --online` wrote may run. */
export function whenToMigrate(plan: Plan, migrateCommand: string): string {
  const commands = deploysAfterFinish(plan)
    ? '"keywright apply --online" and "keywright finish"'
    : '"keywright apply --online"'
  return `run ${commands} where the tables are large, and only then migrate (${migrateCommand}) and deploy. Elsewhere the migration locks them.`
}

/** What the user has to know before the cut-over. */
export function beforeFinish(plan: Plan): string[] {
  if (!plan.online || changeOf(plan).onlyRetypes) return []
  return [
    deploysAfterFinish(plan)
      ? 'Have the new application ready to start: the old one cannot go on after this, and "keywright abort" no longer works.'
      : 'The old application must have stopped: its writes fail after this, and "keywright abort" no longer works.',
  ]
}
