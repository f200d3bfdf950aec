// Fields, attributes and models in Prisma's schema language, as text.
import { CannotEdit } from '../../orm.js'
import { masked, withAttribute } from '../../prisma/schema/blocks.js'
import {
  type FieldDefault,
  type FieldEdit,
  OWN_POLICY,
  type OwnModel,
  type SourceIndex,
  type SpelledType,
} from './source.js'

/** A field's line in its parts: up to the type, the type, `[]` and `?`, and the spaces before any attributes. */
const FIELD = /^(\S+\s+)([\w.]+(?:\([^)]*\))?)([?[\]]*)\s*/

function typeText({ name, options }: SpelledType): string {
  const entries = Object.entries(options ?? {}).map(([option, value]) => `${option}: ${value}`)
  return entries.length === 0 ? name : `${name}(${entries.join(', ')})`
}

function defaultText(value: FieldDefault): string {
  if ('literal' in value) return value.literal
  if (/[`\\]/.test(value.sql)) throw new CannotEdit('its default holds a backtick or a backslash')
  return `sql\`${value.sql}\``
}

/** A field's line after the edit. Its attributes stay in their column, if the new type leaves room. */
export function declared(line: string, edit: FieldEdit): string {
  const [head, lead = '', oldType = '', oldMarks = ''] = FIELD.exec(masked(line)) ?? []
  if (head === undefined) throw new CannotEdit('its line has an unknown form')
  const type = edit.type ? typeText(edit.type) : line.slice(lead.length, lead.length + oldType.length)
  const marks = edit.optional === undefined ? oldMarks : oldMarks.replace(/\??$/, edit.optional ? '?' : '')
  let text = `${`${lead}${type}${marks} `.padEnd(head.length)}${line.slice(head.length)}`.trimEnd()

  const set = (name: string, argument: string | null | undefined): void => {
    if (argument !== undefined)
      text = withAttribute(text, name, argument === null ? undefined : `${name}(${argument})`)
  }
  set('@default', edit.default && defaultText(edit.default))
  set('@onCreate', edit.onCreate)
  set('@onUpdate', edit.onUpdate)
  set('@map', edit.column && JSON.stringify(edit.column))
  return text
}

/** A field's line with what its alias stands for, given as `Name = Type @attribute`. */
export function withAlias(line: string, alias: string): string {
  const meaning = alias.replace(/^\w+\s*=\s*/, '')
  const typeEnd = masked(meaning).search(/\s*@|$/)
  return declared(line, { type: { name: meaning.slice(0, typeEnd) } }) + meaning.slice(typeEnd)
}

/** Where each of the comma-separated entries lies, inside the first bracket of the text. */
function entriesIn(text: string): { start: number; end: number }[] {
  const hidden = masked(text)
  const entries: { start: number; end: number }[] = []
  let start = hidden.search(/[([]/) + 1
  for (let at = start, depth = 0; depth >= 0 && at < hidden.length; at++) {
    const character = hidden.charAt(at)
    depth += Number('{[('.includes(character)) - Number('}])'.includes(character))
    if (depth > 0 || (depth === 0 && character !== ',')) continue
    const entry = hidden.slice(start, at)
    const from = start + entry.search(/\S/)
    if (entry.trim()) entries.push({ start: from, end: from + entry.trim().length })
    start = at + 1
  }
  return entries
}

/** Replaces, adds or (with `undefined`) removes a named argument of an attribute that has others. */
export function withArgument(attribute: string, name: string, value: string | undefined): string {
  const entries = entriesIn(attribute)
  const at = entries.findIndex(({ start }) => new RegExp(`^${name}\\s*:`).test(attribute.slice(start)))
  const splice = (start = 0, end = 0, text = ''): string =>
    attribute.slice(0, start) + text + attribute.slice(end)
  const [old, last] = [entries[at], entries.at(-1)]
  if (!old) return value === undefined ? attribute : splice(last?.end, last?.end, `, ${name}: ${value}`)
  if (value !== undefined) return splice(old.start, old.end, `${name}: ${value}`)
  return at > 0 ? splice(entries[at - 1]?.end, old.end) : splice(old.start, entries[1]?.start)
}

/** The fields of an `@@index` or `@@unique`, also those inside `sort(...)`. */
export function indexedFields(line: string): string[] {
  const open = masked(line).indexOf('[')
  const list = open < 0 ? '' : line.slice(open)
  return entriesIn(list).map(
    ({ start, end }) => /^(?:sort\(\s*)?(\w*)/.exec(list.slice(start, end))?.[1] ?? '',
  )
}

export function mapArgument(name: string | undefined): string {
  return name === undefined ? '' : `, map: ${JSON.stringify(name)}`
}

export function indexLine({ fields, unique, constraint, name }: SourceIndex): string {
  const start = `${constraint ? '@@unique' : '@@index'}([${fields.join(', ')}]`
  return `${start}${unique && !constraint ? ', unique: true' : ''}${mapArgument(name)})`
}

export function modelText({ name, fields, primaryKey, indexes }: OwnModel): string {
  const width = Math.max(...fields.map((field) => field.name.length))
  const lines = fields.map(
    (field) => `${field.name.padEnd(width)} ${typeText(field.type)}${field.optional ? '?' : ''}`,
  )
  const attributes = [
    `@@id([${primaryKey.join(', ')}])`,
    ...indexes.map(indexLine),
    `@@control(${OWN_POLICY})`,
  ]
  return `model ${name} {\n  ${lines.join('\n  ')}\n\n  ${attributes.join('\n  ')}\n}\n`
}
