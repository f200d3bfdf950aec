import { define, invalidKey } from '../define.js'
import { checkOptions, integerOption, invalidOption } from '../options.js'
import type { KeyRange, Strategy } from '../strategy.js'
import { checkSpan } from '../time/span.js'
import { readBucket, writeBucket } from './buckets.js'
import { fieldText, needsRow, parseTemplate, type TemplateField, type TemplateValues } from './template.js'
import type { BucketInput, TemplateInput, TemplateOutput } from './template-types.js'

export interface Derived<Template extends string = string> extends Strategy<string> {
  /** The key of a row. Throws `INVALID_KEY` if a field is missing or the key is too long. */
  of(row: TemplateInput<Template>): string
  /** The fields that a key was made of. A time is the start of its bucket. */
  inspect(key: string): TemplateOutput<Template>
  /**
   * The keys that begin with the given leading fields. A column whose collation would find other rows in this
   * range, as PostgreSQL's `en_US.UTF-8` does, is refused at start-up.
   */
  prefix(leading: Partial<TemplateInput<Template>>): KeyRange<string>
  /** One key for each bucket that `[from, to)` touches, newest first; at most 10,000. */
  between(row: BucketInput<Template>, from: Date, to: Date): string[]
}

const MAX_BUCKETS = 10_000

/**
 * Leaves only digits, lower-case letters and dots, which no collation folds together. Any other byte becomes a dot
 * and two hexadecimal digits.
 */
function escapeText(text: string): string {
  const hex = (byte: number): string => `.${byte.toString(16).padStart(2, '0')}`
  return text.replace(/[^\da-z]+/g, (run) => Array.from(new TextEncoder().encode(run), hex).join(''))
}

function readField({ kind, pattern }: TemplateField, text: string): unknown {
  if (kind === 'time') return readBucket(pattern, text)
  if (kind === 'text') return decodeURIComponent(text.replaceAll('.', '%'))
  return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text)
}

/**
 * Keys computed from the row, such as `'{userId}-{at:MMyyyy}-Tweets'`. Different values never give one key, under
 * any collation. `length`, by default 191, is the column's: a longer key is refused.
 */
export function derived<const Template extends string>(
  template: Template,
  options: { readonly length?: number | undefined } = {},
): Derived<Template> {
  const { head, fields } = parseTemplate(template)
  checkOptions('derived', options, ['length'])
  const length = integerOption('derived', 'length', options.length ?? 191, 1, 512)

  const write = (row: TemplateValues, count: number): string =>
    fields.slice(0, count).reduce((key, field) => {
      const text = fieldText(field, row)
      return key + (field.kind === 'text' ? escapeText(text.slice(0, length + 1)) : text) + field.after
    }, head)

  function of(row: TemplateValues): string {
    const key = write(row, fields.length)
    if (key && key.length <= length) return key
    throw invalidKey(`1 to ${length} characters. Raise the length option, or use derivedUuid()`)
  }

  function inspect(input: unknown): TemplateOutput<Template> {
    try {
      const key = (input as string).trim()
      let at = head.length
      const entries = fields.map((field, index) => {
        const textEnd =
          index === fields.length - 1 ? key.length - field.after.length : key.indexOf(field.after, at)
        const text = key.slice(at, field.kind === 'text' ? textEnd : at + field.pattern.length)
        at += text.length + field.after.length
        return [field.name, readField(field, text)]
      })
      const row: TemplateValues = Object.fromEntries(entries)
      if (of(row) === key) return row as TemplateOutput<Template>
    } catch {
      // Whatever cannot be read, or written again as it came, is no key of this template.
    }
    throw invalidKey(template)
  }

  function prefix(leading: TemplateValues): KeyRange<string> {
    const count = fields.filter((field) => leading?.[field.name] !== undefined).length
    const start = write(leading, count)
    return count === fields.length ? { start, end: `${start}-` } : rangeFrom(start)
  }

  /** Collations that weigh punctuation agree that a dot follows the hyphen and that z comes last, and on little else. */
  function rangeFrom(start: string): KeyRange<string> {
    if (start.endsWith('-')) return { start, end: `${start.slice(0, -1)}.` }
    // As bytes, these two signs follow z. The thorn follows all three, in bytes and in collations.
    return { start, end: /[|~]/.test(template) ? `${start}\xfe` : start.padEnd(length + 1, 'z') }
  }

  function between(row: TemplateValues, from: Date, to: Date): string[] {
    const [time, other] = fields.filter((field) => field.kind === 'time')
    if (!time || other) throw invalidOption('between() needs a template with one time field.')
    checkSpan(from, to)
    const keys: string[] = []
    for (let ms = to.getTime() - 1; ms >= from.getTime(); ) {
      const at = new Date(ms)
      if (keys.push(of({ ...row, [time.name]: at })) > MAX_BUCKETS) {
        throw invalidOption(`between() gives at most ${MAX_BUCKETS} keys. Shorten the span.`)
      }
      ms = readBucket(time.pattern, writeBucket(time.pattern, at)).getTime() - 1
    }
    return keys
  }

  const parse = (input: unknown): string => of(inspect(input))
  const separators = (): string[] => fields.slice(0, -1).map((field) => field.after)
  const source = {
    kind: 'derived',
    fields: fields.map((field) => field.name),
    separators,
    rangeFrom,
    of,
  } as const
  return define(
    'derived',
    { valueType: 'string', column: { kind: 'text', length }, source },
    { next: needsRow, format: parse, parse, of, inspect, prefix, between },
  )
}
