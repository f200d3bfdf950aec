import { causesOf, failureOf } from '@keywright/sql/internal'
import { tsid } from 'keywright'
import type { OpenApp } from '../../harness/app.ts'
import type { Row } from '../../harness/fixture.ts'
import type { Event } from '../history.ts'
import { keyOf, LEASED, tokensOf } from './spec.ts'

/** All writers fill one document, then go on to the next. So they meet, however fast each one is. */
const TOKENS_PER_DOC = 10
const IDS_PER_DOC = 5
const CONFLICTS = ['STALE_VERSION', 'NOT_FOUND', 'ALREADY_EXISTS', 'RETRY_TRANSACTION']

class Full extends Error {}

const isConflict = (error: any) => CONFLICTS.includes(error.code) || failureOf(error) === 'retry'

/** One process's use of every leased strategy, versions, key maps and revisions. */
export class Workload {
  /** The document that is being filled, which also names the external ids in use. */
  doc: number
  readonly #app: OpenApp
  readonly #writer: string
  readonly #maps: Record<string, any>
  readonly #events: Event[] = []
  #tokens = 0

  constructor(app: OpenApp, writer: string, doc: number) {
    this.#app = app
    this.#writer = writer
    this.doc = doc
    this.#maps = {
      timed: app.kw.keyMap('timed', tsid()),
      feed: app.kw.keyMap('feed', app.entity('Revision')),
    }
  }

  /** Takes what has happened since the last call. */
  drain(): Event[] {
    return this.#events.splice(0)
  }

  /** Runs each operation once. Returns whether all of them got an answer. */
  async round(): Promise<boolean> {
    const { kw, orm, transaction, target } = this.#app
    const Doc = this.#app.entity('Doc')
    const readThen = (write: (row: Row, changes: Row) => Promise<Row>) =>
      this.#append(async (id, change) => {
        // The ORM's own read, which may go to a replica.
        const [row] = await this.#app.find('Doc', { id })
        return row && write(row, change(row))
      })
    const ownUpdate = {
      drizzle: (row: Row, changes: Row) => kw.put(Doc, { ...row, ...changes }),
      typeorm: (row: Row, changes: Row) => orm.manager.save(Doc, { ...row, ...changes }),
      prisma: ({ id, version }: Row, data: Row) => orm.doc.update({ where: { id, version }, data }),
    }[target.orm]
    const operations: Record<string, () => Promise<unknown>> = {
      ...Object.fromEntries(LEASED.map((entity) => [entity, () => this.#insert(entity)])),
      modify: () => this.#append((id, change) => kw.modify(Doc, { id }, change)),
      'modify in a transaction': () =>
        this.#append((id, change) => transaction((tx) => kw.modify(Doc, { id }, change, { tx }))),
      update: () => readThen((row, changes) => kw.update(Doc, row, changes)),
      "the ORM's update": () => readThen(ownUpdate),
      resolveMany: () => this.#resolveMany(),
      import: () => this.#import(),
      'import in a transaction': () => this.#importInTransaction(),
    }
    let answered = true
    for (const [operation, run] of Object.entries(operations)) {
      await run().catch((error) => {
        answered = false
        const message = causesOf(error).map((link) => `${link.code ?? ''} ${link.message}`.slice(0, 200))
        this.#events.push({ type: 'error', operation, message: message.join(' <- ') })
      })
    }
    return answered
  }

  #token() {
    return `${this.#writer}.${(this.#tokens++).toString(36)}`
  }

  #externalId() {
    return `${this.doc}-${Math.floor(Math.random() * IDS_PER_DOC)}`
  }

  /** The drawn keys never reach a table, so no primary key could stop them from repeating. */
  async #insert(entity: string) {
    const drawn = await this.#app.kw.withKeys(this.#app.entity(entity), [{}, {}])
    for (const row of drawn) this.#events.push({ type: 'key', entity, key: keyOf(row) })
    const token = this.#token()
    try {
      const key = keyOf(await this.#app.insert(entity, { token }))
      this.#events.push({ type: 'key', entity, key }, { type: 'row', entity, key, token })
    } catch (error) {
      if (failureOf(error) !== 'duplicate') throw error
      this.#events.push({ type: 'clash', entity })
    }
  }

  async #append(write: (id: number, change: (row: Row) => Row) => Promise<Row | undefined>) {
    const token = this.#token()
    const change = ({ log }: Row) => {
      if (tokensOf(log).length >= TOKENS_PER_DOC) throw new Full()
      return { log: `${log} ${token}` }
    }
    for (;;) {
      const { doc } = this
      try {
        const written = await write(doc, change)
        if (written) this.#events.push({ type: 'update', doc, version: written.version, token })
        return
      } catch (error: any) {
        if (error instanceof Full) this.doc = Math.max(this.doc, doc + 1)
        else if (error.code === 'NOT_FOUND') await this.#create(doc)
        else if (isConflict(error)) return void this.#events.push({ type: 'refusal', doc, token })
        else throw error
      }
    }
  }

  async #create(id: number) {
    await this.#app.kw.put(this.#app.entity('Doc'), { id, log: '' }).catch((error: unknown) => {
      if (!isConflict(error)) throw error
    })
  }

  #mapped(map: string, id: string, { key, created }: Row) {
    this.#events.push({ type: 'mapping', map, id, key: String(key), created })
  }

  async #resolveMany() {
    const ids = [this.#externalId(), this.#externalId(), this.#externalId()]
    const results = await this.#maps.timed.resolveMany(ids)
    for (const [at, id] of ids.entries()) this.#mapped('timed', id, results[at])
  }

  async #revise(id: unknown, tx?: unknown): Promise<Event> {
    const token = this.#token()
    const { version } = await this.#app.kw
      .revisions(this.#app.entity('Revision'))
      .append({ id, token }, { tx })
    return { type: 'revision', key: String(id), version, token }
  }

  async #import() {
    const id = this.#externalId()
    const resolved = await this.#maps.feed.resolve(id)
    this.#mapped('feed', id, resolved)
    this.#events.push(await this.#revise(resolved.key))
  }

  /** The `find` after the commit must see the mapping, whichever server the ORM reads from. */
  async #importInTransaction() {
    const id = this.#externalId()
    const { feed } = this.#maps
    try {
      const [resolved, revision] = await this.#app.transaction(async (tx) => {
        const resolved = await feed.resolve(id, { tx })
        return [resolved, await this.#revise(resolved.key, tx)]
      })
      this.#mapped('feed', id, resolved)
      this.#events.push(revision)
    } catch (error) {
      if (isConflict(error)) return
      throw error
    }
    const key = await feed.find(id)
    if (key === undefined) this.#events.push({ type: 'miss', map: 'feed', id })
    else this.#mapped('feed', id, { key, created: false })
  }
}
