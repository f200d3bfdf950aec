// Finds the columns that may hold a key although nothing declares them references. A column is suspected for its
// name, for its values, or because a trigger fills it from the key. What cannot be seen counts against it.
import { append } from '../../catalog/lists.js'
import type { Table } from '../../catalog/model.js'
import {
  type Candidate,
  candidatesOf,
  isDeclaredFor,
  isOwnKey,
  isPlausible,
  valuesCanTell,
} from './candidates.js'
import { type Evidence, EvidenceReader } from './evidence.js'
import { contentOf, isIntegerKey, isUuidShaped } from './holders.js'
import { NameReader } from './name-reader.js'
import { Sampler, type TryQuery } from './sampler.js'
import type { Search, SoughtKey } from './search.js'
import { type TriggerCopy, triggerCopies } from './trigger-copies.js'

type Ground =
  | { readonly kind: 'trigger'; readonly trigger: string }
  /** `--also` names it without a `where`, although it is one half of a polymorphic pair. */
  | { readonly kind: 'needs-where' }
  /** A `where` covers some of its rows, and others refer to a sought key too. */
  | { readonly kind: 'more-rows' }
  | { readonly kind: 'values' }
  /** Its name reads as a reference, and it has no values that could clear it. */
  | { readonly kind: 'name' }
  | { readonly kind: 'unreadable' }

export interface Suspicion extends Evidence {
  readonly ground: Ground
  /** The keys that it may hold. */
  readonly keys: readonly SoughtKey[]

  readonly names: NameReader
}

/** `reads` picks the columns whose values are worth a look although their names suggest no sought key. */
export async function findSuspicions(
  search: Search,
  tryQuery: TryQuery,
  reads: (candidate: Candidate) => boolean = valuesCanTell,
): Promise<Suspicion[]> {
  if (search.keys.length === 0) return []
  const names = new NameReader(search)
  const reader = new EvidenceReader(new Sampler(search.catalog, tryQuery), names)
  const copies = triggerCopies(search)
  const byTable = new Map<Table, Candidate[]>()
  for (const candidate of candidatesOf(search, names)) {
    const { table, column, named, declared, meaning, discriminator } = candidate
    const mayBePair = meaning.kind === 'elsewhere' && discriminator !== undefined
    if (named.length > 0 || declared.length > 0 || mayBePair || copies.has(column) || reads(candidate))
      append(byTable, table, candidate)
  }

  const suspicions: Suspicion[] = []
  for (const [table, candidates] of byTable) {
    for (const evidence of await reader.read(table, candidates)) {
      const verdict = judge(evidence, copies.get(evidence.candidate.column), names)
      if (verdict) suspicions.push({ ...evidence, names, ...verdict })
    }
  }
  return suspicions
}

type Verdict = Pick<Suspicion, 'ground' | 'keys'> | undefined

function judge(evidence: Evidence, copy: TriggerCopy | undefined, names: NameReader): Verdict {
  const { candidate } = evidence
  if (candidate.whole) return judgeWhole(evidence, names)
  if (candidate.declared.length > 0) return judgeRest(evidence, names)
  const copied = copy?.keys.filter((key) => candidate.keys.includes(key)) ?? []
  if (copy && copied.length > 0) return { ground: { kind: 'trigger', trigger: copy.trigger }, keys: copied }
  const held = [...new Set(evidence.rows.flatMap((row) => row.keys))]
  if (held.length > 0) return { ground: { kind: 'values' }, keys: held }
  const named = candidate.named.filter((key) => isPlausible(candidate, key))
  if (!evidence.isUnreadable)
    return named.length > 0 && evidence.rows.length === 0
      ? { ground: { kind: 'name' }, keys: named }
      : undefined
  const possible = named.length > 0 ? named : keysOnlyValuesShow(candidate)
  return possible.length > 0 ? { ground: { kind: 'unreadable' }, keys: possible } : undefined
}

function keysOnlyValuesShow({ table, column, meaning, keys }: Candidate): SoughtKey[] {
  const content = contentOf(column)
  const isOther = content === 'number' || (content === 'bytes' && !isUuidShaped(column))
  return meaning.kind === 'elsewhere' || isOwnKey({ table, column }) || isOther
    ? []
    : keys.filter((key) => !isIntegerKey(key.column))
}

/** `user_type` beside `user_id` may only say what sort of user it is. Its values tell. */
function judgeWhole({ candidate, rows, isUnreadable }: Evidence, names: NameReader): Verdict {
  const { meaning, declared, discriminator } = candidate
  const keys = candidate.keys.filter((key) => isDeclaredFor(candidate, key))

  const kinds = new Set(rows.map(({ row }) => (discriminator && row.get(discriminator)) ?? ''))
  const isPair =
    meaning.kind !== 'sought' ||
    isUnreadable ||
    [...kinds].some((kind) => names.namesOther(kind, keys)) ||
    declared.some(({ where }) => where)
  return isPair
    ? { ground: { kind: 'needs-where' }, keys: keys.length > 0 ? keys : candidate.keys }
    : undefined
}

/** The user has said which rows refer to a table, so a number in another row is no sign by itself. */
function judgeRest({ candidate, rows, isUnreadable }: Evidence, names: NameReader): Verdict {
  const { discriminator } = candidate
  const open = candidate.keys.filter((key) => !isDeclaredFor(candidate, key))
  if (isUnreadable && open.length > 0) return { ground: { kind: 'unreadable' }, keys: open }
  const keys = rows.flatMap(({ row, keys: held }) => {
    const named = names.keysNamedBy((discriminator && row.get(discriminator)) ?? '')
    return held.filter((key) => named?.includes(key) ?? (!isIntegerKey(key.column) || open.includes(key)))
  })
  return keys.length > 0 ? { ground: { kind: 'more-rows' }, keys: [...new Set(keys)] } : undefined
}
