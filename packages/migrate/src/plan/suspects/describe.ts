// Puts a suspicion into words, and works out the entries of `--also` that could settle it.

import { typedValue } from '../../catalog/declared.js'
import { append } from '../../catalog/lists.js'
import { label, labels, typedName, typedTable } from '../../catalog/lookup.js'
import type { Column } from '../../catalog/model.js'
import { readColumnName, suits } from './column-names.js'
import { kindColumnsOf } from './discriminators.js'
import type { EvidenceRow } from './evidence.js'
import type { Suspicion } from './find-suspects.js'
import { contentOf, isIntegerKey } from './holders.js'
import { ANY_VALUE, type Suspect } from './model.js'
import type { Search, SoughtKey } from './search.js'

type Choices = Pick<Suspect, 'choices' | 'suggested' | 'isUndecided'>

/** The entry of `--also` that makes the suspect follow one key. */
type EntryFor = (key: SoughtKey) => string

const TABLES_NAMED = 4
/** A column with more different values than this is no discriminator. */
const MOST_KINDS = 50

export function describe(suspicion: Suspicion, search: Search): Suspect {
  const { candidate, rows } = suspicion
  const { table, column } = candidate
  const name = `${typedTable(table)}.${typedName(column.name)}`
  const distinct = (some: readonly EvidenceRow[]): number => new Set(some.map(({ value }) => value)).size
  const sample = { values: distinct(rows), matches: distinct(rows.filter(({ keys }) => keys.length > 0)) }
  const isEmbedded = contentOf(column) === 'json' || rows.some((row) => row.isEmbedded)
  const discriminator = discriminatorIn(suspicion)
  const entryFor = (key: SoughtKey): string =>
    search.keys.length > 1 ? `${name}=${typedTable(key.table)}` : name
  const remarks = [
    isEmbedded && 'Keys inside JSON or longer text cannot be rewritten, so it can only be left.',
    !isEmbedded &&
      search.canFollow &&
      discriminator &&
      `${discriminator.name} may say which table each row refers to, so --also needs a "where".`,
  ]
  let settled: Choices = { choices: [], suggested: [] }
  if (search.canFollow && !isEmbedded)
    settled = discriminator
      ? choicesByKind(suspicion, discriminator, entryFor)
      : wholeChoices(suspicion, name, entryFor)
  return {
    table: label(table),
    column: column.name,
    reason: [reasonOf(suspicion, sample), ...remarks].filter(Boolean).join(' '),
    name,
    sample,
    ...settled,
    replaces: candidate.whole,
  }
}

function reasonOf(
  { candidate, ground, keys }: Suspicion,
  { values, matches }: NonNullable<Suspect['sample']>,
): string {
  const tables = [...new Set(keys.map(({ table }) => table))]
  const more = tables.length > TABLES_NAMED ? ` and ${tables.length - TABLES_NAMED} more tables` : ''
  const owners = labels(tables.slice(0, TABLES_NAMED)) + more
  const share = `${matches} of ${values} sampled ${values === 1 ? 'value holds' : 'values hold'} keys of ${owners}`
  const isNamed = candidate.named.length > 0
  const named = `Its name looks like a reference${candidate.meaning.kind === 'sought' ? ` to ${owners}` : ''}`
  switch (ground.kind) {
    case 'trigger':
      return `The trigger ${ground.trigger} fills it from the key of ${owners}, or compares it with that.`
    case 'needs-where':
      return `--also would take all its rows for references to ${owners}.`
    case 'more-rows':
      return `In the rows that no "where" covers, ${share}.`
    case 'values':
      return isNamed ? `${named}, and ${share}.` : `${share}.`
    case 'name':
      return `${named}, and none of its values speaks against that.`
    case 'unreadable':
      return `${isNamed ? named : `It could hold keys of ${owners}`}, and the rows that would tell cannot all be read.`
  }
}

/** One that the names show, or else a column whose values part the rows that hold keys from the others. */
function discriminatorIn({ candidate, ground, rows, names, keys }: Suspicion): Column | undefined {
  const { discriminator, meaning } = candidate
  if (discriminator && (meaning.kind !== 'sought' || candidate.declared.length > 0)) return discriminator
  const namesOther = (kind: string): boolean => names.namesOther(kind, keys)
  if (discriminator && [...byKind(rows, discriminator).keys()].some(namesOther)) return discriminator
  if (ground.kind !== 'values' || rows.every((row) => row.keys.length > 0)) return undefined
  return kindColumnsOf(candidate).find((column) => {
    const kinds = [...byKind(rows, column).values()]
    const isUniform = (some: readonly EvidenceRow[]): boolean =>
      new Set(some.map((row) => row.keys.length > 0)).size === 1
    return kinds.length > 1 && kinds.length <= MOST_KINDS && kinds.every(isUniform)
  })
}

function byKind(rows: readonly EvidenceRow[], discriminator: Column): Map<string, EvidenceRow[]> {
  const kinds = new Map<string, EvidenceRow[]>()
  for (const each of rows) {
    const kind = each.row.get(discriminator)
    if (typeof kind === 'string') append(kinds, kind, each)
  }
  return kinds
}

/**
 * Following a column that is no reference overwrites its values, and small numbers equal keys by chance. So
 * `--also` is suggested only for a key that the name, a trigger or values other than integers point to.
 */
function wholeChoices(suspicion: Suspicion, name: string, entryFor: EntryFor): Choices {
  const { candidate, ground, keys, rows } = suspicion
  const choices = keys.map(entryFor)
  const fillsAll = (key: SoughtKey): boolean => rows.every((row) => row.keys.includes(key))
  const namesTable =
    candidate.meaning.kind === 'sought' && readColumnName(candidate.column.name).stem.length > 0
  const supported = keys.filter(
    (key) =>
      namesTable ||
      suits(candidate, key.table) ||
      ground.kind === 'trigger' ||
      (ground.kind === 'values' && !isIntegerKey(key.column)),
  )
  if (supported.length === 0) {
    // With most values no key, it is hardly a reference. Some may be none, as those of deleted rows.
    const matches = rows.filter((row) => row.keys.length > 0)
    const mayRefer = candidate.named.length > 0 && (rows.length === 0 || matches.length > rows.length / 2)
    const isUndecided = mayRefer || candidate.meaning.kind === 'sought'
    return { choices, suggested: [], isUndecided }
  }
  const likely = supported.some(fillsAll) ? supported.filter(fillsAll) : supported
  return { choices, suggested: likely.length === 1 ? likely.map(entryFor) : [`${name}=<table>`] }
}

/** A value that names a table is believed. Otherwise the keys in its rows tell, where those leave no doubt. */
function choicesByKind(suspicion: Suspicion, discriminator: Column, entryFor: EntryFor): Choices {
  const { keys, rows, names } = suspicion
  const entry = (key: SoughtKey, value: string): string =>
    `${entryFor(key)} where ${typedName(discriminator.name)}=${typedValue(value)}`
  const choices: string[] = []
  const suggested: string[] = []
  let isOpen = rows.length === 0
  for (const [kind, ofKind] of [...byKind(rows, discriminator)].slice(0, MOST_KINDS)) {
    const named = names.keysNamedBy(kind)?.filter((key) => keys.includes(key))
    const held = keys.filter((key) => ofKind.some((row) => row.keys.includes(key)))
    const certain = named ?? held.filter((key) => !isIntegerKey(key.column))
    choices.push(...[...new Set([...certain, ...held])].map((key) => entry(key, kind)))
    suggested.push(...certain.slice(0, 1).map((key) => entry(key, kind)))
    isOpen ||= named === undefined && held.length > 0
  }
  const unknown = keys.map((key) => entry(key, ANY_VALUE))
  return {
    choices: choices.length > 0 ? choices : unknown,
    suggested: suggested.length === 0 && isOpen ? unknown.slice(0, 1) : suggested,
  }
}
