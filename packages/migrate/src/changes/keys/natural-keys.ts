/**
 * `rekey --all` must not replace business data, such as a currency's code. A key counts as the table's own
 * number if something generates it, or if it is called an id and its values do not read as words.
 */

import type { Catalog } from '../../catalog/catalog.js'
import { sameTable, soleKeyColumn } from '../../catalog/lookup.js'
import type { Place, Table } from '../../catalog/model.js'
import { placeLabel, plainName } from '../../catalog/references.js'
import type { Syntax } from '../../catalog/syntax.js'
import { familyOf } from '../../catalog/types.js'
import { type MigrationConnection, readValue } from '../../connection.js'
import { refusal } from '../../refusal.js'
import type { Draft } from '../draft/draft.js'
import { declaredRole } from '../versions/version-trigger.js'
import { requiresKey } from './require-key.js'

const SAMPLE = 200

/** The keys that `--all` may replace. The plan says which it leaves, and is refused if that is all of them. */
export function withoutNaturalKeys(draft: Draft, keys: readonly Place[]): Place[] {
  const natural = keys.filter((key) => !isSurrogate(draft, key))
  if (natural.length > 0 && natural.length === keys.length) {
    throw refusal(
      `--all leaves natural keys alone, and finds no others: ${natural.map(placeLabel).join(', ')}. Name a table to re-key it.`,
    )
  }
  for (const key of natural) draft.notes.push(['skips-natural-key', placeLabel(key)])
  return keys.filter((key) => !natural.includes(key))
}

function isSurrogate(draft: Draft, key: Place): boolean {
  const { catalog, syntax } = draft
  const role = declaredRole(draft.declared, key.table, key.column.name)
  if (role === 'derived') return false
  if (role === 'unique' || role === 'counter' || isGenerated(key)) return true
  if (!isCalledId(key)) return false
  if (familyOf(key.column) !== 'text') return true
  if (catalog.keyedByWords?.some((table) => sameTable(table, key.table))) return false
  // The migration may run where the table has other rows.
  draft.up.guardData(
    `Checks that ${placeLabel(key)} is no natural key.`,
    `${placeLabel(key)} holds words, and looks like a natural key. Name the tables to re-key in place of --all.`,
    holdsWords(syntax, key),
  )
  return true
}

/** SQLite offers to number any `integer primary key`, so that alone shows nothing. */
function isGenerated({ table, column }: Place): boolean {
  const counts = column.generator !== undefined && column.generator.kind !== 'rowid'
  const calls = /\w\(/.test(column.default ?? '')
  return counts || calls || ['uuid', 'binary'].includes(familyOf(column)) || requiresKey(table, column.name)
}

/** As `id`, or `artist_id` in `artists`. The `tax_id` of a company is someone else's. */
function isCalledId({ table, column }: Place): boolean {
  const stem = /^(.*?)(?:uu|gu)?id$/su.exec(plainName(column.name))?.[1]
  // Without its `y`, a stem is part of its plural.
  return stem !== undefined && plainName(table.name).includes(stem.replace(/(?<=.)y$/, ''))
}

/** Finds a row if most of the first keys are words or addresses. Nearly every generated id has a digit. */
function holdsWords(syntax: Syntax, { table, column }: Place): string {
  const has = (character: string): string => `sampled like '%${character}%'`
  const isId = `(${[...'0123456789'].map(has).join(' or ')}) and not (${[...'@ '].map(has).join(' or ')})`
  const key = syntax.toText(syntax.quote(column.name), column)
  const sample = `select ${key} as sampled from ${syntax.table(table)} limit ${SAMPLE}`
  const counts = `select count(*) as total, count(case when ${isId} then 1 end) as ids from (${sample}) as first_keys`
  return `select total - ids as words from (${counts}) as counts where ids * 2 < total`
}

/** The catalog with what `withoutNaturalKeys` needs to know of the rows. It reads a bounded number from each table. */
export async function withKeyedByWords(connection: MigrationConnection, catalog: Catalog): Promise<Catalog> {
  const keyedByWords: Table[] = []
  for (const table of catalog.tables) {
    const column = soleKeyColumn(table)
    if (!column || table.schema !== undefined) continue
    const key = { table, column }
    if (familyOf(key.column) !== 'text' || isGenerated(key) || !isCalledId(key)) continue
    if ((await readValue(connection, holdsWords(catalog.syntax, key))) !== undefined) keyedByWords.push(table)
  }
  return { ...catalog, keyedByWords }
}
