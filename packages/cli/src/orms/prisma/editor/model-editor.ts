import {
  type ForeignKey,
  type Index,
  label,
  type NamedPart,
  type PrimaryKey,
  type Reference,
} from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'
import type { ProjectDraft } from '../../../project/draft.js'
import { refusal } from '../../../terminal/refusal.js'
import { propertyFor, sameList } from '../../names.js'
import { CannotEdit, type ColumnEdit, type ColumnRename, type TableEditor } from '../../orm.js'
import { defaultOf, keepsDefault, sameType } from '../../sql-type.js'
import { DIALECTS } from '../dialects.js'
import {
  attribute,
  documentationOf,
  fieldsOf,
  listIn,
  type PrismaBlock,
  type PrismaField,
  type PrismaLine,
  withAttribute,
} from '../schema/blocks.js'
import type { PrismaSchema } from '../schema.js'
import { BlockEditor } from './block-editor.js'
import { prismaNamer, prismaType } from './types.js'

/** Edits one model line by line, so that everything else in its file stays as it is. */
export class ModelEditor implements TableEditor {
  constructor(
    private readonly draft: ProjectDraft,
    private readonly schema: PrismaSchema,
    private readonly table: TableName,
    private readonly catchesP2025: () => boolean,
  ) {}

  get #model(): PrismaBlock {
    return this.schema.modelOf(this.table)
  }

  get #lines(): BlockEditor {
    return new BlockEditor(this.draft, this.#model)
  }

  setColumn(edit: ColumnEdit): void {
    const { column, previous, role, strategy } = edit
    const field = fieldsOf(this.#model).find((candidate) => candidate.name === column.name)
    if (previous && !field) throw new CannotEdit('the model has no field for it')
    if (field) this.#lines.replace(field, this.#declare(field.text, edit))
    else this.#addField(edit)
    if (role === 'key') {
      this.#annotate(column.name, '@key', `@key(${strategy?.code})`)
      this.#annotate(column.name, '@keepDefault', keepsDefault(edit) ? '@keepDefault' : '')
    }
    if (role === 'reference' || edit.array?.strategy) this.#annotateReference(edit)
    if (role === 'version') {
      // An application that has the field already filters on it, and tells a miss by Prisma's error.
      const options = field && this.catchesP2025() ? '({ errors: "prisma" })' : ''
      this.#annotate(column.name, '@version', `@version${options}`)
    }
    if (role === 'plain' && edit.primary !== 'no') this.#annotate(column.name, '@version', '')
  }

  /** A `BigInt` field takes its key's JavaScript type through a relation, and without one from `@keyRef`. */
  #annotateReference({ column, strategy: own, array }: ColumnEdit): void {
    const strategy = own ?? array?.strategy
    const { property, type } = this.#field(column.name)
    const isRelated = fieldsOf(this.#model).some(({ text }) => listIn(text, 'fields').includes(property))
    const isNeeded = type === 'BigInt' && strategy?.valueType !== 'bigint' && !isRelated
    this.#annotate(column.name, '@keyRef', isNeeded ? `@keyRef(${strategy?.code})` : '')
  }

  #addField(edit: ColumnEdit): void {
    const column = edit.column.name
    const fields = fieldsOf(this.#model)
    const scalars = fields.filter(({ text }) => !/@relation|\[\]/.test(text))
    const name = propertyFor(column, scalars)
    // Its type lines up with that of the first field.
    const width = /^\S+\s*/.exec(fields[0]?.text ?? '')?.[0].length ?? 1
    const text = this.#declare(`${name.padEnd(width - 1)} Int`, edit)
    this.#lines.insertAfter(fields.at(-1), name === column ? text : `${text} @map(${JSON.stringify(column)})`)
  }

  /** A field's line, with the type, the `@id` and the default that the edit asks for. */
  #declare(line: string, edit: ColumnEdit): string {
    const { column, previous, role, primary, array } = edit
    let text = line
    const keepsType =
      previous && sameType(previous.type, column.type) && previous.nullable === column.nullable
    const isString = /^\S+\s+String\b/.test(line)
    if (!keepsType || (role !== 'plain' && !isString)) {
      const [scalar, native] = prismaType(column.type, this.schema.source)
      const type = scalar + (array ? '[]' : column.nullable ? '?' : '')
      text = text.replace(/(?<=^\S+\s+)\S+\s*/, (old) => `${type} `.padEnd(old.length)).trimEnd()
      text = withAttribute(text, `@${this.schema.source.name}\\.\\w+`, native)
    }
    if (primary !== 'whole') text = withAttribute(text, '@id', undefined)
    if (column.generator) return text
    if (keepsDefault(edit)) {
      const isDeclared = /^@default\(\s*dbgenerated\(\s*"/.test(attribute(text, '@default') ?? '')
      const kept = `@default(dbgenerated(${JSON.stringify(column.default)}))`
      return isDeclared ? text : withAttribute(text, '@default', kept)
    }
    if (role === 'key') return withAttribute(text, '@default', '@default(dbgenerated())')
    if (previous && !previous.generator && previous.default === column.default) return text
    const value = defaultOf(column)
    return withAttribute(text, '@default', value === undefined ? undefined : `@default(${value})`)
  }

  /** Puts an annotation in place of one that the field has, else above it. An empty one removes it. */
  #annotate(column: string, name: string, annotation: string): void {
    const field = this.#field(column)
    for (const comment of documentationOf(this.#lines.text, field)) {
      const old = attribute(comment.text, name)
      if (old === undefined) continue
      const text = comment.text.replace(old, () => annotation)
      if (text.trim() === '') this.#lines.cut({ ...comment, start: comment.start - '///'.length })
      else if (!annotation.startsWith('@version')) this.#lines.replace(comment, text)
      return
    }
    if (annotation)
      this.#lines.replace({ ...field, end: field.start }, `/// ${annotation}\n${this.#lines.indent}`)
  }

  renameColumn({ from, to, final }: ColumnRename): void {
    if (/^[AB]$/.test(final ? from : to) && this.schema.isJoinTable(this.table)) {
      throw refusal(
        `${label(this.table)} is an implicit many-to-many relation, whose columns Prisma cannot map to other names. Declare it as a model of its own first, or leave --suffix out.`,
      )
    }
    const field = this.#field(from)
    const map = field.property === to ? undefined : `@map(${JSON.stringify(to)})`
    this.#lines.replace(field, withAttribute(field.text, '@map', map))
  }

  dropColumn(name: string): void {
    const field = fieldsOf(this.#model).find((each) => each.name === name)
    if (field) this.#lines.remove(field)
  }

  setPrimaryKey({ name, columns }: PrimaryKey): void {
    const text = `@@id([${this.#names(columns)}]${this.#map('primary', columns, name)})`
    const old = this.#model.lines.find((line) => attribute(line.text, '@@id'))
    if (old) this.#lines.replace(old, text)
    else if (!this.#model.lines.some((line) => attribute(line.text, '@id'))) this.#lines.addAttribute(text)
  }

  addIndex(index: Index): void {
    const { name, columns, unique } = index
    if (this.#declarationOf(index)) return
    const map = this.#map(unique ? 'unique' : 'index', columns, name)
    const field = unique && columns.length === 1 ? this.#field(columns[0] as string) : undefined
    if (field) this.#lines.replace(field, `${field.text} @unique${map && `(${map.slice(2)})`}`)
    else this.#lines.addAttribute(`@@${unique ? 'unique' : 'index'}([${this.#names(columns)}]${map})`)
  }

  dropIndex(index: Index): void {
    const line = this.#declarationOf(index)
    if (line?.text.startsWith('@@')) this.#lines.remove(line)
    else if (line) this.#lines.replace(line, withAttribute(line.text, '@unique', undefined))
  }

  #declarationOf({ columns, unique }: Index): PrismaLine | undefined {
    const fields = fieldsOf(this.#model)
    const names = columns.map((name) => fields.find((field) => field.name === name)?.property)
    return (
      this.#model.lines.find(
        ({ text }) => attribute(text, unique ? '@@unique' : '@@index') && sameList(listIn(text), names),
      ) ??
      fields.find(({ property, text }) => unique && sameList([property], names) && attribute(text, '@unique'))
    )
  }

  changeRelation(before: Reference, after: Reference, constraint: ForeignKey | undefined): void {
    const target = this.schema.modelOf(after.target)
    const spelled = [this.#names(before.columns), this.#names(after.columns)]
    const field = fieldsOf(this.#model).find(
      ({ type, text }) => type === target.name && spelled.includes(listIn(text, 'fields').join(', ')),
    )
    if (!field) throw new CannotEdit('the model has no such relation')
    const map = /\bmap\s*:/.test(field.text) ? '' : this.#map('foreign', after.columns, constraint?.name)
    const references = `[${this.#names(after.targetColumns, target)}]${map}`
    const text = field.text
      .replace(/(?<=\bfields\s*:\s*)\[[^\]]*\]/, () => `[${this.#names(after.columns)}]`)
      .replace(/(?<=\breferences\s*:\s*)\[[^\]]*\]/, () => references)
    this.#lines.replace(field, text)
  }

  /** The argument that names a constraint, unless Prisma would choose that name or allows none. */
  #map(kind: NamedPart['kind'], columns: readonly string[], name: string | undefined): string {
    if (DIALECTS[this.schema.source.dialect].unnamed.includes(kind)) return ''
    const usual = prismaNamer(this.schema.source.dialect)(kind, this.table.name, columns)
    return name === undefined || name === usual ? '' : `, map: ${JSON.stringify(name)}`
  }

  #field(column: string, model: PrismaBlock = this.#model): PrismaField {
    const field = fieldsOf(model).find((candidate) => candidate.name === column)
    if (!field) throw new CannotEdit(`the model ${model.name} has no field for ${column}`)
    return field
  }

  #names(columns: readonly string[], model: PrismaBlock = this.#model): string {
    return columns.map((column) => this.#field(column, model).property).join(', ')
  }
}
