import { KeywrightError } from '@keywright/core'
import type { TimeLayout } from '@keywright/core/internal'
import { join, raw, type Statement, sql } from '../statement.js'
import { layoutTable, nodeTable } from '../tables/leases.js'
import type { Task } from '../task.js'
import type { Ledger } from './ledger.js'

/** A node's row as it was last read or written. */
export interface NodeMark {
  readonly node: number
  readonly untilMs: number
  readonly fence: number
}

/** Leases use at most this many nodes of a range, from its start. */
const MOST_NODES = 1024
/** Processes that start together pick among this many, so that few race for one row. */
const CANDIDATES = 32

/** Names a layout in the tables. Each field is given as its bits, then its shift. */
export function layoutText(layout: TimeLayout): string {
  const { epochMs, unitMs, timeBits, timeShift, nodeBits, nodeShift, counterBits, counterShift } = layout
  return `epoch=${epochMs} unit=${unitMs} time=${timeBits}<<${timeShift} node=${nodeBits}<<${nodeShift} counter=${counterBits}<<${counterShift}`
}

/** The part of a layout that says how long it lasts. */
export type LayoutTime = Pick<TimeLayout, 'epochMs' | 'unitMs' | 'timeBits' | 'timeShift'>

/** Reads that part back from `layoutText`. Gives `undefined` for any other text. */
export function readLayoutTime(text: string): LayoutTime | undefined {
  const match = /^epoch=(\d+) unit=(\d+) time=(\d+)<<(\d+) /.exec(text)
  if (!match) return undefined
  const [, epochMs = 0, unitMs = 0, timeBits = 0, timeShift = 0] = match.map(Number)
  return { epochMs, unitMs, timeBits, timeShift }
}

/** Records each column's layout, and refuses one that differs from the record: its keys could collide. */
export function* checkLayouts(ledger: Ledger, names: readonly string[], layout: string): Task<void> {
  const { bytes, bytesIn, selectBytes, decodeBytes, skipDuplicates } = ledger.dialect
  const layouts = ledger.name(layoutTable)
  yield* ledger.race(function* (): Task<true | undefined> {
    const rows = yield* ledger.query(sql`
      select ${selectBytes(sql`name`)} as owner, ${selectBytes(sql`layout`)} as bits
      from ${layouts} where ${bytesIn(sql`name`, names)}`)
    const stored = new Map(rows.map((row) => [decodeBytes(row.owner ?? ''), decodeBytes(row.bits ?? '')]))
    for (const [name, other] of stored) {
      if (other === layout) continue
      throw new KeywrightError(
        'INVALID_OPTION',
        `"${name}" has keys laid out as (${other}), and those of (${layout}) could collide with them. Keep the earlier options, or replace its keys with "keywright generate rekey".`,
      )
    }
    const missing = names.filter((name) => !stored.has(name)).sort()
    if (missing.length === 0) return true
    const values = join(missing.map((name) => sql`(${bytes(name)}, ${bytes(layout)})`))
    yield* ledger.execute(
      sql`insert into ${layouts} (name, layout) values ${values} ${skipDuplicates(sql`name`)}`,
    )
    return undefined
  })
}

/** The rows of one layout's nodes, within a range. */
export class NodeRows {
  readonly layout: string
  readonly #from: number
  readonly #to: number
  #created = false

  constructor(layout: TimeLayout, [from, to]: readonly [number, number]) {
    this.layout = layoutText(layout)
    this.#from = from
    this.#to = Math.min(to, from + MOST_NODES - 1)
  }

  *now(ledger: Ledger): Task<number> {
    const [row] = yield* ledger.query(sql`select ${ledger.dialect.asText(ledger.dialect.nowMs)} as clock`)
    return Number(row?.clock)
  }

  /** A free node, or else the least reserved, with the database's clock. */
  *pick(ledger: Ledger): Task<{ mark: NodeMark; nowMs: number } | undefined> {
    const { asText, nowMs: clock } = ledger.dialect
    const rows = yield* ledger.query(sql`
      select ${asText(sql`node`)} as id, ${asText(sql`reserved_until_ms`)} as mark,
        ${asText(sql`fence`)} as writes, ${asText(clock)} as clock
      from ${ledger.name(nodeTable)} where ${this.#ofLayout()} and node between ${this.#from} and ${this.#to}
      order by reserved_until_ms, node limit ${CANDIDATES}`)
    const free = rows.filter((row) => Number(row.mark) <= Number(row.clock))
    const row = free[Math.floor(Math.random() * free.length)] ?? (this.#created ? rows[0] : undefined)
    if (row) {
      const mark = { node: Number(row.id), untilMs: Number(row.mark), fence: Number(row.writes) }
      return { mark, nowMs: Number(row.clock) }
    }
    yield* this.#create(ledger)
    return undefined
  }

  /** Moves a mark, unless someone has written it since it was seen. */
  *move(ledger: Ledger, seen: NodeMark, untilMs: number): Task<NodeMark | undefined> {
    const changed = yield* ledger.grant(sql`
      update ${ledger.name(nodeTable)} set reserved_until_ms = ${untilMs}, fence = fence + 1
      where ${this.#ofLayout()} and node = ${seen.node} and fence = ${seen.fence} and reserved_until_ms = ${seen.untilMs}`)
    return changed === 1 ? { node: seen.node, untilMs, fence: seen.fence + 1 } : undefined
  }

  /** All rows are made at once, so that a backup knows of every node that can be leased after it. */
  *#create(ledger: Ledger): Task<void> {
    const values = Array.from(
      { length: this.#to - this.#from + 1 },
      (_, at) => sql`(${this.#literal()}, ${this.#from + at}, 0, 0)`,
    )
    yield* ledger.execute(sql`
      insert into ${ledger.name(nodeTable)} (layout, node, reserved_until_ms, fence)
      values ${join(values)} ${ledger.dialect.skipDuplicates(sql`node`)}`)
    this.#created = true
  }

  #ofLayout(): Statement {
    return sql`layout = ${this.#literal()}`
  }

  /** The text holds only numbers and our own words. */
  #literal(): Statement {
    return raw(`'${this.layout}'`)
  }
}
