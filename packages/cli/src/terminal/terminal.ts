import picocolors from 'picocolors'
import { redact } from './redact.js'

export type Colors = ReturnType<typeof picocolors.createColors>

/** Results go to standard output; progress, questions and errors to standard error. */
export class Terminal {
  readonly json: boolean
  readonly colors: Colors = colorsFor(process.stdout)
  readonly errorColors: Colors = colorsFor(process.stderr)

  constructor(json: boolean) {
    this.json = json
  }

  /** A command's outcome: `document` with `--json`, else the lines. Call it once. */
  result(document: object, lines: () => readonly string[]): void {
    const text = this.json ? JSON.stringify(document, bigintAsText, 2) : printable(lines().join('\n'))
    process.stdout.write(`${text}\n`)
  }

  /** Text for people that comes ahead of the outcome. With `--json` it goes to standard error. */
  preface(lines: readonly string[]): void {
    const stream = this.json ? process.stderr : process.stdout
    stream.write(`${printable(lines.join('\n'))}\n`)
  }

  progress(line: string): void {
    process.stderr.write(`${printable(line)}\n`)
  }

  /** `details` are further fields of the `error` in `--json`. */
  failure(code: string, message: string, details: object = {}): void {
    const safe = redact(message)
    process.stderr.write(`${this.errorColors.red('error:')} ${printable(safe)}\n`)
    if (this.json) this.result({ error: { code, message: safe, ...details } }, () => [])
  }
}

function colorsFor(stream: NodeJS.WriteStream): Colors {
  return picocolors.createColors(
    stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb',
  )
}

function bigintAsText(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' ? value.toString() : value
}

/** Names and example rows come from the database, and must not move the cursor. Colours pass. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/[^\P{Cc}\n\t](\[\d+m)?/gu, (all, color) => (color ? all : '?'))
}
