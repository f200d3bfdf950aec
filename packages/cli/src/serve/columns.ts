import { definitionOf } from '@keywright/core/internal'
import { readStrategy } from '../changes/strategy.js'
import { usageError } from '../terminal/usage-error.js'
import type { ServedColumn } from './host.js'

/** Reads each `--key [schema.]table.column=strategy`. */
export function readColumns(texts: readonly string[]): ServedColumn[] {
  const columns = texts.map(readColumn)
  const names = columns.filter((column) => !isAppId(column)).map(({ table }) => table)
  const repeated = names.find((name, at) => names.indexOf(name) !== at)
  if (repeated === undefined) return columns
  throw usageError(
    `--key names "${repeated}" twice. Clients ask by the table's name, so give one column of each.`,
  )
}

export function isAppId({ strategy }: ServedColumn): boolean {
  return definitionOf(strategy).source.kind === 'app-id'
}

function readColumn(text: string): ServedColumn {
  const [, schema, table, column, spelled] =
    /^\s*(?:([^.=]+)\.)?([^.=]+)\.([^.=]+?)\s*=(.+)$/s.exec(text) ?? []
  if (table === undefined || column === undefined || spelled === undefined) {
    throw usageError("Write --key as table.column=strategy, such as 'contacts.id=pooled({ size: 500 })'.")
  }
  const { strategy } = readStrategy(spelled)
  if (!['pooled', 'hilo', 'partitioned', 'app-id'].includes(definitionOf(strategy).source.kind)) {
    throw usageError(
      `--key takes pooled, hilo, partitioned or appId. Keys of ${strategy.name}() are not issued.`,
    )
  }
  return { schema, table, column, strategy }
}
