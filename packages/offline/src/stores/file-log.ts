import type { FileHandle } from 'node:fs/promises'
import { KeywrightError } from '@keywright/core'
import { SortedNames } from './sorted-names.js'

export type RecordChange = readonly [name: string, value: string | null]

/** One line of the file. `at` numbers the commits; of lines with one number, the first counts. */
interface LogLine {
  readonly keywright: number
  readonly at: number
  readonly changes?: readonly RecordChange[]
  /** Ends this file: the state goes on in the file `<path>.<id>`, which anyone may move into its place. */
  readonly sealed?: true
  readonly id: string
}

const FORMAT = 1
const OPENING = '{"keywright":'
const NEWLINE = 10
/** Enough of the last line to hold its id. */
const TAIL_BYTES = 64

/** The newline in front parts it from whatever a crash left half written. */
export function lineText(line: Omit<LogLine, 'keywright'>): string {
  const { id, ...rest } = line
  return `\n${JSON.stringify({ keywright: FORMAT, ...rest, id })}\n`
}

/** The state that an append-only file adds up to, as far as it has been read. */
export class FileLog {
  readonly values: Map<string, string> = new Map()
  readonly names: SortedNames = new SortedNames()
  commits = 0
  bytes = 0
  /** The id of the line that sealed the file. */
  successor: string | undefined
  readonly #path: string
  #tail: Buffer | undefined

  constructor(path: string) {
    this.#path = path
  }

  /** Whether `file` goes on from what has been read, and was not replaced, restored or emptied. */
  async continuesIn(file: FileHandle): Promise<boolean> {
    const tail = this.#tail
    if (!tail || this.commits === 0) return false
    return tail.equals(await read(file, this.bytes - tail.length, this.bytes))
  }

  /** Reads the lines that were added, and returns the ids of those that count. */
  async catchUp(file: FileHandle): Promise<string[]> {
    const added = await read(file, this.bytes, (await file.stat()).size)
    const whole = added.subarray(0, added.lastIndexOf(NEWLINE) + 1)
    if (this.bytes === 0) this.#assertOurs(added)
    const tail = Buffer.concat([this.#tail ?? Buffer.alloc(0), whole.subarray(-TAIL_BYTES)])
    // Unset until the end, so that a failure half-way makes the next caller start again.
    this.#tail = undefined
    const lines = whole.toString().split('\n')
    const counted = lines.flatMap((text) => this.#apply(text) ?? [])
    this.bytes += whole.length
    this.#tail = tail.subarray(-TAIL_BYTES)
    return counted
  }

  damaged(problem: string): KeywrightError {
    return new KeywrightError(
      'INVALID_OPTION',
      `${this.#path} is damaged: ${problem}. Using it could repeat a key. Move it away to start with new keys.`,
    )
  }

  #apply(text: string): string | undefined {
    const line = parse(text.trim())
    if (!line || this.successor) return undefined
    if (line.keywright > FORMAT) {
      throw new KeywrightError('FORMAT_TOO_NEW', `A later release wrote ${this.#path}. Upgrade Keywright.`)
    }
    if (line.at <= this.commits) return undefined
    if (line.at !== this.commits + 1) throw this.damaged(`commit ${this.commits + 1} is unreadable`)
    this.commits++
    if (line.sealed) this.successor = line.id
    for (const [name, value] of line.changes ?? []) {
      if (value === null) {
        this.values.delete(name)
        this.names.delete(name)
      } else {
        this.values.set(name, value)
        this.names.add(name)
      }
    }
    return line.id
  }

  #assertOurs(start: Buffer): void {
    const [first = ''] = start.toString('utf8', 0, 64).trim().split('\n')
    if (first.startsWith(OPENING) || OPENING.startsWith(first)) return
    throw new KeywrightError(
      'INVALID_OPTION',
      `${this.#path} is not a Keywright store, and was left as it is. Give fileStore() a path of its own.`,
    )
  }
}

/** `undefined` for an empty line, or one that a crash cut short. */
function parse(text: string): LogLine | undefined {
  try {
    return text.startsWith(OPENING) ? JSON.parse(text) : undefined
  } catch {
    return undefined
  }
}

async function read(file: FileHandle, start: number, end: number): Promise<Buffer> {
  const buffer = Buffer.alloc(Math.max(0, end - start))
  if (buffer.length === 0) return buffer
  const { bytesRead } = await file.read(buffer, 0, buffer.length, start)
  return buffer.subarray(0, bytesRead)
}
