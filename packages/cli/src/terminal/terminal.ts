import picocolors from 'picocolors'
import { redact } from './redact.js'

export type Colors = ReturnType<typeof picocolors.createColors>

/** How text for people may look on its stream. Without a `width`, as in a pipe, no line is broken. */
export interface Page {
  readonly colors: Colors
  readonly width: number | undefined
}

/** Results go to standard output; progress, questions and errors to standard error. */
export class Terminal {
  readonly json: boolean
  readonly colors: Colors = colorsFor(process.stdout)
  readonly errorColors: Colors = colorsFor(process.stderr)

  /** The database that the command has reached, until some output has named it. */
  #unnamed: string | undefined
  #database: string | undefined

  constructor(json: boolean) {
    this.json = json
  }

  /** The page on which `preface` prints. */
  get page(): Page {
    const stream = this.json ? process.stderr : process.stdout
    return { colors: colorsFor(stream), width: stream.isTTY ? stream.columns || undefined : undefined }
  }

  /** From now on, the outcome names this database. */
  reached(database: string): void {
    this.#database = database
    this.#unnamed = database
  }

  /** A command's outcome: `document` with `--json`, else the lines. Call it once. */
  result(document: object, lines: () => readonly string[]): void {
    if (this.json) {
      this.#print({ database: this.#database, ...document })
      return
    }
    const outcome = lines()
    const database = this.#unnamed
    const isNamed = database === undefined || outcome.some((line) => line.includes(database))
    this.preface(isNamed ? outcome : [...outcome, `Database: ${database}`])
  }

  /** Text for people that comes ahead of the outcome. With `--json` it goes to standard error. */
  preface(lines: readonly string[]): void {
    const stream = this.json ? process.stderr : process.stdout
    const text = lines.join('\n')
    if (this.#unnamed !== undefined && text.includes(this.#unnamed)) this.#unnamed = undefined
    stream.write(`${printable(text)}\n`)
  }

  progress(line: string): void {
    process.stderr.write(`${printable(line)}\n`)
  }

  /** `details` are further fields of the `error` in `--json`. */
  failure(code: string, message: string, details: object = {}): void {
    const safe = redact(message)
    process.stderr.write(`${this.errorColors.red('error:')} ${printable(safe)}\n`)
    if (this.json) this.#print({ error: { code, message: safe, ...details } })
  }

  #print(document: object): void {
    process.stdout.write(`${JSON.stringify(document, bigintAsText, 2)}\n`)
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
