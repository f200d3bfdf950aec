import { isReserved } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { findTable, label } from '../../catalog/lookup.js'
import type { Table } from '../../catalog/model.js'
import { refusal } from '../../refusal.js'
import type { AnyRequest } from '../request.js'

/** Starts the name of a key map in `--also` and `--leave`. */
export const MAP_ENTRY = 'map:'

/** What the command says of key maps. A map need not exist: a migration may run where it does. */
export interface MapChoices {
  /** By map: the table whose keys it holds. */
  readonly declared: ReadonlyMap<string, Table>
  readonly left: readonly string[]
}

/** `tables` are those whose keys change. With several, `--also` says which: `map:crm=customers`. Throws `MIGRATION_REFUSED`. */
export function readMapChoices(catalog: Catalog, request: AnyRequest, tables: readonly Table[]): MapChoices {
  const left = mapsIn('--leave', request.leave)
  const declared = new Map<string, Table>()
  for (const typed of mapsIn('--also', request.also)) {
    const [name, table] = declarationOf(catalog, typed, tables)
    if (left.includes(name))
      throw refusal(`The key map ${name} is named by both --also and --leave. Choose one.`)
    if ((declared.get(name) ?? table) !== table)
      throw refusal(`The key map ${name} holds the keys of several tables. Change those one at a time.`)
    declared.set(name, table)
  }
  return { declared, left }
}

function mapsIn(option: string, entries: readonly string[] = []): string[] {
  const names = entries.flatMap((entry) => (entry.startsWith(MAP_ENTRY) ? entry.slice(MAP_ENTRY.length) : []))
  const wrong = names.find((name) => name === '' || isReserved(name))
  if (wrong === undefined) return names
  throw refusal(
    `${option} ${MAP_ENTRY}${wrong} names no key map of yours. Give the name that you pass to kw.keyMap().`,
  )
}

function declarationOf(catalog: Catalog, typed: string, tables: readonly Table[]): [string, Table] {
  const [only, ...others] = tables
  const at = typed.lastIndexOf('=')
  const [name, parent] = [typed.slice(0, at), typed.slice(at + 1)]
  // A map's name may itself hold "=".
  if (only && others.length === 0) return [at > 0 && parent === label(only) ? name : typed, only]
  const table = at > 0 ? findTable(catalog, parent) : undefined
  if (table && tables.includes(table)) return [name, table]
  throw refusal(
    `--also ${MAP_ENTRY}${typed} does not say whose keys the map holds. Write ${MAP_ENTRY}<name>=<table>, with one of the tables that change.`,
  )
}
