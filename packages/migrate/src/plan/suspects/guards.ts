// A column's values clear it only on the database where they were read, and only a sample of them was. So a
// migration repeats the test where it runs, on every row, before it changes anything.

import { chunksOf } from '../../catalog/lists.js'
import { labels, soleKeyColumn } from '../../catalog/lookup.js'
import type { Place } from '../../catalog/model.js'
import { placeLabel } from '../../catalog/references.js'
import type { Syntax } from '../../catalog/syntax.js'
import { isArray } from '../../catalog/types.js'
import { guard } from '../../changes/draft/guards.js'
import type { Step } from '../../changes/draft/step.js'
import { databases } from '../../databases/index.js'
import type { Sampling } from '../../databases/sampling.js'
import { type Candidate, candidatesOf, isDeclaredFor, isPlausible } from './candidates.js'
import { readColumnName } from './column-names.js'
import { contentOf, isIntegerKey, isUuidShaped } from './holders.js'
import { NameReader } from './name-reader.js'
import type { Search, SoughtKey } from './search.js'
import { formsOf, wordsOf } from './words.js'

const LIST_SEPARATORS = [...'[]{}":;| ']
/** D1 unites no more selects at once. */
const UNITED = 5

interface Test {
  readonly keys: readonly SoughtKey[]
  readonly columns: Candidate[]
}

/** Stops the change at an old key in any column that was neither declared nor left, and might have held one. */
export function suspectGuards(search: Search): Step[] {
  if (search.keys.length === 0) return []
  const { catalog } = search
  const { syntax } = catalog
  const sampling = databases[catalog.dialect].sampling(catalog)
  const candidates = candidatesOf(search, new NameReader(search)).filter(({ whole }) => !whole)
  // The columns that could hold the keys of several tables share one test, which keeps the SQL short.
  const tests = new Map<string, Test>()
  for (const candidate of candidates.filter(({ declared }) => declared.length === 0)) {
    const all = keysToTest(candidate)
    for (const ofIntegers of [true, false]) {
      const keys = all.filter(({ column }) => isIntegerKey(column) === ofIntegers)
      const id = JSON.stringify((keys.length > 1 ? keys : [...keys, candidate]).map(placeLabel))
      if (keys.length > 0) tests.set(id, { keys, columns: [...(tests.get(id)?.columns ?? []), candidate] })
    }
  }
  return [
    ...[...tests.values()].map((test) => noKeys(syntax, sampling, test)),
    ...candidates.flatMap((candidate) => noOtherKinds(syntax, sampling, candidate)),
  ]
}

/** A column of UUIDs may be empty here and hold the keys elsewhere, whatever its name. */
function keysToTest(candidate: Candidate): SoughtKey[] {
  const { table, column, meaning, named, keys } = candidate
  if (named.length > 0) return named.filter((key) => isPlausible(candidate, key))
  if (!isUuidShaped(column) || meaning.kind === 'elsewhere' || soleKeyColumn(table) === column) return []
  return keys.filter((key) => !isIntegerKey(key.column) && key.table.schema === table.schema)
}

function noKeys(syntax: Syntax, sampling: Sampling, { keys, columns }: Test): Step {
  const ofIntegers = keys.every(({ column }) => isIntegerKey(column))
  const select = (place: Place, isList: boolean): string => {
    const text = sampling.asText(`t.${syntax.quote(place.column.name)}`, place.column)
    const list = LIST_SEPARATORS.reduce((sql, separator) => `replace(${sql}, '${separator}', ',')`, text)
    const { join, item } = isList ? sampling.split(list) : { join: '', item: text }
    const held = sampling.comparable(ofIntegers ? item : `replace(${item}, '-', '')`)
    return `select ${held} as held from ${syntax.table(place.table)} as t ${join}`.trimEnd()
  }
  const values = unionOf(columns.map((place) => select(place, holdsLists(place))))
  const stored = unionOf(keys.map((key) => select(key, false)))
  const what = columns.map(placeLabel).join(' or ')
  const owners = keys.length > 1 ? 'the changing tables' : labels(keys.map(({ table }) => table))
  return guard(
    syntax,
    `Checks that no key of ${owners} is in ${what}.`,
    `${what} holds keys of ${owners} on this database. Plan the change again with --also or --leave for it.`,
    `select 1 from (${values}) as v where v.held <> '' and v.held in (select held from (${stored}) as k)`,
  )
}

/** Of a polymorphic pair with a `where` for some tables: no row may name another table that changes. */
function noOtherKinds(syntax: Syntax, sampling: Sampling, candidate: Candidate): Step[] {
  const { table, column, declared, discriminator } = candidate
  const open = candidate.keys.filter((key) => !isDeclaredFor(candidate, key))
  if (declared.length === 0 || !discriminator || open.length === 0) return []
  const names = open.flatMap((key) => formsOf(wordsOf(key.table.name).join('')))
  const text = sampling.asText(`t.${syntax.quote(discriminator.name)}`, discriminator)
  const kind = sampling.comparable(`replace(${text}, '_', '')`)
  const what = placeLabel(candidate)
  return [
    guard(
      syntax,
      `Checks that no other rows of ${what} refer to a changing table.`,
      `${what} refers to more of the changing tables on this database. Plan the change again with another --also for it.`,
      `select 1 from ${syntax.table(table)} as t where t.${syntax.quote(column.name)} is not null and ${kind} in (${names.map(syntax.literal).join(', ')})`,
    ),
  ]
}

function holdsLists({ column }: Place): boolean {
  const content = contentOf(column)
  const isListInText = (content === 'text' || content === 'unknown') && readColumnName(column.name).isPlural
  return isArray(column) || content === 'json' || isListInText
}

function unionOf(selects: readonly string[]): string {
  if (selects.length <= UNITED) return selects.join('\nunion all ')
  return unionOf(chunksOf(selects, UNITED).map((chunk) => `select held from (${unionOf(chunk)}) as part`))
}
