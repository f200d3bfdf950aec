// Settles a change's suspects: by questions on a terminal, and otherwise by printing the command that does.
import { ANY_VALUE, type Suspect } from '@keywright/migrate/internal'
import { shellWord } from '@keywright/sql/internal'
import { counted } from '../terminal/columns.js'
import { commandLine, SECRET_URL, SECRET_URL_NOTE } from '../terminal/command-line.js'
import { refusal } from '../terminal/refusal.js'
import { printable } from '../terminal/terminal.js'

/** The entries of `--also` and `--leave`. */
export interface Settlement {
  readonly also?: string[] | undefined
  readonly leave?: string[] | undefined
}

/** The command as it was typed. */
export interface Invocation extends Settlement {
  /** Without `--url`. */
  readonly args: readonly string[]
  readonly url: string | undefined
}

const LEAVE = ''
/** Stands for the flag of a suspect that only the user can settle. No command runs while it is there. */
const EITHER_FLAG = '--<also|leave>'

/** As `--json` shows them. */
export function suspectsJson(
  suspects: readonly Suspect[] = [],
): Pick<Suspect, 'table' | 'column' | 'reason'>[] {
  return suspects.map(({ table, column, reason }) => ({ table, column, reason }))
}

/** With the entries of `--also` that are given for one suspect. Without any, it is left. */
function settled(
  { also = [], leave = [] }: Settlement,
  suspect: Suspect,
  entries: readonly string[],
): Settlement {
  const kept = [...also.filter((entry) => !suspect.replaces?.includes(entry)), ...entries]
  const left = entries.length > 0 ? leave : [...leave, suspect.name]
  return { also: kept.length > 0 ? kept : undefined, leave: left.length > 0 ? left : undefined }
}

/** The typed command with other entries of `--also` and `--leave`, and a note if it hides a password. */
export function commandLines(
  { args, url }: Invocation,
  { also = [], leave = [] }: Settlement,
  undecided: readonly Suspect[] = [],
): string[] {
  const operandsAt = args.includes('--') ? args.indexOf('--') : args.length
  const others = args
    .slice(0, operandsAt)
    .filter((arg, at) => !/^--(also|leave)(=|$)/.test(arg) && !/^--(also|leave)$/.test(args[at - 1] ?? ''))
  const flags = [
    ...also.flatMap((entry) => ['--also', entry]),
    ...leave.flatMap((entry) => ['--leave', entry]),
    ...undecided.flatMap(({ name }) => [EITHER_FLAG, name]),
  ]
  const command = commandLine([...others, ...flags, ...args.slice(operandsAt)], url)
  return [`  ${command}`, ...(command.includes(SECRET_URL) ? [SECRET_URL_NOTE] : [])]
}

/** The whole command, with what the evidence suggests for each suspect. */
export function adviceLines(invocation: Invocation, suspects: readonly Suspect[]): string[] {
  let settlement: Settlement = invocation
  for (const suspect of suspects) {
    if (!suspect.isUndecided) settlement = settled(settlement, suspect, suspect.suggested)
  }
  const undecided = suspects.filter(({ isUndecided }) => isUndecided)
  const hasGaps = undecided.length > 0 || settlement.also?.some((entry) => /<(table|value)>/.test(entry))
  return [
    `This command decides each as its name and values suggest. Check each choice${hasGaps ? ', and fill in what stands in <>' : ''}:`,
    ...commandLines(invocation, settlement, undecided),
  ]
}

/** Asks about each suspect. Throws `MIGRATION_REFUSED` if the user cancels. */
export async function askAbout(suspects: readonly Suspect[], given: Settlement): Promise<Settlement> {
  let settlement = given
  for (const suspect of suspects) settlement = settled(settlement, suspect, await entriesFor(suspect))
  return settlement
}

async function entriesFor({ name, reason, sample, choices, suggested }: Suspect): Promise<string[]> {
  const prompts = await import('@clack/prompts')
  const output = process.stderr
  const answered = <T>(answer: T | symbol): T => {
    if (prompts.isCancel(answer)) throw refusal('Cancelled. Nothing was changed.')
    return answer as T
  }
  const count = sample ? ` (${sample.matches} of ${counted(sample.values, 'sampled value')} match)` : ''
  const message = printable(`${name}${count}\n${reason}`)
  const follow = (entries: readonly string[]): string =>
    printable(`Give it the new keys: ${entries.map((entry) => `--also ${shellWord(entry)}`).join(' ')}`)
  const isComplete = suggested.length > 0 && suggested.every((entry) => choices.includes(entry))
  const picks = choices.length > 1 ? [{ value: 'pick', label: 'Give it the new keys, and choose how' }] : []
  const first = isComplete ? suggested : choices.length === 1 ? choices : undefined
  const answer = answered<string>(
    await prompts.select({
      message,
      output,
      initialValue: suggested.length === 0 && choices.length > 0 ? LEAVE : undefined,
      options: [
        ...(first ? [{ value: 'follow', label: follow(first) }] : []),
        ...picks,
        ...(choices.length === 0 ? [{ value: 'stop', label: 'Stop, and change nothing' }] : []),
        { value: LEAVE, label: 'Leave it: it is no reference, or may keep the old keys' },
      ],
    }),
  )
  if (answer === 'stop') throw refusal('Cancelled. Nothing was changed.')
  if (answer === LEAVE) return []
  const options = choices.map((value) => ({ value, label: printable(value) }))
  const picked =
    answer === 'follow' && first
      ? first
      : answered<string[]>(
          await prompts.multiselect({ message: 'Which of these are true?', options, output }),
        )
  const entries: string[] = []
  for (const entry of picked) {
    const asks = { message: printable(`The value in "${entry}"`), output, validate: required }
    const value = entry.endsWith(ANY_VALUE) ? answered<string>(await prompts.text(asks)) : undefined
    entries.push(value === undefined ? entry : entry.slice(0, -ANY_VALUE.length) + value)
  }
  return entries
}

function required(text: string | undefined): string | undefined {
  return text?.trim() ? undefined : 'Type the value that the rows of this table have.'
}
