import { isUtf8 } from 'node:buffer'
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'
import { refusal } from '../terminal/refusal.js'

interface FileChange {
  readonly path: string
  /** Absent for a new file. */
  readonly before: string | undefined
  readonly after: string
}

/** Edits to a project, held in memory until `save`, and undone as a whole by `revert`. */
export class ProjectDraft {
  readonly #original = new Map<string, Buffer | undefined>()
  readonly #edited = new Map<string, string>()
  readonly #saved = new Map<string, string>()
  readonly #undo: (() => void)[] = []

  read(path: string): string | undefined {
    if (!this.#original.has(path)) this.#original.set(path, existsSync(path) ? readFileSync(path) : undefined)
    return this.#edited.get(path) ?? this.#original.get(path)?.toString()
  }

  write(path: string, text: string): void {
    this.read(path)
    const bytes = this.#original.get(path)
    if (bytes && !isUtf8(bytes)) {
      throw refusal(`${path} is not UTF-8, so editing would damage it. Save it as UTF-8.`)
    }
    this.#edited.set(path, text)
  }

  /** Replaces a stretch of a file. The new text takes the file's line ends. */
  splice(path: string, start: number, end: number, inserted: string): void {
    const text = this.read(path) ?? ''
    this.write(path, text.slice(0, start) + withLineEndsOf(text, inserted) + text.slice(end))
  }

  changes(): FileChange[] {
    return [...this.#edited]
      .map(([path, after]) => ({ path, before: this.#original.get(path)?.toString(), after }))
      .filter((change) => change.before !== change.after)
  }

  /** Writes the edits so far. It may be called again after more. Throws if a file has changed since it was read. */
  save(): void {
    const due = [...this.#edited].flatMap(([path, after]) => {
      const before = this.#saved.get(path) ?? this.#original.get(path)?.toString()
      return before === after ? [] : { path, before, after }
    })
    const changed = due.find(({ path, before }) => textOnDisk(path) !== before)
    if (changed) {
      throw refusal(
        `${changed.path} was changed while Keywright ran, and is left as it is. Run the command again.`,
      )
    }
    for (const { path, before, after } of due) {
      const folder = mkdirSync(dirname(path), { recursive: true })
      if (folder !== undefined) this.onRevert(() => rmSync(folder, { recursive: true, force: true }))
      replaceFile(path, after)
      this.#saved.set(path, after)
      this.onRevert(() => {
        if (textOnDisk(path) !== after) return
        if (before === undefined) rmSync(path)
        else replaceFile(path, before)
      })
    }
  }

  /** Registers how to undo what another program wrote. */
  onRevert(undo: () => void): void {
    this.#undo.push(undo)
  }

  revert(): void {
    for (const undo of this.#undo.splice(0).reverse()) undo()
  }
}

const textOnDisk = (path: string): string | undefined =>
  existsSync(path) ? readFileSync(path, 'utf8') : undefined

/** A full disk or a kill leaves the old file or the new one, never a part. Links and modes are kept. */
function replaceFile(path: string, text: string): void {
  const exists = existsSync(path)
  const target = exists ? realpathSync(path) : path
  const temporary = `${target}.${process.pid}.tmp`
  try {
    const mode = exists ? statSync(target).mode : undefined
    writeFileSync(temporary, text, { mode })
    // The umask applies to a new file.
    if (mode !== undefined) chmodSync(temporary, mode)
    renameSync(temporary, target)
  } finally {
    rmSync(temporary, { force: true })
  }
}

/** Gives new text the line ends of the file that it goes into. */
export function withLineEndsOf(file: string, text: string): string {
  return file.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text
}
