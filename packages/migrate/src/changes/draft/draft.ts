import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { columnOf, label, matchColumn, nameOf } from '../../catalog/lookup.js'
import type { Column, Place, Reference, Table } from '../../catalog/model.js'
import { type Link, linksOf } from '../../catalog/references.js'
import type { Syntax } from '../../catalog/syntax.js'
import { refusal } from '../../refusal.js'
import type { Cascade, DeclaredColumn, Naming, PlanOptions } from '../request.js'
import { dataGuard, guard, type RowGuard, rowGuard } from './guards.js'
import type { Note } from './notes.js'
import { recordStep } from './own-tables.js'
import type { Lookup, Value } from './reshape.js'
import type { Step } from './step.js'

/** What one direction of a change does to rows. */
export class Direction {
  readonly guards: Step[] = []
  readonly lookups: Lookup[] = []
  readonly record: Step[] = []
  readonly closing: Step[] = []
  readonly #values = new Map<Table, Map<string, Value>>()
  readonly #syntax: Syntax

  constructor(syntax: Syntax) {
    this.#syntax = syntax
  }

  /** Stops the change if `query` finds a row. `expected` says what holds if it finds none. */
  guard(expected: string, problem: string, query: string): void {
    this.guards.push(guard(this.#syntax, expected, problem, query))
  }

  /** The same for a query that reads only what exists before the change, and so is tried while planning too. */
  guardData(expected: string, problem: string, query: string): void {
    this.guards.push(dataGuard(this.#syntax, expected, problem, query))
  }

  /** Stops the change at the rows of `table` that fail a check. Examples show their key and `columns`. */
  guardRows(table: Table, columns: readonly string[], check: RowGuard): void {
    this.guards.push(rowGuard(this.#syntax, table, columns, check))
  }

  /** Adds a step that changes rows of Keywright's own tables. */
  write(reason: string, sql: readonly string[]): void {
    this.record.push(recordStep(reason, sql))
  }

  /** Adds a statement that needs no words of its own to the step that `write` made last. */
  writeAlong(statement: string): void {
    const last = this.record.pop() as Step
    this.record.push({ ...last, sql: [...last.sql, statement] })
  }

  valuesOf(table: Table): Map<string, Value> {
    const values = this.#values.get(table) ?? new Map<string, Value>()
    this.#values.set(table, values)
    return values
  }

  addLookup(lookup: Omit<Lookup, 'name'>): Lookup {
    const named = { ...lookup, name: `keywright_work_${this.lookups.length + 1}` }
    this.lookups.push(named)
    return named
  }
}

/** A plan while a change is being worked out. Its methods take the catalog's own tables. */
export class Draft {
  readonly catalog: Catalog
  readonly syntax: Syntax
  readonly naming: Naming
  readonly migrator: PlanOptions['migrator']
  readonly declared: readonly DeclaredColumn[]
  readonly cascades: readonly Cascade[]
  readonly links: Link[]
  /** The links whose columns change. */
  readonly relinked: Map<Link, Reference> = new Map()
  /** By counter: the lookups that have drawn keys from it, as tables may share one. */
  readonly counted: Map<string, string[]> = new Map()
  readonly up: Direction
  readonly down: Direction
  readonly tree: TreeNode[] = []
  readonly warnings: Note[] = []
  readonly notes: Note[] = []
  /** Whether Keywright's own tables must exist although no step writes to them. */
  needsSetup = false
  /** Why there is no way back. */
  irreversible: string | undefined
  merges: string | undefined
  readonly #changes = new Map<Table, TableChange>()

  constructor(catalog: Catalog, options: PlanOptions) {
    this.catalog = catalog
    this.syntax = catalog.syntax
    this.naming = options.naming ?? {}
    this.migrator = options.migrator
    this.declared = options.declared ?? []
    this.cascades = options.cascades ?? []
    this.links = linksOf(catalog, options.references)
    this.up = new Direction(catalog.syntax)
    this.down = new Direction(catalog.syntax)
  }

  get changes(): TableChange[] {
    return [...this.#changes.values()].filter(({ before, after }) => before !== after)
  }

  /** The tables that stay as they are, although a column gets a role. */
  get redeclared(): TableChange[] {
    return [...this.#changes.values()].filter(({ before, after }) => before === after)
  }

  /** The table as the change leaves it, so far. */
  current(table: Table): Table {
    return this.#changes.get(table)?.after ?? table
  }

  /** Whether the change edits a table, or gives one of its columns a role. */
  concerns(table: Table): boolean {
    return this.#changes.has(table)
  }

  rolesOf(table: Table): TableChange['roles'] {
    return this.#changes.get(table)?.roles ?? {}
  }

  /** A column as the change leaves it, so far. */
  currentColumn({ table, column }: Place): Column {
    return columnOf(this.current(table), column.name) as Column
  }

  /** A column and its table as one direction finds them. The way back starts from what the change leaves. */
  atStart(direction: 'up' | 'down', { table, column }: Place): Place {
    if (direction === 'up') return { table, column }
    return { table: this.current(table), column: this.currentColumn({ table, column }) }
  }

  update(table: Table, parts: Partial<Table>): void {
    if (table.name.startsWith('keywright_'))
      throw refusal(
        `${label(table)} is one of Keywright's own tables, which no change may alter. Leave it out.`,
      )
    const roles = this.#changes.get(table)?.roles ?? {}
    this.#changes.set(table, { before: table, after: { ...this.current(table), ...parts }, roles })
  }

  setRole(table: Table, column: string, role: TableChange['roles'][string]): void {
    const change = this.#changes.get(table) ?? { before: table, after: table, roles: {} }
    this.#changes.set(table, { ...change, roles: { ...change.roles, [column]: role } })
  }

  /** Changes a column where `parts` differ from it, and returns it as it then is. */
  setColumn({ table, column }: Place, parts: Partial<Column>): Column {
    const { columns } = this.current(table)
    const old = this.currentColumn({ table, column })
    if (Object.entries(parts).every(([part, value]) => old[part as keyof Column] === value)) return old
    const changed = { ...old, ...parts }
    this.update(table, { columns: columns.map((each) => (each === old ? changed : each)) })
    return changed
  }

  addColumn(table: Table, column: Column): Column {
    const { name } = column
    if (name === '' || Buffer.byteLength(name) > 63)
      throw refusal(`A column's name takes 1 to 63 bytes, and "${name}" does not. Choose another.`)
    if (matchColumn(this.current(table), name))
      throw refusal(`${label(table)} already has a column "${name}". Choose another name.`)
    this.update(table, { columns: [...this.current(table).columns, column] })
    return column
  }

  /** `type` as the ORM spells it for this column. */
  spell(type: string, table: Table, column: string): string {
    return this.naming.columnType?.(type, nameOf(table), column) ?? type
  }

  /** The type of 32-bit integers, as the ORM spells it for this column. */
  spellInteger(table: Table, column: string): string {
    return this.spell(this.syntax.int32Type, table, column)
  }

  /** Starts a tree of its own for a table that has no followers. */
  addLeaf(table: Table, columns: readonly string[]): void {
    this.tree.push({ table: nameOf(table), columns, declared: false, children: [] })
  }
}

/** One table before and after. What the plan leaves alone is equal in both. */
export interface TableChange {
  readonly before: Table
  readonly after: Table
  /** The columns that take their keys from the change's strategy (`key`), refer to those, or hold a version. */
  readonly roles: Readonly<Record<string, 'key' | 'reference' | 'version'>>
}

/** A table, under the one whose key it follows. */
export interface TreeNode {
  readonly table: TableName
  readonly columns: readonly string[]
  /** Whether no constraint backs the reference. */
  readonly declared: boolean
  /** As in `where owner_type=User`, if only some rows refer to the key. */
  readonly where?: string | undefined
  readonly children: readonly TreeNode[]
}
