import type { ForeignKey, Index, Reference } from '@keywright/migrate/internal'
import type { DialectName, TableName } from '@keywright/sql/internal'
import { importName, originalName } from '../../../source/imports.js'
import { append, remove, setOption } from '../../../source/lists.js'
import { as, type CallNode, endOf, type Node, startOf } from '../../../source/syntax.js'
import { booleanOf, elementsOf, optionOf, propertyOf, stringOf } from '../../../source/values.js'
import { type ConstraintNamer, findNamed, propertyFor, sameList } from '../../names.js'
import { CannotEdit, type ColumnEdit, type ColumnRename, type TableEditor } from '../../orm.js'
import { allColumns } from '../schema/references.js'
import { decoratorsOf, type Entity, type EntityColumn, type EntityRelation, withKin } from '../schema.js'
import { columnCode, keptOptions, optionsFor, propertyType } from './column-code.js'
import { removeKeyMakers } from './key-makers.js'
import { canRedeclare, type Inherited, inheritedType, keepsType } from './redeclare.js'

export interface EntityContext {
  readonly dialect: DialectName
  /** Absent under a project's own naming strategy: every name is then written out. */
  readonly namer: ConstraintNamer | undefined
  entityOf(table: TableName): Entity
  columnsOf(relation: EntityRelation): readonly string[]
  isJoinColumn(table: TableName, column: string): boolean
  /** The entities that inherit from a class, and are not among `alike`. */
  otherHeirs(holder: Entity, alike: readonly TableName[]): Entity[]
  /** An editor for a class that the table's entity inherits from. Throws unless all its heirs are in `alike`. */
  editorOfKin(table: TableName, holder: Entity, alike: readonly TableName[]): EntityEditor
}

export class EntityEditor implements TableEditor {
  constructor(
    private readonly context: EntityContext,
    private readonly table: TableName,
  ) {}

  get #entity(): Entity {
    return this.context.entityOf(this.table)
  }

  #column(name: string, entity: Entity = this.#entity): EntityColumn | undefined {
    return findNamed(entity.columns, name)
  }

  #relation(columns: readonly string[], entity: Entity = this.#entity): EntityRelation | undefined {
    return entity.relations.find((relation) =>
      columns.every((name) => findNamed(this.context.columnsOf(relation), name)),
    )
  }

  setColumn(edit: ColumnEdit): void {
    const { dialect } = this.context
    const { name } = edit.column
    const holder = this.#entity.kin?.find((other) => this.#column(name, other))
    const inherited = holder && { holder, column: this.#column(name, holder) as EntityColumn }
    const editHolder = (base: Entity): void =>
      this.context.editorOfKin(this.table, base, edit.alike).setColumn(edit)
    if (!inherited || this.#column(name)) {
      // A property that is declared twice must have one type in both classes.
      if (inherited && edit.role !== 'plain' && !keepsType(inherited, edit, dialect))
        editHolder(inherited.holder)
      this.#setOwnColumn(edit)
      return
    }
    const isShared = this.context.otherHeirs(inherited.holder, edit.alike).length > 0
    if (isShared && !edit.mayStay && canRedeclare(this.#entity, inherited, edit, dialect))
      this.#redeclare(inherited, edit)
    else editHolder(inherited.holder)
  }

  #redeclare(inherited: Inherited, edit: ColumnEdit): void {
    const { holder, column } = inherited
    const given = [...this.#nameOption(column.property, edit), ...keptOptions(holder.file, column, edit)]
    const code = columnCode(this.#entity, edit, this.context.dialect, given)
    this.#addColumn(column.property, code, inheritedType(this.#entity, inherited), { isInherited: true })
  }

  #nameOption(property: string, { column }: ColumnEdit): string[] {
    const isImplied = property === column.name && this.context.namer
    return isImplied ? [] : [`name: ${this.#entity.file.quote(column.name)}`]
  }

  #setOwnColumn(edit: ColumnEdit): void {
    const { column, previous, role } = edit
    const { file, columns } = this.#entity
    const old = this.#column(column.name)
    const joins = this.context.isJoinColumn(this.table, column.name)
    // A join column takes the type of its target.
    if (previous && !old && joins && role !== 'key' && edit.primary === 'no') return
    if (previous && !old && !joins) throw new CannotEdit('it is embedded or not declared')
    // A declared join column would take the length of its target once that is a key of Keywright's.
    if (edit.mayStay && !joins && !/^(KeyRef|keyRefColumn)$/.test(old?.helper ?? '')) return
    const options = old && optionsFor(file, old, edit)
    if (options) {
      for (const [name, code] of Object.entries(options)) this.#setOption(column.name, name, code)
      return
    }
    const property = old?.property ?? propertyFor(column.name, columns)
    const given = [...this.#nameOption(property, edit), ...keptOptions(file, old, edit)]
    const code = columnCode(this.#entity, edit, this.context.dialect, given)
    const type = propertyType(edit, this.context.dialect)
    if (!old) {
      this.#addColumn(property, code, type + (column.nullable ? ' | null' : ''))
      return
    }
    const current = (): EntityColumn => this.#column(column.name) as EntityColumn
    file.replace(current().declaration, code)
    const annotation = as(current().node, 'ClassProperty')?.typeAnnotation
    if (annotation && /int|char|text|uuid/i.test(column.type))
      file.replace(annotation, file.textOf(annotation).replace(/\b(number|string|bigint)\b/, type))
    const [generated] = decoratorsOf(file, current().node, /^Generated$/)
    if (generated && (!column.generator || role === 'key')) remove(file, generated.decorator)
    if (role === 'key') removeKeyMakers(() => this.#entity, property)
  }

  #setOption(column: string, name: string, code: string): void {
    setOption(this.#entity.file, (this.#column(column) as EntityColumn).declaration, name, code)
  }

  #addColumn(property: string, code: string, type: string, { isInherited = false } = {}): void {
    const { file, columns, class: node, options } = this.#entity
    if (!node) {
      const list = as(optionOf(options, 'columns'), 'ObjectExpression')
      if (!list) throw new CannotEdit('the columns are declared elsewhere')
      append(file, list, `${property}: ${code}`)
      return
    }
    const last = as(columns.at(-1)?.node, 'ClassProperty')
    const at = file.afterComment(last ? endOf(last) : startOf(node.body) + 1)
    const indent = last ? file.indentOf(last) : file.indentUnit
    const inline = last !== undefined && !file.textOf(last).includes('\n')
    const typed = isInherited || last?.declare ? `declare ${property}: ${type}` : `${property}!: ${type}`
    const declared = file.isTypeScript ? typed : property
    const separator = last && !file.startsLine(last) && !file.textOf(last).endsWith(';') ? ';' : ''
    const field = `@${code}${inline ? ' ' : `\n${indent}`}${declared}${file.semicolon}`
    file.insert(at, `${separator}${inline ? '' : '\n'}\n${indent}${field}`)
  }

  renameColumn(rename: ColumnRename): void {
    const { from, to, alike } = rename
    const { file } = this.#entity
    const [, ...kin] = withKin(this.#entity)
    const declares = (entity: Entity, name: string): boolean =>
      (this.#column(name, entity) ?? this.#relation([name], entity)) !== undefined
    const holder = kin.find((other) => declares(other, from))
    // A class that several entities share is edited for the first of them.
    const isRenamed = kin.some((other) => declares(other, to))
    if (holder) this.context.editorOfKin(this.table, holder, alike).renameColumn(rename)
    else if (!declares(this.#entity, from) && !isRenamed)
      throw new CannotEdit('it is embedded or not declared')
    if (this.#column(from)) this.#setOption(from, 'name', file.quote(to))
    for (const { property } of this.#entity.relations) this.#renameJoin(property, from, to)
  }

  #renameJoin(property: string, from: string, to: string): void {
    const { file } = this.#entity
    const { columns, join } = this.#relationNamed(property)
    const at = columns.findIndex((name) => findNamed([name], from))
    if (at < 0) return
    const part = as(join && elementsOf(join)[at], 'ObjectExpression')
    if (part) setOption(file, part, 'name', file.quote(to))
    else this.#setJoin(property, `{ name: ${file.quote(to)} }`)
  }

  #relationNamed(property: string): EntityRelation {
    return this.#entity.relations.find((each) => each.property === property) as EntityRelation
  }

  /** Sets the argument of a relation's `@JoinColumn`, or the value of its `joinColumn`. */
  #setJoin(property: string, code: string): void {
    const { file, class: isClass } = this.#entity
    const decorator =
      isClass && !this.#relationNamed(property).join ? importName(file, 'typeorm', 'JoinColumn') : ''
    const { node, join, joinCall } = this.#relationNamed(property)
    const last = as(node, 'ClassProperty')?.decorators?.at(-1)
    if (join) file.replace(join, code)
    else if (joinCall) file.replace(joinCall, `${decorator}(${code})`)
    else if (last) file.insert(endOf(last), `\n${file.indentOf(last)}@${decorator}(${code})`)
    else append(file, as(node, 'ObjectProperty')?.value as Node, `joinColumn: ${code}`)
  }

  dropColumn(name: string): void {
    const column = this.#column(name)
    if (column) remove(this.#entity.file, column.node)
    else if (findNamed(allColumns(this.#entity), name)) throw new CannotEdit('another class declares it')
  }

  addIndex(index: Index): void {
    const { name, columns, unique } = index
    const { file, class: isClass } = this.#entity
    if (this.#indexes(index).length > 0) return
    const properties = this.#properties(columns).map((property) => file.quote(property))
    const list = `[${properties.join(', ')}]`
    const usual = name === undefined || name === this.context.namer?.('index', this.table.name, columns)
    if (isClass) {
      const decorator = importName(file, 'typeorm', 'Index')
      const last = this.#entity.class?.decorators?.at(-1) as Node
      const code = `@${decorator}(${usual ? '' : `${file.quote(name)}, `}${list}${unique ? ', { unique: true }' : ''})`
      file.insert(endOf(last), `\n${file.indentOf(last)}${code}`)
      return
    }
    const entry = `{ ${usual ? '' : `name: ${file.quote(name)}, `}columns: ${list}${unique ? ', unique: true' : ''} }`
    const options = this.#entity.options as Node
    const indices = optionOf(options, 'indices')
    if (indices && !as(indices, 'ArrayExpression')) throw new CannotEdit('the indices are declared elsewhere')
    append(file, indices ?? options, indices ? entry : `indices: [${entry}]`)
  }

  dropIndex(index: Index): void {
    const { file } = this.#entity
    const [declared] = this.#indexes(index)
    const single = index.columns.length === 1 ? this.#column(index.columns[0] as string) : undefined
    const node = declared ?? (index.unique ? propertyOf(single?.options, 'unique') : undefined)
    if (node) remove(file, node)
    else if (index.columns.every((name) => this.#column(name)))
      throw new CannotEdit('its declaration is not found')
  }

  /** The decorators or entries that declare an index on these columns. */
  #indexes({ name, columns, unique }: Index): Node[] {
    const { file, class: node, options } = this.#entity
    const properties = columns.map((column) => this.#column(column)?.property)
    const lists = (list: Node | undefined): boolean =>
      sameList(elementsOf(as(list, 'ArrayExpression')).map(stringOf), properties)
    const saysUnique = (settings: Node): boolean => booleanOf(optionOf(settings, 'unique')) === true
    if (!node) {
      return [
        ...elementsOf(optionOf(options, 'indices')).filter((entry) => saysUnique(entry) === unique),
        ...(unique ? elementsOf(optionOf(options, 'uniques')) : []),
      ].filter((entry) => lists(optionOf(entry, 'columns')))
    }
    const isUnique = ({ callee, arguments: given }: CallNode): boolean =>
      originalName(file, callee) === 'Unique' || given.some(saysUnique)
    const namesIt = (argument: Node): boolean =>
      lists(argument) || (name !== undefined && stringOf(argument) === name)
    const field = columns.length === 1 ? this.#column(columns[0] as string)?.node : undefined
    const onClass = decoratorsOf(file, node, /^(Index|Unique)$/).filter((call) =>
      call.arguments.some(namesIt),
    )
    const all = [...onClass, ...decoratorsOf(file, field, /^(Index|Unique)$/)]
    return all.filter((call) => isUnique(call) === unique).map(({ decorator }) => decorator)
  }

  #properties(columns: readonly string[], entity: Entity = this.#entity): string[] {
    return columns.map((name) => {
      const column = findNamed(allColumns(entity), name)
      if (!column) throw new CannotEdit(`${entity.entityName} has no property for ${name}`)
      return column.property
    })
  }

  changeRelation(before: Reference, after: Reference, constraint: ForeignKey | undefined): void {
    const { file } = this.#entity
    const found = this.#relation(before.columns)
    if (!found) throw new CannotEdit('the entity has no such relation')
    if (found.oneToOne) throw new CannotEdit('TypeORM names the unique key of a one-to-one relation itself')
    const targets = this.#properties(after.targetColumns, this.context.entityOf(after.target))
    const name = constraint?.name
    const usual =
      name === undefined || name === this.context.namer?.('foreign', this.table.name, after.columns)
    const pinned = usual ? '' : `, foreignKeyConstraintName: ${file.quote(name)}`
    const indent = file.indentOf(found.joinCall ?? found.join ?? found.node)
    const parts = after.columns.map(
      (column, at) =>
        `\n${indent}${file.indentUnit}{ name: ${file.quote(column)}, referencedColumnName: ${file.quote(targets[at] as string)}${pinned} },`,
    )
    this.#setJoin(found.property, `[${parts.join('')}\n${indent}]`)
  }
}
