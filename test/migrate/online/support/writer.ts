import type { RawConnection } from '../../../harness/databases/database.ts'
import { type AppShape, BOSSES, OLD, type Row, type Run, referenceOf } from './families.ts'
import type { Family, Ledger } from './ledger.ts'
import { equal } from './statements.ts'
import type { Load } from './writers.ts'
import { foundFamily, type Write } from './writes.ts'

/** A family that a write works on, with its parent's key as it was just read. */
export interface Picked {
  readonly tag: string
  readonly family: Family
  readonly key: unknown[]
}

/** One connection of the application, with what all its writes need. */
export class Writer {
  readonly load: Load
  readonly ledger: Ledger
  /** The application that the current write goes through. */
  shape: AppShape = OLD
  done = 0
  readonly #connection: RawConnection
  readonly #number: number
  readonly #count: number
  /** The families that it has touched, which it comes back to. */
  readonly #recent: string[] = []
  readonly #spentNumbers: Set<number> = new Set()
  #tags = 0
  #seed: number

  constructor(load: Load, connection: RawConnection, number: number, count: number) {
    this.load = load
    this.ledger = load.ledger
    this.#connection = connection
    this.#number = number
    this.#count = count
    this.#seed = 12_345 + number
  }

  /** Never throws: the load is told of a failure. */
  async perform(write: Write): Promise<void> {
    const { load } = this
    this.shape = load.shapes[this.random(load.shapes.length)]!
    try {
      const picked = await this.pick()
      await (picked ? write.run(this, picked) : foundFamily(this))
      load.writes++
    } catch (error) {
      if (this.shape === load.retired) load.refused++
      else load.errors.push(`${error} ${(error as { sql?: string }).sql ?? ''}`)
      await this.#connection.query('rollback').catch(() => {})
    }
    this.done++
  }

  random(below: number): number {
    this.#seed = (this.#seed * 48_271) % 2_147_483_647
    return this.#seed % below
  }

  freshTag(): string {
    return `w${this.#number}-${this.#tags++}`
  }

  /** The number of one of its seeded parents. */
  #ownNumber(): number {
    const share = Math.floor((this.ledger.parents - BOSSES) / this.#count)
    return BOSSES + 1 + this.#number + this.#count * this.random(share)
  }

  /** SQL for another key of a parent, or `undefined` if this draw found none. */
  unusedKey(): string | undefined {
    const supplied = this.shape.supplies()[this.shape.key.at(-1)!]
    if (Buffer.isBuffer(supplied)) return `x'${supplied.toString('hex')}'`
    if (supplied) return `'${supplied}'`
    const number = this.#ownNumber()
    if (this.#spentNumbers.has(number)) return undefined
    this.#spentNumbers.add(number)
    return this.ledger.flavour.unusedKey(number)
  }

  /** One of its families, or `undefined` if the draw fell on a deleted one. */
  async pick(): Promise<Picked | undefined> {
    const number = this.#ownNumber()
    const tag = this.#recent[this.random(2 * this.#recent.length + 1)] ?? `p${number}`
    if (!this.ledger.families.has(tag)) this.keep(tag, this.ledger.seeded(number))
    const family = this.ledger.families.get(tag)
    return family ? { tag, family, key: await this.keyOf(tag) } : undefined
  }

  keep(tag: string, family: Family): void {
    this.ledger.families.set(tag, family)
    this.#recent.push(tag)
  }

  readonly run: Run = (sql, params = []) => {
    const start = performance.now()
    return this.#connection.query(sql, params).finally(() => this.load.onStatement(performance.now() - start))
  }

  /** Fails unless the query finds exactly one row. */
  async one(sql: string, params: unknown[]): Promise<unknown[]> {
    const rows = await this.run(sql, params)
    if (rows.length !== 1) throw new Error(`${rows.length} rows for: ${sql} (${params})`)
    return Object.values(rows[0]!)
  }

  /** Fails unless the write finds exactly this many rows. */
  async change(sql: string, params: unknown[], rows = 1): Promise<void> {
    const found = await this.ledger.flavour.changedRows(this.run, sql, params)
    if (found !== rows) throw new Error(`${found} rows for: ${sql} (${params})`)
  }

  async transaction(work: () => Promise<unknown>): Promise<void> {
    await this.run('begin')
    await work()
    await this.run('commit')
  }

  keyOf(tag: string): Promise<unknown[]> {
    return this.one(`select ${this.shape.key} from parents where tag = ?`, [tag])
  }

  /** The columns by which a row of `table` belongs to a family. */
  belonging(table: string, { tag, key }: Pick<Picked, 'tag' | 'key'>): Row {
    const columns = referenceOf(table, this.shape)
    const values = key.slice(-columns.length)
    return { ...Object.fromEntries(columns.map((name, at) => [name, values[at]])), family: tag }
  }

  /** The key of a child, which is found through its parent's. */
  async childId({ key }: Picked, child: string): Promise<unknown> {
    const sql = `select id from children where ${equal(this.shape.reference)} and tag = ?`
    return (await this.one(sql, [...key, child]))[0]
  }
}
