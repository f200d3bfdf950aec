// Names a new migration so that it runs after the project's others, and counts on as they do:
// `20_y` is followed by `21_…`, `V3__y` by `V4__…`, and a timestamp by a later one.
import { basename, dirname, join } from 'node:path'

/** A name such as `V007__users`, in its parts. */
interface NumberedName {
  readonly lead: string
  readonly digits: string
  readonly separator: string
}

const NUMBERED = /^([a-z]*[-_]?)(\d+)(?:\.\d+)*(_+|-)?/i
const STAMP_DIGITS = 14
/** A baseline or a squashed history is numbered to come before timestamps, which is no numbering to follow. */
const BEFORE_STAMPS = /^(0|0{12,})$/

/** The next name for a migrator that compares names as text, so that `10_b` runs before `9_a`. */
export function nextInTextOrder(existing: readonly string[], title: string): string {
  const last = existing.toSorted().at(-1) ?? ''
  const candidates = [following(partsOf(last), title), `${lettered(last)}_${title}`]
  return candidates.find((name) => name > last) ?? `${last}_${title}`
}

/** The next name for a migrator that compares the numbers in names. */
export function nextInNumberOrder(existing: readonly string[], title: string): string {
  const numbered = existing.flatMap((name) => partsOf(name) ?? [])
  const bare = numbered.filter(({ lead }) => lead === '')
  const series = bare.length > 0 ? bare : numbered
  const last = series.toSorted((a, b) => Number(a.digits) - Number(b.digits)).at(-1)
  return last ? following(last, title) : nextInTextOrder(existing, title)
}

/** Where a migration's way back goes if a tool might run every file in `folder`: into a folder beside it. */
export function wayBackBeside(folder: string, name: string): string {
  return join(dirname(folder), `${basename(folder)}-down`, `${name}.down.sql`)
}

function partsOf(name: string): NumberedName | undefined {
  const [, lead = '', digits, separator = '_'] = NUMBERED.exec(name) ?? []
  return digits === undefined ? undefined : { lead, digits, separator }
}

function following(last: NumberedName | undefined, title: string): string {
  const now = new Date().toISOString().replace(/\D/g, '').slice(0, STAMP_DIGITS)
  if (!last || (last.lead === '' && BEFORE_STAMPS.test(last.digits))) return `${now}_${title}`
  const { lead, digits, separator } = last
  const next = String(BigInt(digits) + 1n).padStart(digits.length, '0')
  const number = digits.length === STAMP_DIGITS && now > next ? now : next
  return `${lead}${number}${separator}${title}`
}

/** Counts on in letters where no number would sort later: `9_x` gives `9a`, and `9a_x` gives `9b`. */
function lettered(name: string): string {
  const head = /^[a-z\d]*/i.exec(name)?.[0] ?? ''
  if (!/\d[a-y]$/.test(head)) return `${head}a`
  const nextLetter = String.fromCharCode(head.charCodeAt(head.length - 1) + 1)
  return head.slice(0, -1) + nextLetter
}
