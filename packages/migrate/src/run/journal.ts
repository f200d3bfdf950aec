import { KeywrightError } from '@keywright/core'
import { journalTable, setupStatements } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import { label } from '../catalog/lookup.js'
import type { Syntax } from '../catalog/syntax.js'
import { type MigrationConnection, type Row, readRows } from '../connection.js'
import type { OnlineProgress } from '../databases/online.js'
import { assertKnownPlan, onlineStatus } from '../databases/postgres/online/run/status.js'
import type { Plan } from '../plan/model.js'
import type { LinkAtCutOver } from './link-counts.js'
import type { ChangeStatus } from './model.js'
import { hasOwnTable } from './read-catalog.js'
import type { Baseline } from './verify.js'

const JOURNAL: string = journalTable.name

/** The version of the JSON in `record` and `progress`. It can rise without locking running applications out of the other tables. */
const JOURNAL_FORMAT = 1

/** One run of a change. */
export interface Entry {
  readonly id: number
  state: ChangeStatus['state']
  readonly record: {
    /** Equal for two runs of the same command. */
    readonly signature: string
    readonly plan: Plan
    /** The views and the like that used the plan's tables before it. */
    readonly dependents: readonly string[]
  }
  readonly progress: {
    /** All steps before this one are done. This one may be, in part or wholly. */
    step: number
    /** By step: its table's fingerprint from just before it. */
    readonly fingerprints: Record<number, string>
    baseline?: Baseline
    online?: OnlineProgress
    linksAtCutOver?: readonly LinkAtCutOver[]
  }
}

/** What the journal says of the schema as it is. */
export interface JournalOverview {
  readonly unfinished: ChangeStatus | undefined
  /** The labels of the tables that the unfinished change works on. */
  readonly changing: ReadonlySet<string>
  /** By table: the name of the strategy that `apply` last gave its key. */
  readonly applied: ReadonlyMap<string, string>
}

export class Journal {
  readonly connection: MigrationConnection
  readonly syntax: Syntax
  #exists: boolean

  constructor(connection: MigrationConnection, catalog: Catalog) {
    this.connection = connection
    this.syntax = catalog.syntax
    this.#exists = hasOwnTable(catalog, journalTable)
  }

  async create(): Promise<void> {
    for (const statement of setupStatements(this.syntax.dialect)) await this.connection.execute(statement)
    this.#exists = true
  }

  /** The newest run that was not aborted. */
  async latest(): Promise<Entry | undefined> {
    const [row] = await this.#read("where state <> 'aborted' order by id desc limit 1")
    return row && toEntry(row)
  }

  async statuses(): Promise<ChangeStatus[]> {
    return (await this.#read('order by id desc')).map((row) => {
      const { id, state, record, progress } = toEntry(row)
      return {
        id,
        title: record.plan.title,
        state,
        stepsDone: progress.step,
        steps: record.plan.steps.length,
        startedAt: new Date(Number(row.started_at)),
        finishedAt: row.finished_at ? new Date(Number(row.finished_at)) : undefined,
        online: state === 'unfinished' ? onlineStatus(record.plan, progress) : undefined,
      }
    })
  }

  async overview(): Promise<JournalOverview> {
    const changes = await this.statuses()
    const unfinished = changes.find(({ state }) => state === 'unfinished')
    const entry = unfinished && (await this.latest())
    return {
      unfinished,
      changing: new Set(entry?.record.plan.tables.map(({ before }) => label(before))),
      applied: new Map(changes.toReversed().flatMap(strategiesOf)),
    }
  }

  async start(record: Entry['record']): Promise<Entry> {
    const [last] = await readRows(this.connection, `select max(id) as id from ${JOURNAL}`)
    const entry: Entry = {
      id: Number(last?.id ?? 0) + 1,
      state: 'unfinished',
      record,
      progress: { step: 0, fingerprints: {} },
    }
    const texts = [record.plan.title, entry.state, recordText(record), JSON.stringify(entry.progress)]
    await this.connection.execute(
      `insert into ${JOURNAL} (id, title, state, record, progress, started_at)
      values (${entry.id}, ${texts.map(this.syntax.literal).join(', ')}, ${Date.now()})`,
    )
    return entry
  }

  async save(entry: Entry): Promise<void> {
    await this.connection.execute(this.saving(entry))
  }

  /** The statement that saves an entry, for a step to commit with. */
  saving({ id, state, progress }: Entry): string {
    const { literal } = this.syntax
    return `update ${JOURNAL} set state = ${literal(state)}, progress = ${literal(JSON.stringify(progress))},
      finished_at = ${state === 'unfinished' ? 'null' : Date.now()} where id = ${id}`
  }

  /** Replaces an entry's record. */
  async rewrite({ id, record }: Entry): Promise<void> {
    await this.connection.execute(
      `update ${JOURNAL} set record = ${this.syntax.literal(recordText(record))} where id = ${id}`,
    )
  }

  async #read(rest: string): Promise<Row[]> {
    return this.#exists ? readRows(this.connection, `select * from ${JOURNAL} ${rest}`) : []
  }
}

function strategiesOf({ state, title }: ChangeStatus): [string, string][] {
  const [, tables, strategy] = /^(?:adopt|rekey) (.*) to (\w+)/s.exec(title) ?? []
  return state === 'done' && tables && strategy ? tables.split(', ').map((table) => [table, strategy]) : []
}

function recordText(record: Entry['record']): string {
  return JSON.stringify({ format: JOURNAL_FORMAT, ...record })
}

/** Throws `FORMAT_TOO_NEW`. */
function toEntry(row: Row): Entry {
  const { format, ...record }: Entry['record'] & { format: number } = JSON.parse(row.record as string)
  if (format > JOURNAL_FORMAT)
    throw new KeywrightError('FORMAT_TOO_NEW', `A later release began "${row.title}". Upgrade Keywright.`)
  assertKnownPlan(record.plan)
  return {
    id: Number(row.id),
    state: row.state as Entry['state'],
    record,
    progress: JSON.parse(row.progress as string),
  }
}
