import { shellWord } from '@keywright/sql/internal'
import { redact } from './redact.js'

/** Stands in a printed command for a URL that holds a password. */
export const SECRET_URL = '"$KEYWRIGHT_URL"'
export const SECRET_URL_NOTE = 'The URL holds a password and is not printed: set KEYWRIGHT_URL to it.'

/** A `keywright` command for a POSIX shell. It repeats the `url` of `--url`, as it would otherwise change another database. */
export function commandLine(args: readonly string[], url: string | undefined): string {
  const words = args.map(shellWord)
  const target = url === undefined ? [] : ['--url', redact(url) === url ? shellWord(url) : SECRET_URL]
  const operandsAt = args.includes('--') ? args.indexOf('--') : args.length
  return ['keywright', ...words.toSpliced(operandsAt, 0, ...target)].join(' ')
}

/** Repeats `--config` in a printed command, which would otherwise be for another database. */
export function configFlag(config: string | undefined): string[] {
  return config === undefined ? [] : ['--config', config]
}
