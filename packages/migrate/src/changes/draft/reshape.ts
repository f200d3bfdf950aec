import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { columnOf, nameOf, sameList, sameSet, sameTable } from '../../catalog/lookup.js'
import type { Column, ForeignKey, Table, Trigger } from '../../catalog/model.js'
import type { Rewrite } from '../references/held-keys.js'
import type { Step } from './step.js'

/** One direction of a change, in terms that no database has a say in. Engines put it into steps. */
export interface Reshape {
  readonly edits: readonly Edit[]
  /** They read the tables as they were, before anything changes. */
  readonly guards: readonly Step[]
  readonly lookups: readonly Lookup[]
  /** They run while the lookups and the old columns exist. */
  readonly record: readonly Step[]
  /** They run on the tables as they have become. */
  readonly closing: readonly Step[]
  /**
   * Whether a person reads the SQL and runs it at once, as a fix of doctor's. It then leaves out what only a stored
   * migration or a resumable run needs. Such a reshape keeps every value, and has no lookups.
   */
  readonly byHand?: boolean
  readonly migrator?: MigratorLimits | undefined
}

/** What the service that will run a migration refuses, although the database that it is planned on allows it. */
export interface MigratorLimits {
  /** It runs each migration in a transaction of its own, and lets SQL neither begin one nor set a savepoint. */
  readonly forbidsSavepoints?: boolean
  /** It lets SQL change no setting of the connection but those on foreign keys. */
  readonly forbidsSettings?: boolean
}

/** A column, key, index or trigger that does not change is the same object on both sides. */
export interface Edit {
  readonly before: Table
  readonly after: Table
  /** By column. A column without one keeps its values, or takes its default if it is new. */
  readonly values: ReadonlyMap<string, Value>
}

export type Value =
  /** SQL over the row's old columns, which `column` spells. */
  | { readonly kind: 'expression'; sql(column: (name: string) => string): string }
  /** The column's own value with its keys replaced, where it holds them as text, in an array or in some rows. */
  | ({ readonly kind: 'keys' } & Rewrite)
  /** A field of the first lookup row that the row's old columns find; null if there is none. */
  | {
      readonly kind: 'lookup'
      readonly lookup: Lookup
      readonly field: string
      readonly by: readonly (readonly string[])[]
    }

/** A work table from old values to new ones. It makes references independent of the order of rows and tables. */
export interface Lookup {
  readonly name: string
  readonly keys: readonly Column[]
  readonly fields: readonly Column[]
  /** Selects the keys, then the fields. */
  readonly select: string
  readonly source: TableName
  readonly reason: string
}

/** The columns, as they were, that are dropped or get another type or other values. */
export function disturbed({ before, after, values }: Edit): Column[] {
  return before.columns.filter(({ name, type }) => values.has(name) || columnOf(after, name)?.type !== type)
}

export function keyChanges({ before, after }: Edit): boolean {
  return !sameList(before.primaryKey?.columns ?? [], after.primaryKey?.columns ?? [])
}

/** By name, as a plan that was read from the journal shares no objects between its sides. */
export function droppedTriggers({ before, after }: Pick<Edit, 'before' | 'after'>): Trigger[] {
  return before.triggers.filter(({ name }) => !after.triggers.some((kept) => kept.name === name))
}

export function missingFrom<T>(list: readonly T[], other: readonly T[]): T[] {
  return list.filter((item) => !other.includes(item))
}

/** Whether the edit only adds or drops plain columns and triggers, so that no row needs to be looked at. */
export function isLight(edit: Edit): boolean {
  const { before, after } = edit
  const kept = before.columns.every((column) => (columnOf(after, column.name) ?? column) === column)
  const parts = ['primaryKey', 'indexes', 'foreignKeys'] as const
  return kept && edit.values.size === 0 && parts.every((part) => before[part] === after[part])
}

/** The edits, and one that changes nothing for each other table. */
export function allEdits(catalog: Catalog, edits: readonly Edit[]): Edit[] {
  const editsByName = new Map<string, Edit[]>()
  for (const edit of edits)
    editsByName.set(edit.before.name, [...(editsByName.get(edit.before.name) ?? []), edit])
  const untouched = catalog.tables.filter(
    (table) => !editsByName.get(table.name)?.some(({ before }) => sameTable(before, table)),
  )
  return [...edits, ...untouched.map((table) => ({ before: table, after: table, values: new Map() }))]
}

interface ForeignKeyWork {
  readonly table: TableName
  /** The table as it will be. */
  readonly after: Table
  readonly drop: readonly ForeignKey[]
  readonly add: readonly ForeignKey[]
}

/** The foreign keys that change, or that stand in the way and must be put back afterwards. */
export function foreignKeyWork(catalog: Catalog, edits: readonly Edit[]): ForeignKeyWork[] {
  const changing = (edit: Edit): Column[] =>
    catalog.capabilities.foreignKeysFreezeColumns
      ? [...disturbed(edit), ...missingFrom(edit.before.columns, edit.after.columns)]
      : disturbed(edit)
  const touches = (edit: Edit, columns: readonly string[]): boolean =>
    changing(edit).some(({ name }) => columns.includes(name))
  const losesKey = (edit: Edit, columns: readonly string[]): boolean =>
    [
      ...(keyChanges(edit) ? [edit.before.primaryKey] : []),
      ...missingFrom(edit.before.indexes, edit.after.indexes),
    ].some((key) => sameSet(key?.columns ?? [], columns))
  return allEdits(catalog, edits).flatMap((edit) => {
    const { before, after } = edit
    const inTheWay = (key: ForeignKey): boolean => {
      const target = edits.find((other) => sameTable(other.before, key.target))
      if (touches(edit, key.columns)) return true
      return (
        target !== undefined && (touches(target, key.targetColumns) || losesKey(target, key.targetColumns))
      )
    }
    const drop = before.foreignKeys.filter((key) => !after.foreignKeys.includes(key) || inTheWay(key))
    const add = after.foreignKeys.filter((key) => !before.foreignKeys.includes(key) || inTheWay(key))
    return drop.length + add.length > 0 ? { table: nameOf(before), after, drop, add } : []
  })
}

/** Those of Keywright's own tables that nobody else may write during the change. An import locks them first, so they go first. */
export function recordedTables({ record }: Reshape): TableName[] {
  return record.flatMap(({ table }) => table ?? [])
}

/** A column of a work table, of the same type as `like`. */
export function workColumn(name: string, like: Column): Column {
  return { name, type: like.type, collation: like.collation, nullable: false }
}

export function keyColumns(like: readonly Column[]): Column[] {
  return like.map((column, index) => workColumn(`key_${index + 1}`, column))
}

export function lookupValue(lookup: Lookup, field: string, ...by: readonly (readonly string[])[]): Value {
  return { kind: 'lookup', lookup, field, by }
}
