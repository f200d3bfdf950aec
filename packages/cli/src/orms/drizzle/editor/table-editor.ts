import type { ForeignKey, Index, PrimaryKey, Reference } from '@keywright/migrate/internal'
import type { DialectName, TableName } from '@keywright/sql/internal'
import { importName, originalName } from '../../../source/imports.js'
import { append, appendAfter, remove, setOption } from '../../../source/lists.js'
import type { SourceFile } from '../../../source/source-file.js'
import { as, type CallNode, endOf, type Node } from '../../../source/syntax.js'
import {
  chainOf,
  elementsOf,
  hasSpread,
  nameOf,
  optionOf,
  ownerOf,
  propertiesOf,
  resultOf,
} from '../../../source/values.js'
import { findNamed, propertyFor, sameList } from '../../names.js'
import { CannotEdit, type ColumnEdit, type ColumnRename, type TableEditor } from '../../orm.js'
import { defaultOf, keepsDefault, sameType } from '../../sql-type.js'
import { DIALECTS } from '../dialects.js'
import {
  builderNameOf,
  type DrizzleColumn,
  type DrizzleRelation,
  type DrizzleTable,
  GENERATOR,
  modifierOf,
} from '../schema.js'
import { builderOf, coreModule, keyOptions } from './builders.js'

export interface TableContext {
  readonly dialect: DialectName
  /**
   * The removals of columns, which come last. Given a new column and a dropped one at once, drizzle-kit would ask
   * whether that is a rename, so it first sees a schema with both.
   */
  readonly drops: (() => void)[]
  tableOf(table: TableName): DrizzleTable
  /** The `relations` entry for a reference. */
  relationOf(reference: Reference): DrizzleRelation | undefined
}

const DEFAULT = /^(\$?default(Fn|Random)?|\$onUpdate(Fn)?)$/
/** All of those but `.default()`, which a column of Keywright's can have too. */
const MADE_BY_DRIZZLE = /^(\$default(Fn)?|defaultRandom|\$onUpdate(Fn)?)$/

/** Whether an array holds integer keys that a JavaScript number would round. */
function needsBigint({ array, column }: ColumnEdit): boolean {
  return (
    array?.strategy !== undefined && array.strategy.valueType !== 'number' && sameType(column.type, 'bigint')
  )
}

/** The `users` of `[users.id]`, as the file writes it. */
function ownerIn(file: SourceFile, list: Node | undefined): string | undefined {
  const owner = ownerOf(elementsOf(list)[0])
  return owner && file.textOf(owner)
}

export class DrizzleTableEditor implements TableEditor {
  constructor(
    private readonly context: TableContext,
    private readonly table: TableName,
  ) {}

  get #table(): DrizzleTable {
    return this.context.tableOf(this.table)
  }

  #column(name: string, table: DrizzleTable = this.#table): DrizzleColumn | undefined {
    return findNamed(table.columns, name)
  }

  #core(name: string): string {
    return importName(this.#table.file, coreModule(this.context.dialect), name)
  }

  setColumn(edit: ColumnEdit): void {
    const { column, previous, role, primary } = edit
    if (role === 'key' && primary === 'whole' && previous) this.#spellOutKey(edit)
    const { file, columns } = this.#table
    const old = this.#column(column.name)
    const [oldBuilder] = old?.chain ?? []
    if (!oldBuilder && (old || previous)) throw new CannotEdit('it is not declared in the table itself')
    const helper = old && builderNameOf(file, old)
    if (role === 'version' && helper === 'version') return

    // Keywright's own builders take the SQL type as an option, so they can stay and keep their strategy.
    const isOurs = helper === 'key' || helper === 'keyRef'
    if (edit.mayStay && !isOurs) return
    const isPlain = role === 'plain' && previous !== undefined
    const retyped = isPlain && !sameType(previous.type, column.type)
    if (oldBuilder && isOurs && retyped) setOption(file, oldBuilder, 'column', file.quote(column.type))
    const losesHelper = helper === 'version' || (/serial/.test(helper ?? '') && !column.generator)
    const stays = isPlain && !losesHelper && (isOurs || !retyped) && !needsBigint(edit)
    if (oldBuilder && helper === undefined && (!stays || primary !== 'no'))
      throw new CannotEdit(`${file.textOf(oldBuilder)} hides what the column is`)

    const value = role === 'plain' && (!previous || helper === 'version') ? defaultOf(column) : undefined
    if (keepsDefault(edit) && modifierOf(old, GENERATOR)?.arguments.length)
      throw new CannotEdit('a key of Keywright cannot declare the options of its identity')
    if (!stays) {
      const builder = this.#builder(edit)
      if (old) file.replace(this.#column(column.name)?.chain[0] as CallNode, builder)
      else append(file, this.#table.list, `${propertyFor(column.name, columns)}: ${builder}`)
    }
    this.#setModifiers(edit, value)
    if (edit.array && !stays) this.#recastDefault(column.name, column.type)
  }

  /**
   * A key that comes from the project's own helper, or from a spread, is declared in the table itself. The database
   * shows all that the helper could hide, and other tables that use the helper stay as they are.
   */
  #spellOutKey(edit: ColumnEdit): void {
    const { name } = edit.column
    const old = this.#column(name)
    // Of a column in a spread, only the usual name tells its property.
    const isSpread = !old && name === 'id' && hasSpread(this.#table.list)
    const isHidden = old && builderNameOf(this.#table.file, old) === undefined
    if (!isSpread && !isHidden) return
    const isMarked = modifierOf(old, /^primaryKey$/) || this.#extras(/^primaryKey$/).length > 0
    const code = this.#builder(edit) + (isMarked ? '' : '.primaryKey()')
    const { file, list } = this.#table
    const current = this.#column(name)
    if (!current) append(file, list, `id: ${code}`)
    else if (current.node.shorthand) file.replace(current.node, `${current.property}: ${code}`)
    else file.replace(current.chain[0] ?? current.node.value, code)
  }

  /** `value` is the default that the column needs, unless it has one. */
  #setModifiers(edit: ColumnEdit, value: string | undefined): void {
    const { column, previous, role, primary, array, strategy = array?.strategy } = edit
    const { name, generator, nullable } = column
    if (!generator || role === 'key') this.#dropModifiers(name, GENERATOR)
    const hasDefault = strategy !== undefined && !generator && column.default !== undefined
    if (role !== 'plain') this.#dropModifiers(name, hasDefault ? MADE_BY_DRIZZLE : DEFAULT)
    const staysString = strategy?.valueType === 'string' && /char|text|uuid/i.test(previous?.type ?? '')
    if (strategy && !staysString) this.#dropModifiers(name, /^\$type$/)
    if (hasDefault && role === 'key') this.#declareDefault(name, column.default as string)
    // The only option of `.primaryKey()` asks for a generator.
    const key = modifierOf(this.#column(name), /^primaryKey$/)
    const dropsKey = key && (primary !== 'whole' || (!generator && key.arguments.length > 0))
    if (dropsKey) this.#dropModifiers(name, /^primaryKey$/)

    const current = this.#column(name) as DrizzleColumn
    const impliesNotNull = role === 'key' || role === 'version' || primary === 'whole'
    const added = [
      dropsKey && primary === 'whole' && '.primaryKey()',
      !nullable && !impliesNotNull && !modifierOf(current, /^notNull$/) && '.notNull()',
      value !== undefined && !modifierOf(current, /^default$/) && `.default(${value})`,
    ]
    this.#table.file.insert(endOf(current.chain.at(-1) as CallNode), added.filter(Boolean).join(''))
  }

  #declareDefault(column: string, expression: string): void {
    if (modifierOf(this.#column(column), /^default$/)) return
    const { file } = this.#table
    const code = `.default(${importName(file, 'drizzle-orm', 'sql')}\`${expression.replace(/[`$\\]/g, '\\$&')}\`)`
    file.insert(endOf(this.#column(column)?.chain.at(-1) as CallNode), code)
  }

  /** An empty array as a default names its type, as in `'{}'::integer[]`. */
  #recastDefault(column: string, type: string): void {
    const { file } = this.#table
    const value = modifierOf(this.#column(column), /^default$/)?.arguments[0]
    if (value) file.replace(value, file.textOf(value).replace(/::[\w ()]+\[\]/, `::${type}[]`))
  }

  #builder(edit: ColumnEdit): string {
    const { column, role, strategy } = edit
    const { file } = this.#table
    const { dialect } = this.context
    const ours = (name: string): string =>
      importName(file, `keywright/drizzle/${DIALECTS[dialect].family}`, name)
    const name = file.quote(column.name)
    if (role === 'version') return `${ours('version')}(${name})`
    if (!strategy) {
      const mode = needsBigint(edit) ? 'bigint' : 'number'
      const [builder, options] = builderOf(column, dialect, mode)
      return `${this.#core(builder)}(${name}${options && `, ${options}`})`
    }
    const call = importName(file, 'keywright', strategy.name) + strategy.code.slice(strategy.name.length)
    const brand = optionOf(this.#column(column.name)?.chain[0]?.arguments.at(-1), 'brand')
    const options = [...keyOptions(file, edit), ...(brand ? [`brand: ${file.textOf(brand)}`] : [])]
    const type = options.length > 0 ? `, { ${options.join(', ')} }` : ''
    return `${ours(role === 'key' ? 'key' : 'keyRef')}(${name}, ${call}${type})`
  }

  #dropModifiers(column: string, name: RegExp): void {
    const chain = this.#column(column)?.chain ?? []
    for (let at = chain.length - 1; at > 0; at--) {
      if (name.test(nameOf(chain[at]?.callee) ?? ''))
        this.#table.file.splice(endOf(chain[at - 1] as CallNode), endOf(chain[at] as CallNode), '')
    }
  }

  renameColumn({ from, to, final }: ColumnRename): void {
    const { file } = this.#table
    const builder = this.#column(from)?.chain[0]
    const name = as(builder?.arguments[0], 'StringLiteral')
    if (!builder || !name) throw new CannotEdit('the table does not spell its name out')
    const former = file.textOf(builder)
    file.replace(name, file.quote(to))
    if (!final) return
    append(file, this.#table.list, `keywrightFormer${this.context.drops.length}: ${former}`)
    this.dropColumn(from)
  }

  dropColumn(name: string): void {
    if (!this.#column(name)) throw new CannotEdit('it is not declared in the table itself')
    this.context.drops.push(() => {
      const column = this.#column(name)
      if (column) remove(this.#table.file, column.node)
    })
  }

  setPrimaryKey({ name, columns }: PrimaryKey): void {
    const { namesPrimaryKeys } = DIALECTS[this.context.dialect]
    const named = namesPrimaryKeys && name ? `name: ${this.#table.file.quote(name)}, ` : ''
    const old = this.#extras(/^primaryKey$/)[0]
    this.#members(columns, 't')
    if (old) remove(this.#table.file, old.entry)
    this.#addExtra('primaryKey', (t) => `({ ${named}columns: [${this.#members(columns, t)}] })`)
  }

  addIndex(index: Index): void {
    const { name, columns, unique } = index
    const single = columns.length === 1 ? this.#column(columns[0] as string) : undefined
    if (this.#declarationOf(index)) return
    if (single && unique) this.#dropModifiers(single.name, /^unique$/)
    const quoted = this.#table.file.quote(name ?? `${this.table.name}_${columns.join('_')}_key`)
    this.#members(columns, 't')
    this.#addExtra(unique ? 'uniqueIndex' : 'index', (t) => `(${quoted}).on(${this.#members(columns, t)})`)
  }

  dropIndex(index: Index): void {
    const { columns, unique } = index
    const entry = this.#declarationOf(index)
    if (entry) remove(this.#table.file, entry)
    else if (unique && columns.length === 1) this.#dropModifiers(columns[0] as string, /^unique$/)
  }

  #declarationOf({ columns, unique }: Index): Node | undefined {
    // An entry may have modifiers of its own, as in `t.name.desc()`.
    const propertyIn = (node: Node): string | undefined => nameOf(ownerOf(chainOf(node)[0]?.callee) ?? node)
    const found = this.#extras(unique ? /^unique(Index)?$/ : /^index$/).find(({ chain: [, list] }) => {
      // `.using('gin', ...)` has the method before its columns.
      const listed = nameOf(list?.callee) === 'on' ? list?.arguments : list?.arguments.slice(-columns.length)
      return this.#areColumns(listed?.map(propertyIn) ?? [], columns)
    })
    return found?.entry
  }

  #areColumns(properties: readonly unknown[], columns: readonly string[]): boolean {
    const wanted = columns.map((name) => this.#column(name)?.property)
    return sameList(properties, wanted)
  }

  changeRelation(before: Reference, after: Reference, constraint: ForeignKey | undefined): void {
    // The later list goes first, and the relation is read again after each edit.
    for (const side of ['to', 'from'] as const) {
      const relation = this.context.relationOf(before)
      if (!relation) break
      const table = side === 'to' ? this.context.tableOf(after.target) : this.#table
      const columns = side === 'to' ? after.targetColumns : after.columns
      const owner = ownerIn(relation.file, relation[side]) ?? ''
      relation.file.replace(relation[side], `[${this.#members(columns, owner, table)}]`)
    }
    if (constraint) this.#replaceForeignKey(before.columns, constraint)
  }

  #replaceForeignKey(oldColumns: readonly string[], key: ForeignKey): void {
    const { file, variable } = this.#table
    const extra = this.#extras(/^foreignKey$/).find(({ chain }) => {
      const listed = elementsOf(optionOf(chain[0]?.arguments[0], 'columns')).map(nameOf)
      return this.#areColumns(listed, oldColumns) || this.#areColumns(listed, key.columns)
    })
    const column = oldColumns[0] as string
    const inline = resultOf(modifierOf(this.#column(column), /^references$/)?.arguments[0])
    const owner = ownerIn(file, extra ? optionOf(extra.chain[0]?.arguments[0], 'foreignColumns') : inline)
    if (owner === undefined) throw new CannotEdit('the table declares no such foreign key')
    const targets = (t: string): string =>
      this.#members(key.targetColumns, owner === variable ? t : owner, this.context.tableOf(key.target))
    // This throws, before anything is removed, if a column is not found.
    targets('t')
    if (extra) remove(file, extra.entry)
    else this.#dropModifiers(column, /^references$/)

    const named = key.name ? `name: ${file.quote(key.name)}, ` : ''
    const events = (['onDelete', 'onUpdate'] as const).filter((event) => key[event] !== 'no action')
    const actions = events.map((event) => `.${event}(${file.quote(key[event])})`).join('')
    this.#addExtra('foreignKey', (t) => {
      return `({ ${named}columns: [${this.#members(key.columns, t)}], foreignColumns: [${targets(t)}] })${actions}`
    })
  }

  #members(columns: readonly string[], owner: string, table: DrizzleTable = this.#table): string {
    const members = columns.map((name) => {
      const column = this.#column(name, table)
      if (!column) throw new CannotEdit(`${name} is not declared in ${table.variable} itself`)
      return table.file.member(owner, column.property)
    })
    return members.join(', ')
  }

  /** The entries of the table's third argument that start with one of these functions. */
  #extras(name: RegExp): { entry: Node; chain: CallNode[] }[] {
    const { file, call } = this.#table
    const list = resultOf(call.arguments[2])
    const entries: Node[] = as(list, 'ObjectExpression') ? propertiesOf(list) : elementsOf(list)
    return entries
      .map((entry) => ({ entry, chain: chainOf(as(entry, 'ObjectProperty')?.value ?? entry) }))
      .filter(({ chain }) => chain[0] && name.test(originalName(file, chain[0].callee)))
  }

  #addExtra(helper: string, rest: (table: string) => string): void {
    const local = this.#core(helper)
    const { file, call } = this.#table
    const [, columns, extras] = call.arguments
    if (!extras) {
      const indent = file.indentOf(call)
      const entry = `${indent}${file.indentUnit}${local}${rest('t')}`
      appendAfter(file, columns as Node, `(t) => [\n${entry},\n${indent}]`)
      return
    }
    const parameter = nameOf(as(extras, 'ArrowFunctionExpression')?.params[0])
    const list = as(resultOf(extras), 'ArrayExpression') ?? as(resultOf(extras), 'ObjectExpression')
    if (parameter === undefined || !list) throw new CannotEdit('its constraints are not a plain list')
    const key = list.type === 'ObjectExpression' ? `${helper}${list.properties.length + 1}: ` : ''
    append(file, list, `${key}${local}${rest(parameter)}`)
  }
}
