import { setTimeout as sleep } from 'node:timers/promises'
import type { Database, RawConnection } from '../../../harness/databases/database.ts'
import { type AppShape, BOSSES, OLD } from './families.ts'
import { type Family, Ledger, seeded } from './ledger.ts'

/** Writers that insert, update and delete until they are stopped. Each keeps to families of its own. */
export class Load {
  readonly ledger: Ledger
  readonly errors: string[] = []
  /** How many writes of the old application failed, or found no row, because of the cut-over. */
  refused = 0
  /** The application whose writes may fail. */
  retired: AppShape | undefined
  /** Each write goes through one of these, so both applications work on each other's rows. */
  shapes: readonly AppShape[] = [OLD]
  /** Whether an update of a child also draws another day for it, which may move it to another partition. */
  movesChildren = false
  writes = 0
  onStatement: (ms: number) => void = () => {}
  #running = true
  readonly #writers: Writer[] = []
  readonly #loops: Promise<void>[] = []

  constructor(parents: number) {
    this.ledger = new Ledger(parents)
  }

  async start(database: Pick<Database, 'connect'>, count: number, pauseMs: number): Promise<this> {
    for (let number = 0; number < count; number++) {
      const writer = new Writer(this, await database.connect(), number, count)
      this.#writers.push(writer)
      this.#loops.push(this.#loop(writer, pauseMs))
    }
    return this
  }

  async #loop(writer: Writer, pauseMs: number): Promise<void> {
    while (this.#running) {
      await writer.write()
      await sleep(pauseMs)
    }
  }

  /** Resolves once every writer has begun and ended this many further writes. */
  async advance(writes: number): Promise<void> {
    const goals = this.#writers.map(({ done }) => done + writes + 1)
    while (this.#writers.some(({ done }, at) => done < (goals[at] as number))) await sleep(2)
  }

  /** Resolves once no other application is writing. */
  async deploy(...shapes: AppShape[]): Promise<void> {
    this.shapes = shapes
    await this.advance(0)
  }

  /** Follows the steps of `finish`: the old application runs into the cut-over, and the new one starts after it. */
  replaceAt(phase: string | undefined, next: AppShape): void {
    if (phase === 'cut-over') this.retired = OLD
    if (phase === 'cleanup') this.shapes = [next]
  }

  async stop(): Promise<void> {
    this.#running = false
    await Promise.all(this.#loops)
  }
}

type Values = Record<string, unknown>

class Writer {
  done = 0
  readonly #load: Load
  readonly #connection: RawConnection
  readonly #number: number
  readonly #count: number
  /** The families that it has touched, which it comes back to. */
  readonly #recent: string[] = []
  #seed: number

  constructor(load: Load, connection: RawConnection, number: number, count: number) {
    this.#load = load
    this.#connection = connection
    this.#number = number
    this.#count = count
    this.#seed = 12_345 + number
  }

  #random(below: number): number {
    this.#seed = (this.#seed * 48_271) % 2_147_483_647
    return this.#seed % below
  }

  async #run(sql: string, params: unknown[] = []): Promise<Values[]> {
    const start = performance.now()
    return this.#connection
      .query(sql, params)
      .finally(() => this.#load.onStatement(performance.now() - start))
  }

  /** Fails unless the statement finds exactly one row. */
  async #one(sql: string, params: unknown[]): Promise<Values> {
    const rows = await this.#run(sql, params)
    if (rows.length !== 1) throw new Error(`${rows.length} rows for: ${sql} (${params})`)
    return rows[0] as Values
  }

  #insert(table: string, row: Values, returning = '1'): Promise<Values> {
    const names = Object.keys(row)
    const sql = `insert into ${table} (${names}) values (${names.map(() => '?')}) returning ${returning}`
    return this.#one(sql, Object.values(row))
  }

  async #keyOf(shape: AppShape, tag: string): Promise<unknown[]> {
    return Object.values(await this.#one(`select ${shape.key} from parents where tag = ?`, [tag]))
  }

  #pick(): [string, Family] | undefined {
    const { families, parents } = this.#load.ledger
    const number =
      BOSSES + 1 + this.#number + this.#count * this.#random(Math.floor((parents - BOSSES) / this.#count))
    const tag = this.#recent[this.#random(2 * this.#recent.length + 1)] ?? `p${number}`
    if (!families.has(tag)) {
      families.set(tag, seeded(number))
      this.#recent.push(tag)
    }
    const family = families.get(tag)
    return family ? [tag, family] : undefined
  }

  async write(): Promise<void> {
    const { shapes } = this.#load
    const shape = shapes[this.#random(shapes.length)] as AppShape
    try {
      await this.#write(shape)
      this.#load.writes++
    } catch (error) {
      if (shape === this.#load.retired) this.#load.refused++
      else this.#load.errors.push(String(error))
      await this.#connection.query('rollback').catch(() => {})
    }
    this.done++
  }

  async #write(shape: AppShape): Promise<void> {
    const [choice, picked, fresh] = [this.#random(10), this.#pick(), `w${this.#number}-${this.done}`]
    if (!picked || choice < 2) return this.#found(shape, fresh)
    const [tag, family] = picked
    const key = await this.#keyOf(shape, tag)
    const where = (columns: readonly string[]): string => columns.map((name) => `${name} = ?`).join(' and ')
    const [child] = Object.keys(family.children)
    const ofChild = `${where(shape.reference)} and tag = ? returning 1`
    const own = shape.key.at(-1) as string
    if (choice === 2) {
      await this.#one(`delete from parents where ${where(shape.key)} returning 1`, key)
      this.#load.ledger.families.set(tag, null)
    } else if (choice === 3) {
      const next = shape.supplies()[own]
      await this.#one(
        `update parents set ${own} = ${next ? `'${next}'` : 'default'} where ${where(shape.key)} returning 1`,
        key,
      )
    } else if (choice === 4) {
      await this.#one(`update parents set n = n + 1 where ${where(shape.key)} returning 1`, key)
      family.n++
    } else if (choice === 5) {
      const line = (family.lines.at(-1) ?? 0) + 1
      await this.#insert('lines', { ...named(shape.reference, key), line, family: tag })
      family.lines.push(line)
    } else if (choice === 6 || child === undefined) {
      await this.#insert('children', { ...named(shape.reference, key), family: tag, tag: fresh })
      family.children[fresh] = 0
    } else if (choice === 7) {
      const move = this.#load.movesChildren ? ', day = default' : ''
      await this.#one(`update children set n = n + 1${move} where ${ofChild}`, [...key, child])
      family.children[child] = (family.children[child] as number) + 1
    } else {
      const [otherTag, other] = (choice === 8 && this.#pick()) || []
      const n = family.children[child] as number
      if (otherTag) {
        const set = shape.reference.map((name) => `${name} = ?`)
        const to = await this.#keyOf(shape, otherTag)
        await this.#one(`update children set ${set}, family = ? where ${ofChild}`, [
          ...to,
          otherTag,
          ...key,
          child,
        ])
      } else await this.#one(`delete from children where ${ofChild}`, [...key, child])
      delete family.children[child]
      if (other) other.children[child] = n
    }
  }

  /** A parent and its child in one transaction. */
  async #found(shape: AppShape, tag: string): Promise<void> {
    const number = 1 + this.#random(BOSSES)
    const boss = `p${number}`
    const reports = {
      tenant: number % 2,
      boss_tag: boss,
      [shape.boss]: (await this.#keyOf(shape, boss)).at(-1),
    }
    await this.#run('begin')
    const key = Object.values(
      await this.#insert('parents', { ...shape.supplies(), tag, ...reports }, `${shape.key}`),
    )
    await this.#insert('children', { ...named(shape.reference, key), family: tag, tag: `${tag}.1` })
    await this.#run('commit')
    this.#load.ledger.families.set(tag, { n: 0, boss, children: { [`${tag}.1`]: 0 }, lines: [] })
    this.#recent.push(tag)
  }
}

function named(columns: readonly string[], values: readonly unknown[]): Values {
  return Object.fromEntries(columns.map((name, at) => [name, values[at]]))
}
