import type { FileHandle } from 'node:fs/promises'
import { KeywrightError } from '@keywright/core'
import { FileLog, lineText, type RecordChange } from './file-log.js'
import type { OfflineStore, StoreTransaction } from './store.js'

/** A file is rewritten once it is this large, and has grown to several times its state. */
const COMPACT_BYTES = 262_144
const COMPACT_RATIO = 4

/**
 * A store in one file on a local disk, for Node and Electron. Processes may share it. It takes no lock that a
 * crash could leave behind: a writer appends its commit, reads whether that came first, and else starts over.
 */
export function fileStore(path: string): OfflineStore {
  if (typeof path !== 'string' || path === '') {
    throw new KeywrightError('INVALID_OPTION', 'fileStore() needs the path of a file.')
  }
  if (typeof process === 'undefined' || !process.getBuiltinModule) {
    throw new KeywrightError('UNSUPPORTED', 'fileStore() needs Node. In a browser, use indexedDbStore(name).')
  }
  return new FileStore(path)
}

class FileStore implements OfflineStore {
  // Not imported, so that a browser bundle needs no stand-ins for them.
  readonly #fs = process.getBuiltinModule('node:fs/promises')
  readonly #paths = process.getBuiltinModule('node:path')
  #path: string
  #log: FileLog | undefined
  #queue: Promise<unknown> = Promise.resolve()
  #compactAt = COMPACT_BYTES

  constructor(path: string) {
    this.#path = this.#paths.resolve(path)
  }

  transact<T>(_mode: 'read' | 'write', work: (tx: StoreTransaction) => Promise<T>): Promise<T> {
    const result = this.#queue.then(async () => {
      for (;;) {
        if (!this.#log) await this.#fs.mkdir(this.#paths.dirname(this.#path), { recursive: true })
        const file = await this.#fs.open(this.#path, 'a+', 0o600)
        const done = await this.#attempt(file, work).finally(() => file.close())
        if (done) return done.value
        if (this.#log?.successor) await this.#replace(this.#log, this.#log.successor)
      }
    })
    this.#queue = result.catch(() => {})
    return result
  }

  async close(): Promise<void> {
    await this.#queue
  }

  /** `undefined` if another process came first, or the file is sealed. */
  async #attempt<T>(
    file: FileHandle,
    work: (tx: StoreTransaction) => Promise<T>,
  ): Promise<{ value: T } | undefined> {
    const log = this.#log && (await this.#log.continuesIn(file)) ? this.#log : await this.#startOver()
    await log.catchUp(file)
    if (log.successor || (await this.#compacted(file, log))) return undefined
    const changes = new Map<string, string | null>()
    const value = await work(accessTo(log, changes))
    if (changes.size === 0) return { value }
    return (await append(file, log, crypto.randomUUID(), { changes: [...changes] })) ? { value } : undefined
  }

  async #startOver(): Promise<FileLog> {
    // Replacing a symbolic link would part this process from those that use the file's own name.
    this.#path = await this.#fs.realpath(this.#path)
    await this.#flushFolder()
    this.#compactAt = COMPACT_BYTES
    this.#log = new FileLog(this.#path)
    return this.#log
  }

  /** Writes the state to a new file and seals this one, if that is due. */
  async #compacted(file: FileHandle, log: FileLog): Promise<boolean> {
    if (log.bytes < this.#compactAt) return false
    const id = crypto.randomUUID()
    const text = lineText({ at: 1, changes: [...log.values], id })
    const due = log.bytes >= Buffer.byteLength(text) * COMPACT_RATIO
    this.#compactAt = Math.max(log.bytes + COMPACT_BYTES, Buffer.byteLength(text) * COMPACT_RATIO)
    if (!due) return false
    const next = `${this.#path}.${id}`
    await this.#fs.writeFile(next, text, { mode: 0o600, flush: true })
    await this.#flushFolder()
    if (!(await append(file, log, id, { sealed: true }))) await this.#fs.rm(next)
    return true
  }

  /** Only one rename of the successor can succeed, so a late one cannot bring an old state back. */
  async #replace(log: FileLog, successor: string): Promise<void> {
    const next = `${this.#path}.${successor}`
    await this.#fs.rename(next, this.#path).catch(async (error: { code?: string }) => {
      if (error.code !== 'ENOENT') throw error
      const file = await this.#fs.open(this.#path, 'r')
      const stillSealed = await log.continuesIn(file).finally(() => file.close())
      if (stillSealed) throw log.damaged(`it goes on in ${next}, which is missing`)
    })
  }

  /** Makes a new or renamed file outlast a power cut. Windows cannot open a folder. */
  async #flushFolder(): Promise<void> {
    if (process.platform === 'win32') return
    const folder = await this.#fs.open(this.#paths.dirname(this.#path), 'r')
    await folder.sync().finally(() => folder.close())
  }
}

/** Whether the line counts. It is one `write`, which the system does not mix with another's. */
async function append(
  file: FileHandle,
  log: FileLog,
  id: string,
  content: { changes: RecordChange[] } | { sealed: true },
): Promise<boolean> {
  const bytes = Buffer.from(lineText({ at: log.commits + 1, ...content, id }))
  const { bytesWritten } = await file.write(bytes)
  if (bytesWritten < bytes.length) throw new Error('The disk took only part of a write. Is it full?')
  await file.datasync()
  return (await log.catchUp(file)).includes(id)
}

function accessTo({ values, names }: FileLog, changes: Map<string, string | null>): StoreTransaction {
  const current = (name: string): string | undefined =>
    changes.has(name) ? (changes.get(name) ?? undefined) : values.get(name)
  return {
    get: async (name) => current(name),
    async list(prefix, limit = Number.POSITIVE_INFINITY) {
      const changed = [...changes.keys()].filter((name) => name.startsWith(prefix))
      const unchanged: string[] = []
      for (const name of names.startingWith(prefix)) {
        if (unchanged.length >= limit) break
        if (!changes.has(name)) unchanged.push(name)
      }
      const found = [...unchanged, ...changed].sort().flatMap((name) => current(name) ?? [])
      return found.slice(0, limit)
    },
    set: async (name, value) => void changes.set(name, value),
    delete: async (name) => void changes.set(name, null),
  }
}
