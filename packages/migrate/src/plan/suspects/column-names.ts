// Takes a column's name apart, without knowing any table. `lastAuthorIds` has the stem "last author" and says
// by itself that it is a reference. `customer` or `order_no` is one only if its stem is the name of a table.
import type { Place, Table } from '../../catalog/model.js'
import { formsOf, wordsOf } from './words.js'

export interface NameParts {
  /** The words that say what it refers to. */
  readonly stem: readonly string[]
  /** Whether it reads as a reference whatever the stem is. */
  readonly isReference: boolean
  /** Whether it has a word such as `id` or `no` beside the stem. */
  readonly isMarked: boolean
  readonly isPlural: boolean
}

const KEY_WORD = /^(id|uuid|guid|uid|ulid|cuid|fk|pk|fkey|ref)s?$/
const NUMBER_WORD = /^(key|no|nr|num|number|code|reference)s?$/
const JOINED_KEY_WORD = /^(.+?)(uuid|guid|id|fk)(s?)$/
/** Ordinary words, and WebAuthn's `aaguid`, which names the make of a passkey. */
const ENDS_IN_ID =
  /^(.*(paid|valid|void|grid|fluid|liquid|solid|hybrid|rapid|acid|android|vivid|humid|lipid|pyramid|covid|aaguid)|[abdhklr]id|[lmrs]aid)s?$/
const ROLE =
  /^(owner|author|creator|updater|modifier|editor|deleter|uploader|assignee|assigner|reporter|reviewer|approver|requester|sender|recipient|receiver|manager|supervisor|boss|parent|ancestor|child|actor|user|member|admin|moderator|buyer|seller|follower|followee|following|friend|inviter|invitee|referrer|watcher|participant|subscriber)$/
/** `created_by`, `assigned_to` and `duplicate_of`, also without the separator. */
const RELATION =
  /^(.+ by|.+(ed|en)by|(.+ed|reports|belongs|reply|refers|sent|sold|bill|ship) ?(to|from|for)|.+ of)$/
/** The roles and relations that lead to another row of the same table. */
const SAME_TABLE = /(parent|ancestor|child|children|reply ?to| of)s?$/
const PEOPLE = /^(user|account|person|member|employee|staff|customer|profile|admin)$/
/** Flags, amounts and settings, such as `is_owner`, `max_users` and `sort_order`. */
const NO_REFERENCE = /^((is|has|can|max|min|total|count|sort|display) .+|(order|group) by|as of|.+ as of)$/

export function readColumnName(name: string): NameParts {
  const words = wordsOf(name).flatMap(splitKeyWord)
  const last = words.at(-1) ?? ''
  const keyAt = words.findLastIndex((word) => KEY_WORD.test(word))
  if (keyAt >= 0) {
    const before = words.slice(0, keyAt).filter((word) => !KEY_WORD.test(word))
    const stem = before.length > 0 ? before : words.slice(keyAt + 1)
    const isOwnKey = /^(id|uuid|guid|ulid|cuid|pk)( new| old)?$/.test(words.join(' '))
    const isPlural = words[keyAt]?.endsWith('s') === true || last === 'list'
    return { stem, isReference: !isOwnKey && !isAboutKeys(words, keyAt), isMarked: true, isPlural }
  }
  const phrase = words.join(' ')
  if (NO_REFERENCE.test(phrase)) return { stem: [], isReference: false, isMarked: false, isPlural: false }
  const isPlural = /[^su]s$|children$|people$/.test(last)
  if (words.length > 1 && NUMBER_WORD.test(last))
    return { stem: words.slice(0, -1), isReference: false, isMarked: true, isPlural }
  return { stem: words, isReference: isRole(words), isMarked: false, isPlural }
}

/** Whether a name that names no table still suits this one, as `created_by` suits `users` and `status_id` does not. */
export function suits({ table, column }: Place, target: Table): boolean {
  const { stem } = readColumnName(column.name)
  if (SAME_TABLE.test(stem.join(' '))) return table === target
  return isRole(stem) && endsIn(wordsOf(target.name), PEOPLE)
}

function isRole(words: readonly string[]): boolean {
  return RELATION.test(words.join(' ')) || endsIn(words, ROLE)
}

function endsIn(words: readonly string[], noun: RegExp): boolean {
  return formsOf(words.at(-1) ?? '').some((form) => noun.test(form))
}

/** As `id_type` and `user_id_hash`, which describe a key and hold none. */
function isAboutKeys(words: readonly string[], keyAt: number): boolean {
  return /^(type|kind|count|hash|token|format)$/.test(words[keyAt + 1] ?? '')
}

/** `userid` is two words, and `paid` is one. */
function splitKeyWord(word: string): string[] {
  const [, stem, keyWord, plural] = JOINED_KEY_WORD.exec(word) ?? []
  const isOneWord = stem === undefined || KEY_WORD.test(word) || ENDS_IN_ID.test(word)
  return isOneWord ? [word] : [stem, `${keyWord}${plural}`]
}
