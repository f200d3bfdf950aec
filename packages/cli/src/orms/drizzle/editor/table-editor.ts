import type { ForeignKey, Index, PrimaryKey, Reference } from '@keywright/migrate/internal'
import type { DialectName, TableName } from '@keywright/sql/internal'
import { importName, originalName } from '../../../source/imports.js'
import { append, appendAfter, remove } from '../../../source/lists.js'
import {
  as,
  type CallNode,
  chainOf,
  elementsOf,
  endOf,
  type Node,
  nameOf,
  optionOf,
  propertiesOf,
  resultOf,
} from '../../../source/syntax.js'
import { findNamed, propertyFor, sameList } from '../../names.js'
import { CannotEdit, type ColumnEdit, type ColumnRename, type TableEditor } from '../../orm.js'
import { defaultOf, sameType } from '../../sql-type.js'
import { DIALECTS } from '../dialects.js'
import { builderNameOf, type DrizzleColumn, type DrizzleRelation, type DrizzleTable } from '../schema.js'
import { builderOf, coreModule } from './builders.js'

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

const GENERATOR = /^(autoincrement|generated(Always|ByDefault)AsIdentity)$/
const DEFAULT = /^(\$?default(Fn|Random)?|\$onUpdate(Fn)?)$/

/** Whether an array holds integer keys that a JavaScript number would round. */
function needsBigint({ array, column }: ColumnEdit): boolean {
  return array?.valueType !== undefined && array.valueType !== 'number' && sameType(column.type, 'bigint')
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
    const { file, columns } = this.#table
    const old = this.#column(column.name)
    if (old ? old.chain.length === 0 : previous)
      throw new CannotEdit('it is not declared in the table itself')
    const helper = old && builderNameOf(file, old)
    if (role === 'version' && helper === 'version') return
    if (
      role === 'plain' &&
      previous &&
      /^key(Ref)?$/.test(helper ?? '') &&
      !sameType(previous.type, column.type)
    )
      this.#setType(old as DrizzleColumn, column.type)
    const stays =
      old &&
      !needsBigint(edit) &&
      role === 'plain' &&
      previous &&
      helper !== 'version' &&
      (sameType(previous.type, column.type) || /^key(Ref)?$/.test(helper ?? '')) &&
      (column.generator || !/serial/.test(helper ?? ''))
    if (old && helper === undefined && (!stays || primary !== 'no'))
      throw new CannotEdit(`${file.textOf(old.chain[0] as CallNode)} hides what the column is`)
    const value = role === 'plain' && (!previous || helper === 'version') ? defaultOf(column) : undefined
    const builder = stays ? undefined : this.#builder(edit)
    const chain = (): readonly CallNode[] => this.#column(column.name)?.chain ?? []
    if (!old)
      append(
        file,
        this.#table.list,
        `${propertyFor(
          column.name,
          columns.map(({ property }) => property),
        )}: ${builder}`,
      )
    else if (builder) file.replace(chain()[0] as CallNode, builder)
    if (!column.generator) this.#dropModifiers(column.name, GENERATOR)
    if (role !== 'plain') this.#dropModifiers(column.name, DEFAULT)
    if (role === 'key' || role === 'reference' || edit.array?.valueType)
      this.#dropModifiers(column.name, /^\$type$/)
    if (edit.array && builder) this.#recastDefault(column.name, column.type)
    const wasKey = chain().find(({ callee }) => nameOf(callee) === 'primaryKey')
    const dropsKey =
      wasKey !== undefined && (primary !== 'whole' || (!column.generator && wasKey.arguments.length > 0))
    if (dropsKey) this.#dropModifiers(column.name, /^primaryKey$/)
    const has = (name: string): boolean => chain().some(({ callee }) => nameOf(callee) === name)
    const needsNotNull =
      !column.nullable && role !== 'key' && role !== 'version' && !has('notNull') && primary !== 'whole'
    const added = [
      dropsKey && primary === 'whole' && '.primaryKey()',
      needsNotNull && '.notNull()',
      value !== undefined && !has('default') && `.default(${value})`,
    ]
    const at = endOf(chain().at(-1) as CallNode)
    file.insert(at, added.filter(Boolean).join(''))
  }

  #setType({ chain }: DrizzleColumn, type: string): void {
    const { file } = this.#table
    const last = chain[0]?.arguments.at(-1) as Node
    const old = optionOf(last, 'column')
    if (old) file.replace(old, file.quote(type))
    else if (last.type === 'ObjectExpression') append(file, last, `column: ${file.quote(type)}`)
    else appendAfter(file, last, `{ column: ${file.quote(type)} }`)
  }

  /** An empty array as a default names its type, as in `'{}'::integer[]`. */
  #recastDefault(column: string, type: string): void {
    const { file } = this.#table
    const value = this.#column(column)?.chain.find(({ callee }) => nameOf(callee) === 'default')?.arguments[0]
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
      const [builder, options] = builderOf(
        column.type,
        dialect,
        column.generator?.kind === 'serial',
        needsBigint(edit) ? 'bigint' : 'number',
      )
      return `${this.#core(builder)}(${name}${options && `, ${options}`})`
    }
    const call = importName(file, 'keywright', strategy.name) + strategy.code.slice(strategy.name.length)
    const brand = optionOf(this.#column(column.name)?.chain[0]?.arguments.at(-1), 'brand')
    const options = [
      !sameType(column.type, strategy.sqlType) && `column: ${file.quote(column.type)}`,
      brand && `brand: ${file.textOf(brand)}`,
    ].filter(Boolean)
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
    const properties = columns.map((name) => this.#column(name)?.property)
    const first = (node: Node): string | undefined =>
      nameOf(as(chainOf(node)[0]?.callee, 'MemberExpression')?.object ?? node)
    return this.#extras(unique ? /^unique(Index)?$/ : /^index$/).find(({ chain }) =>
      sameList(
        chain[1]?.arguments.slice(-columns.length - Number(nameOf(chain[1].callee) === 'on')).map(first) ??
          [],
        properties,
      ),
    )?.entry
  }

  changeRelation(before: Reference, after: Reference, constraint: ForeignKey | undefined): void {
    const ownerIn = (node: Node | undefined, table: DrizzleTable): string | undefined => {
      const owner = as(elementsOf(node)[0], 'MemberExpression')?.object
      return owner && table.file.textOf(owner)
    }
    const target = (): DrizzleTable => this.context.tableOf(after.target)
    for (const side of ['to', 'from'] as const) {
      const relation = this.context.relationOf(before)
      if (!relation) break
      const table = side === 'to' ? target() : this.#table
      const owner = ownerIn(relation[side], { ...table, file: relation.file }) ?? ''
      relation.file.replace(
        relation[side],
        `[${this.#members(side === 'to' ? after.targetColumns : after.columns, owner, table)}]`,
      )
    }
    if (!constraint) return
    const { file } = this.#table
    const spellings = [before, after].map(({ columns }) =>
      columns.map((name) => this.#column(name)?.property),
    )
    const extra = this.#extras(/^foreignKey$/).find(({ chain }) =>
      spellings.some((names) =>
        sameList(elementsOf(optionOf(chain[0]?.arguments[0], 'columns')).map(nameOf), names),
      ),
    )
    const column = before.columns[0] as string
    const inline = this.#column(column)?.chain.find(({ callee }) => nameOf(callee) === 'references')
    const owner = ownerIn(
      extra ? optionOf(extra.chain[0]?.arguments[0], 'foreignColumns') : resultOf(inline?.arguments[0]),
      this.#table,
    )
    if (owner === undefined) throw new CannotEdit('the table declares no such foreign key')
    const targets = (t: string): string =>
      this.#members(after.targetColumns, owner === this.#table.variable ? t : owner, target())
    targets('t')
    if (extra) remove(file, extra.entry)
    else this.#dropModifiers(column, /^references$/)
    const named = constraint.name ? `name: ${file.quote(constraint.name)}, ` : ''
    const actions = (['onDelete', 'onUpdate'] as const).map((event) =>
      constraint[event] === 'no action' ? '' : `.${event}(${file.quote(constraint[event])})`,
    )
    this.#addExtra(
      'foreignKey',
      (t) =>
        `({ ${named}columns: [${this.#members(after.columns, t)}], foreignColumns: [${targets(t)}] })${actions.join('')}`,
    )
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
      appendAfter(
        file,
        columns as Node,
        `(t) => [\n${indent}${file.indentUnit}${local}${rest('t')},\n${indent}]`,
      )
      return
    }
    const parameter = nameOf(as(extras, 'ArrowFunctionExpression')?.params[0])
    const list = as(resultOf(extras), 'ArrayExpression') ?? as(resultOf(extras), 'ObjectExpression')
    if (parameter === undefined || !list) throw new CannotEdit('its constraints are not a plain list')
    const key = list.type === 'ObjectExpression' ? `${helper}${list.properties.length + 1}: ` : ''
    append(file, list, `${key}${local}${rest(parameter)}`)
  }
}
