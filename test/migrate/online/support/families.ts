// The schema under load, and how each application addresses it. The benchmark uses it too.
// Each row repeats the tag of the row that it refers to, so that a link can be judged without any key.
import { tsid, uuidv7 } from 'keywright'
import type { Ledger } from './ledger.ts'
import type { Write } from './writes.ts'

/** The first parents are bosses, which nobody deletes. A boss has the tenant of those who report to it. */
export const BOSSES = 10

export type Row = Record<string, unknown>

export type Run = (sql: string, params?: unknown[]) => Promise<Row[]>

/** Tables whose rows the ledger only counts, for each parent. Every tenth parent starts with one row in each. */
export type CountedTable = 'items' | 'notes' | 'remarks'

/** What differs between the servers. */
export interface Flavour {
  /** Makes the tables and their rows. */
  script(parents: number, partitions?: number): string
  readonly countedTables: readonly CountedTable[]
  /** Whether a parent can refer to one of its children, which makes a cycle. */
  readonly hasFavourites: boolean
  /** Whether writers of different rows can deadlock by themselves. Then a write that locks a range runs alone. */
  readonly locksGaps: boolean
  readonly writes: readonly Write[]
  /** Runs a write, and gives the number of rows that it found. */
  changedRows(run: Run, sql: string, params: unknown[]): Promise<number>
  /** Runs an insert, and gives the value that the database made for a column. */
  generatedKey(run: Run, sql: string, params: unknown[], column: string): Promise<unknown>
  /** SQL for a parent's key that no row has had. `number` is of a seeded parent, and is given only once. */
  unusedKey(number: number): string
  /** Further queries for the audit, each with the count that it must give. */
  ownQuestions(ledger: Ledger): (readonly [sql: string, count: number])[]
}

/** One application's view of the keys. */
export interface AppShape {
  /** The parent's key, and the columns of the other tables that refer to it. The last is its own part. */
  readonly key: readonly string[]
  readonly reference: readonly string[]
  readonly boss: string
  /** The keys that the application makes for a new parent. */
  supplies(): Record<string, string | Buffer>
}

/** The columns by which a table refers to its parent. `remarks` has no constraint, and holds only the key's own part. */
export const referenceOf = (table: string, { reference }: AppShape): readonly string[] =>
  table === 'remarks' ? reference.slice(-1) : reference

export const OLD: AppShape = { key: ['id'], reference: ['parent_id'], boss: 'boss_id', supplies: () => ({}) }

const keyed = (next: () => unknown): AppShape => ({ ...OLD, supplies: () => ({ id: String(next()) }) })

const suffixed = (next: () => unknown): AppShape => ({
  key: ['id_new'],
  reference: ['parent_id_new'],
  boss: 'boss_id_new',
  supplies: () => ({ id_new: String(next()) }),
})

const [tsids, uuids] = [tsid({ node: 1 }), uuidv7()]

/**
 * Each change as the command line and as data, with the application that comes after it. Where that can
 * start only at the cut-over, `suffixed` is the one that runs beside the old one under `--suffix _new`.
 */
export const CHANGES = {
  widen: { args: 'widen parents', change: { kind: 'widen', tables: ['parents'] }, next: OLD },
  adopt: {
    args: 'adopt parents --to tsid',
    change: { kind: 'adopt', tables: ['parents'], to: tsid() },
    next: keyed(() => tsids.next()),
    suffixed: suffixed(() => tsids.next()),
  },
  rekey: {
    args: 'rekey parents --to uuidv7',
    change: { kind: 'rekey', tables: ['parents'], to: uuidv7() },
    next: keyed(() => uuids.next()),
    suffixed: suffixed(() => uuids.next()),
  },
  'add-key': {
    args: 'add-key parents --column uid --to tsid',
    change: { kind: 'add-key', table: 'parents', column: 'uid', to: tsid() },
    next: { ...OLD, supplies: () => ({ uid: String(tsids.next()) }) },
  },
  'composite-key': {
    args: 'composite-key parents --columns tenant,id',
    change: { kind: 'composite-key', table: 'parents', columns: ['tenant', 'id'] },
    next: { ...OLD, key: ['tenant', 'id'], reference: ['tenant', 'parent_id'] },
  },
} as const

let lastOwnKey = 1_000_000_000

/** Where MySQL and MariaDB differ. They have no common type for UUIDs, and count only the first column of a key up. */
export const MYSQL_CHANGES = {
  ...CHANGES,
  rekey: {
    args: `${CHANGES.rekey.args} --type binary(16)`,
    change: { ...CHANGES.rekey.change, type: 'binary(16)' },
    next: { ...OLD, supplies: () => ({ id: Buffer.from(uuids.next().replaceAll('-', ''), 'hex') }) },
  },
  'composite-key': {
    ...CHANGES['composite-key'],
    next: { ...CHANGES['composite-key'].next, supplies: () => ({ id: String(++lastOwnKey) }) },
  },
} as const

export type ChangeName = keyof typeof CHANGES
