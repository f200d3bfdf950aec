import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from './catalog.js'
import { label, sameTable } from './lookup.js'

/** The names of the materialized views that may go on holding values of these tables once those have changed. */
export function staleViews({ hiddenReaders = [] }: Catalog, tables: readonly TableName[]): string[] {
  const isChanged = (read: TableName): boolean => tables.some((table) => sameTable(table, read))
  return hiddenReaders.filter(({ reads }) => reads.some(isChanged)).map((view) => label(view))
}
