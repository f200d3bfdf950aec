import { type Definition, definitionOf } from '@keywright/core/internal'
import type { Dialect } from '@keywright/sql/internal'
import * as keywright from 'keywright'
import type { ColumnSpec, Runtime, SchemaSpec } from './spec.ts'

/** A spec with its defaults filled in and its strategies made. Parents come before their children. */
export type Schema = Readonly<Record<string, Entity>>

export interface Entity {
  readonly name: string
  readonly table: string
  readonly columns: readonly Column[]
  readonly primaryKey: readonly Column[]
  readonly version: Column | undefined
  /** The entity's side of it is the property `parent`. */
  parent: Relation | undefined
  readonly children: Relation[]
}

export interface Relation {
  readonly parent: Entity
  readonly child: Entity
  /** The child's columns, in the order of the parent's primary key. */
  readonly columns: readonly Column[]
  /** The parent's property that lists these children. */
  readonly list: string
}

export interface Column {
  readonly kind: ColumnSpec['kind']
  readonly property: string
  readonly column: string
  readonly primary: boolean
  readonly unique: boolean
  readonly nullable: boolean
  readonly required: boolean
  /** What the column holds; `length` goes with `text`. */
  readonly storage: Definition['column'] | { kind: 'timestamp' }
  /** Whether the database fills it in: `serial`, or a key of `identity()`. */
  readonly autoIncrement: boolean
  readonly strategy: keywright.Strategy | undefined
  /** The strategy's text, if a Prisma annotation can hold it. Otherwise pass `strategy` through `use(...)`. */
  readonly annotation: string | undefined
}

const STORAGE: Partial<Record<ColumnSpec['kind'], Column['storage']>> = {
  version: { kind: 'int32' },
  serial: { kind: 'int32' },
  int: { kind: 'int32' },
  bigint: { kind: 'int64' },
  text: { kind: 'text', length: 191 },
  timestamp: { kind: 'timestamp' },
}

export function resolveSchema(spec: SchemaSpec, runtime: Runtime = {}): Schema {
  const schema: Record<string, Entity> = {}
  for (const [name, { table, columns: specs, primaryKey = ['id'], parent }] of Object.entries(spec)) {
    const columns = Object.entries(specs).map(([property, column]) =>
      resolveColumn(property, column, primaryKey.includes(property), runtime),
    )
    const pick = (properties: readonly string[]) =>
      properties.map((property) => columns.find((column) => column.property === property)!)
    const child: Entity = {
      name,
      table: table ?? name.toLowerCase(),
      columns,
      primaryKey: pick(primaryKey),
      version: columns.find((column) => column.kind === 'version'),
      parent: undefined,
      children: [],
    }
    schema[name] = child
    if (!parent) continue
    const list = `${name[0]!.toLowerCase()}${name.slice(1)}List`
    child.parent = { parent: schema[parent.entity]!, child, columns: pick(parent.properties), list }
    child.parent.parent.children.push(child.parent)
  }
  return schema
}

function resolveColumn(property: string, spec: ColumnSpec, primary: boolean, runtime: Runtime): Column {
  const strategy = spec.strategy === undefined ? undefined : strategyOf(spec.strategy, runtime)
  const definition = strategy && definitionOf(strategy)
  return {
    kind: spec.kind,
    property,
    column: spec.column ?? property,
    primary,
    unique: spec.unique ?? false,
    nullable: spec.nullable ?? !(primary || spec.kind === 'key' || spec.kind === 'version'),
    required: spec.required ?? false,
    storage: definition?.column ?? STORAGE[spec.kind]!,
    autoIncrement: spec.kind === 'serial' || (spec.kind === 'key' && definition?.source.kind === 'database'),
    strategy,
    annotation: /\b(node|clock|custom|runtime)\b/.test(spec.strategy ?? '') ? undefined : spec.strategy,
  }
}

/** Evaluates the text of one of our own specs. */
function strategyOf(text: string, runtime: Runtime): keywright.Strategy {
  const scope = { ...keywright, runtime, clock: () => Date.now() + (runtime.skewMs ?? 0) }
  return new Function('scope', `with (scope) return ${text}`)(scope)
}

/** The script that creates a schema's tables. */
export function tablesScript(schema: Schema, dialect: Dialect): string {
  const list = (columns: readonly Column[]) => columns.map(({ column }) => dialect.quote(column)).join(', ')
  const create = ({ table, columns, primaryKey, parent }: Entity) => {
    const lines = columns.map((column) => `${dialect.quote(column.column)} ${columnSql(column, dialect)}`)
    // As the ORMs make it. Without the word, SQLite gives out the number of a deleted last row again.
    const counted = dialect.name === 'sqlite' && primaryKey.length === 1 && primaryKey[0]!.autoIncrement
    lines.push(`primary key (${list(primaryKey)}${counted ? ' autoincrement' : ''})`)
    if (parent) {
      const referenced = `${dialect.quote(parent.parent.table)} (${list(parent.parent.primaryKey)})`
      lines.push(`foreign key (${list(parent.columns)}) references ${referenced}`)
    }
    return `create table ${dialect.quote(table)} (${lines.join(', ')})`
  }
  return Object.values(schema).map(create).join(';\n')
}

function columnSql({ storage, kind, nullable, unique, autoIncrement }: Column, dialect: Dialect): string {
  const type =
    storage.kind === 'timestamp'
      ? { postgres: 'timestamptz(3)', mysql: 'datetime(3)', sqlite: 'datetime' }[dialect.name]
      : dialect.columnType(storage)
  const generated = {
    postgres: `${type} generated by default as identity`,
    mysql: `${type} auto_increment`,
    sqlite: 'integer',
  }[dialect.name]
  const clauses = [!nullable && 'not null', kind === 'version' && 'default 1', unique && 'unique']
  return [autoIncrement ? generated : type, ...clauses].filter(Boolean).join(' ')
}
