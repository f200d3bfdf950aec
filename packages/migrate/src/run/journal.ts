// The journal has a row for each run of `apply` or of a generated migration: a record of what is to be done, and
// the progress so far.
import { failureOf, journalTable, setupStatements, type TextRow } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import { label, tableAt } from '../catalog/lookup.js'
import type { Syntax } from '../catalog/syntax.js'
import { closeOwnTables } from '../changes/draft/own-tables.js'
import { type MigrationConnection, readRows, readValue } from '../connection.js'
import type { JournalBulk } from '../databases/database.js'
import { type ActiveRun, executeAll, type StepExecutor } from '../databases/executor.js'
import { databases } from '../databases/index.js'
import {
  ASIDE,
  JOURNAL_FORMAT,
  type RunState,
  type StoredPlan,
  type StoredProgress,
  type StoredRecord,
} from '../journal-format.js'
import { refusal } from '../refusal.js'
import type { ChangeStatus } from './model.js'
import { isCutOver, onlineStatus } from './phases.js'
import { checkFormat, hasOwnTable } from './read-catalog.js'
import { readRecord } from './read-record.js'

const JOURNAL: string = journalTable.name

/** What the journal says of the schema as it is. */
export interface JournalOverview {
  readonly unfinished: (ChangeStatus & Pick<StoredPlan, 'kind'>) | undefined
  /** The labels of the tables that the unfinished change works on. */
  readonly changing: ReadonlySet<string>
  /** By table: the name of the strategy that a change last gave its key. */
  readonly applied: ReadonlyMap<string, string>
}

/** Every method that reads throws `FORMAT_TOO_NEW` for an entry of a later release. */
export class Journal {
  readonly connection: MigrationConnection
  readonly syntax: Syntax
  readonly bulk: JournalBulk | undefined
  readonly #catalog: Catalog
  #exists: boolean

  constructor(connection: MigrationConnection, catalog: Catalog) {
    this.connection = connection
    this.syntax = catalog.syntax
    this.bulk = databases[catalog.dialect].bulk
    this.#catalog = catalog
    this.#exists = hasOwnTable(catalog, journalTable)
  }

  /** Creates those of Keywright's own tables that are missing, and closes them. */
  async create(executor: StepExecutor): Promise<void> {
    await executor.execute([...setupStatements(this.syntax.dialect), ...closeOwnTables(this.#catalog)])
    await checkFormat(this.connection)
    this.#exists = true
  }

  /** The newest run that was not aborted. */
  async latest(): Promise<JournalEntry | undefined> {
    const [entry] = await this.#read("where state <> 'aborted' order by id desc limit 1")
    return entry
  }

  /** Newest first. */
  entries(): Promise<JournalEntry[]> {
    return this.#read('order by id desc')
  }

  async overview(): Promise<JournalOverview> {
    const entries = await this.entries()
    const unfinished = entries.find(({ state }) => state === 'unfinished')
    const applied = new Map<string, string>()
    for (const { state, record } of entries.toReversed()) {
      if (state !== 'done' || !record.strategy) continue
      for (const table of record.strategy.tables) applied.set(table, record.strategy.name)
    }
    const changing = new Set(unfinished?.plan.tables.map(({ before }) => label(before)))
    return {
      unfinished: unfinished && { ...unfinished.status(), kind: unfinished.plan.kind },
      changing,
      applied,
    }
  }

  async start(record: Omit<StoredRecord, 'format'>): Promise<JournalEntry> {
    const lastId = await readValue(this.connection, `select max(id) as id from ${JOURNAL}`)
    const id = Number(lastId ?? 0) + 1
    const texts = {
      title: record.plan.title,
      state: 'unfinished',
      record: JSON.stringify({ format: JOURNAL_FORMAT, ...record }),
      progress: JSON.stringify({ step: 0, fingerprints: {} } satisfies StoredProgress),
    }
    const startedAt = Date.now()
    await this.connection.execute(
      `insert into ${JOURNAL} (id, title, state, record, progress, started_at)
      values (${id}, ${Object.values(texts).map(this.syntax.literal).join(', ')}, ${startedAt})`,
    )
    await executeAll(this.connection, this.bulk?.setRecordAside(String(id)) ?? [])
    // A new run works from what was stored, just as a resumed one does.
    const row = {
      ...texts,
      id: String(id),
      started_at: String(startedAt),
      is_aside: this.bulk ? 'yes' : null,
    }
    return new JournalEntry(this, row)
  }

  async #read(rest: string): Promise<JournalEntry[]> {
    const source = this.bulk?.entries ?? JOURNAL
    if (!this.#exists) return []
    const rows = await readRows(this.connection, `select * from ${source} ${rest}`).catch((cause: Error) => {
      if (failureOf(cause) !== 'denied') throw cause
      throw refusal(
        `This role may not read keywright_changes, the list of past changes: ${cause.message}. Connect as the role that migrates, for instance with --url.`,
      )
    })
    return rows.map((row) => this.#withUnnotedCutOver(new JournalEntry(this, row)))
  }

  /** A run may have died between a cut-over that commits by itself and its note. */
  #withUnnotedCutOver(entry: JournalEntry): JournalEntry {
    const { plan, progress, state } = entry
    const name = plan.online?.cutOverMark
    if (state === 'unfinished' && name !== undefined && tableAt(this.#catalog, { name }))
      progress.step = Math.max(progress.step, plan.steps.findIndex(isCutOver) + 1)
    return entry
  }
}

/** One run of a change. `state` is as it was read, and `progress` moves on with the run. */
export class JournalEntry implements ActiveRun {
  readonly journal: Journal
  readonly id: number
  readonly state: RunState
  readonly record: StoredRecord
  readonly plan: StoredPlan
  readonly progress: StoredProgress
  readonly #row: TextRow
  /** Present while the record is aside. */
  #bulk: JournalBulk | undefined
  #countsAside: StoredProgress['baseline']

  constructor(journal: Journal, row: TextRow) {
    this.journal = journal
    this.id = Number(row.id)
    this.state = row.state as RunState
    this.record = readRecord(row.record as string, row.title as string)
    this.plan = this.record.plan
    this.progress = JSON.parse(row.progress as string)
    this.#row = row
    this.#bulk = row.is_aside ? journal.bulk : undefined
  }

  saving(changes: Partial<StoredProgress> = {}, endsAs?: RunState): string {
    const { literal } = this.journal.syntax
    const whole = { ...this.progress, ...changes }
    const isAside = whole.baseline !== undefined && whole.baseline === this.#countsAside
    const progress = literal(JSON.stringify(isAside ? { ...whole, baseline: ASIDE } : whole))
    const end = endsAs ? `, state = ${literal(endsAs)}, finished_at = ${Date.now()}` : ''
    return `update ${JOURNAL} set progress = ${progress}${end} where id = ${this.id}`
  }

  savingStep(): string {
    return this.saving(this.afterStep())
  }

  /** What changes in the progress once the current step is done. Its fingerprint and the cursor of its batches go. */
  afterStep(): Partial<StoredProgress> {
    const { step, online } = this.progress
    return { step: step + 1, fingerprints: {}, online: online && { backfill: online.backfill } }
  }

  /** Keeps the baseline out of the progress that each step saves, where the database asks for that. */
  async setCountsAside(): Promise<void> {
    const { baseline } = this.progress
    if (!this.#bulk || !baseline || baseline === this.#countsAside) return
    await executeAll(this.journal.connection, [this.saving(), ...this.#bulk.setCountsAside(String(this.id))])
    this.#countsAside = baseline
  }

  async end(state: 'done' | 'aborted'): Promise<void> {
    // Also where the record is not aside, as a run may have died half-way through either move.
    const putBack = this.journal.bulk?.putBack(String(this.id)) ?? []
    this.#bulk = undefined
    this.#countsAside = undefined
    await executeAll(this.journal.connection, putBack)
    await this.journal.connection.execute(this.saving({}, state))
  }

  status(): ChangeStatus {
    const { id, state, plan, progress } = this
    const { started_at: startedAt, finished_at: finishedAt } = this.#row
    return {
      id,
      title: plan.title,
      state,
      stepsDone: progress.step,
      steps: plan.steps.length,
      startedAt: new Date(Number(startedAt)),
      finishedAt: finishedAt ? new Date(Number(finishedAt)) : undefined,
      online: state === 'unfinished' ? onlineStatus(this) : undefined,
    }
  }
}
