import { changeOf, type Impact, type Pause } from '@keywright/migrate/internal'
import { byteSize, listed, paragraph } from '../../terminal/prose.js'
import type { Page } from '../../terminal/terminal.js'
import { rowsRewritten, type Summary } from './summary.js'

export type PlanCommand = 'plan' | 'generate' | 'apply'

const LABEL_WIDTH = 'If it fails  '.length
const MEGABYTE = 1_000_000

const PAUSES: Readonly<Record<Pause, string>> = {
  'go-on': 'go on',
  'wait-briefly': 'wait only for short locks',
  wait: 'wait until the change ends',
  fail: 'fail until the change ends',
  'see-partial': 'go on, but may find one table changed and another not',
}

/** The rows, the pauses, the disk, and what happens if the change fails or has to be undone. */
export function costLines(summary: Summary, layout: Page & { readonly command: PlanCommand }): string[] {
  const { colors, width, command } = layout
  const { impact } = summary
  const rows = impact.rewritten.length > 0 ? rowsRewritten(impact).toLocaleString('en-US') : 'None'
  // A migration is usually generated on a small database, and runs on a large one.
  const isSample = command === 'generate' && impact.rewritten.length > 0
  const elsewhere = isSample ? ' here. For the figures of production, run "keywright plan" there' : ''
  const isLong = impact.pauses.writes === 'wait' || impact.pauses.writes === 'fail'
  const gentler = isLong && impact.mayRunOnline && impact.rewritten.length > 0 ? ' --online avoids that.' : ''
  const facts = {
    Rows: `${rows} to rewrite${elsewhere}.`,
    Pauses: isLong ? colors.yellow(pauseText(impact)) + gentler : pauseText(impact),
    Disk: diskText(impact),
    'If it fails': failureText(summary),
    'Way back': wayBackText(summary, command),
  }
  return Object.entries(facts).flatMap(([name, text]) => {
    const [first = '', ...rest] = paragraph(name.padEnd(LABEL_WIDTH), text, width)
    return [colors.bold(name) + first.slice(name.length), ...rest]
  })
}

function pauseText({ pauses: { reads, writes, everywhere }, paused }: Impact): string {
  if (writes === 'go-on') return 'Reads and writes go on.'
  const where = everywhere ? 'the whole database' : listed(paused)
  if (reads === writes) return `Reads and writes of ${where} ${PAUSES[writes]}.`
  return `Writes to ${where} ${PAUSES[writes]}. Reads ${PAUSES[reads]}.`
}

function diskText({ disk }: Impact): string {
  if (!disk) return 'This database does not tell its sizes. Allow for a second copy of the tables above.'
  if (disk.tableBytes === 0) return 'Next to none.'
  const extra = disk.extraBytes < MEGABYTE ? 'Under 1 MB' : `About ${byteSize(disk.extraBytes)}`
  return `${extra} more, besides logs. This is an estimate: the tables take ${byteSize(disk.tableBytes)} now.`
}

function failureText({ plan, impact }: Summary): string {
  if (impact.onFailure === 'unchanged') return 'Nothing is changed.'
  if (plan.online) return 'The application goes on. Run the same command again to resume.'
  const meanwhile = impact.pauses.writes === 'fail' ? ', and writes fail until then' : ''
  return `It may stop half-way. "keywright finish" then completes it${meanwhile}.`
}

/** Only `generate` writes a reverse, and for a locking change it needs the tables as they were. */
function wayBackText({ plan }: Summary, command: PlanCommand): string {
  const { reverse } = changeOf(plan)
  if (reverse === undefined) return 'None. Take a backup first.'
  if (plan.online)
    return `"keywright abort", until you run "keywright finish". After that the reverse migration, which locks the tables, ${reverse}.`
  const advice = command === 'apply' ? ' apply writes none: to have one, run "keywright generate" first.' : ''
  return `The reverse migration ${reverse}.${advice}`
}
