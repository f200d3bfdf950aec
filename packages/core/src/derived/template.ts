import { KeywrightError } from '../errors.js'
import { invalidOption } from '../options.js'
import { isDate } from '../realms.js'
import { UNIT, UNITS, writeBucket } from './buckets.js'

export interface TemplateField {
  readonly name: string
  readonly kind: 'text' | 'padded' | 'time'
  /** What follows the colon. It is as long as the field's text. */
  readonly pattern: string
  /** The literal text up to the next field. */
  readonly after: string
}

export interface Template {
  readonly head: string
  readonly fields: readonly TemplateField[]
}

export type TemplateValues = Readonly<Record<string, unknown>>

function refuse(rule: string): never {
  throw invalidOption(`Invalid key template: ${rule}.`)
}

function kindOf(pattern: string | undefined): TemplateField['kind'] {
  if (pattern === undefined) return 'text'
  if (/^0{1,20}$/.test(pattern)) return 'padded'
  const units: string[] = pattern.match(UNIT) ?? []
  const complete = units.length > 0 && units.every((_, index) => units.includes(UNITS[index] as string))
  if (complete && /^[-_.:T]*$/.test(pattern.replace(UNIT, ''))) return 'time'
  return refuse('a format is zeros, as in {n:0000}, or yyyy with MM, dd and HH as far as needed')
}

/** Refuses a template under which two inputs could give one key, or a key could break Azure's or Redis's rules. */
export function parseTemplate(template: unknown): Template {
  if (typeof template !== 'string' || template.length > 512) refuse('it is text of at most 512 characters')
  const [head = '', ...pieces] = template.split(/\{([\p{L}_$][\p{L}\d_$]*)(?::([^{}]*))?\}/u)
  const fields: TemplateField[] = []
  for (let at = 0; at < pieces.length; at += 3) {
    const [name = '', pattern, after = ''] = pieces.slice(at, at + 3)
    const kind = kindOf(pattern)
    const isLast = at + 3 === pieces.length
    if (kind === 'text' && !isLast && !/^[^\da-z.]/i.test(after))
      refuse(`put a separator such as - after {${name}}`)
    if (fields.some((field) => field.name === name)) refuse(`{${name}} appears twice`)
    fields.push({ name, kind, pattern: pattern ?? '', after })
  }
  if (!fields.length || !/^[\w.:=@+,;!|~-]*$/.test(head + fields.map((field) => field.after).join(''))) {
    refuse('it needs a {field}, and around that only letters, digits and -_.:=@+,;!|~')
  }
  return { head, fields }
}

/** A field's value as text, not yet escaped. An integer and its decimal text are the same value. */
export function fieldText({ name, kind, pattern }: TemplateField, row: TemplateValues): string {
  const value = row?.[name]
  const isScalar = typeof value === 'string' || typeof value === 'bigint' || Number.isSafeInteger(value)
  const text = isScalar ? `${value}` : ''
  const year = isDate(value) ? value.getUTCFullYear() : -1
  if (kind === 'time' && year >= 0 && year <= 9999) return writeBucket(pattern, value as Date)
  if (kind === 'text' && isScalar && !/\p{Cs}/u.test(text)) return text
  if (kind === 'padded' && /^(0|[1-9]\d*)$/.test(text) && text.length <= pattern.length) {
    return text.padStart(pattern.length, '0')
  }
  const expected = {
    time: 'a Date in the years 0 to 9999',
    text: 'well-formed text or an exact integer',
    padded: `a whole number of at most ${pattern.length} digits`,
  }
  throw new KeywrightError('INVALID_KEY', `A derived key needs "${name}" to be ${expected[kind]}.`)
}

/** The `next` of a key that only a row can give. */
export function needsRow(): never {
  throw new KeywrightError(
    'UNSUPPORTED',
    'A derived key comes from its row. Use of(row), kw.put or kw.withKeys.',
  )
}
