/**
 * Each of Drizzle's dialects is some sixty files, and an application loads only its own. So only a dialect's entry
 * point imports it, and hands the rest of this package a kit of what it needs from there.
 */
import { processWide } from '@keywright/core/internal'
import type { DialectName } from '@keywright/sql/internal'
import type { Column, Table } from 'drizzle-orm'
import type { BuiltColumn } from '../hooks/build.js'

/** The part of Drizzle's column builders that our helpers use. */
export interface Builder {
  notNull(): Builder
  default(value: never): Builder
  $defaultFn(make: () => never): Builder
  $onUpdateFn(make: () => never): Builder
}

/** The prototypes of the builders that run inserts and updates. */
export interface WriteBuilders {
  readonly insert: object
  readonly update: object
}

interface OnColumns {
  on(column: Column): object
}

/** A dialect's functions for declaring a table. */
export interface TableHelpers {
  table(name: string, columns: object, constraints: (columns: Record<string, Column>) => object[]): Table
  primaryKey(key: { columns: Column[] }): object
  foreignKey(key: { columns: Column[]; foreignColumns: Column[] }): object
  unique(): OnColumns
  uniqueIndex(name: string): OnColumns
}

/** What each dialect's entry gives the shared helpers. */
export interface ColumnKit {
  readonly dialect: DialectName
  readonly builders: WriteBuilders
  readonly tables: TableHelpers
  column(name: string, sqlType: string): Builder
  integer(name: string): Builder
  /** Has the database fill in the column. */
  generate(column: BuiltColumn, sqlType: string): void
}

interface Kits {
  readonly used: Map<DialectName, ColumnKit>
  readonly waiting: Map<DialectName, (kit: ColumnKit) => void>
}

function kits(): Kits {
  return processWide<Kits>('drizzle.kits.1', { used: new Map(), waiting: new Map() })
}

/** Notes that one of Keywright's columns is declared with this kit. */
export function noteUse(kit: ColumnKit): void {
  const { used, waiting } = kits()
  const work = waiting.get(kit.dialect)
  used.set(kit.dialect, kit)
  if (!work) return
  // Taken out first, as it may declare columns itself. If it fails, so does each later declaration.
  waiting.delete(kit.dialect)
  try {
    work(kit)
  } catch (error) {
    waiting.set(kit.dialect, work)
    throw error
  }
}

/** Runs `work` now, or else when the dialect's first column is declared. Only the latest such work waits. */
export function withKit(dialect: DialectName, work: (kit: ColumnKit) => void): void {
  const { used, waiting } = kits()
  const kit = used.get(dialect)
  if (kit) work(kit)
  else waiting.set(dialect, work)
}
