// A key that gets another JavaScript type breaks code which no migration can see, so a plan says that first.
import { definitionOf, type ValueType } from '@keywright/core/internal'
import {
  type Column,
  columnOf,
  isWide,
  label,
  type Plan,
  sameTable,
  type TableChange,
  unrenamedTables,
} from '@keywright/migrate/internal'
import { declaredAnew } from '../orms/edit-schema.js'
import { sameType, sqlTypeOf } from '../orms/sql-type.js'
import { paragraph } from '../terminal/prose.js'
import type { Page } from '../terminal/terminal.js'
import type { Workspace } from './workspace.js'

export interface TypeChange {
  readonly table: string
  readonly column: string
  readonly from: ValueType
  readonly to: ValueType
  /** What stops working in the application. */
  readonly breaks: readonly string[]
  /** The strategies whose keys have the old type, as `--to` takes them. */
  readonly keptBy: readonly string[]
}

const BREAKS: Readonly<Record<ValueType, readonly string[]>> = {
  bigint: ['JSON.stringify throws on a bigint, so responses, sessions and caches that hold a key fail'],
  string: ['JSON responses hold a string, and arithmetic and sorting treat keys as text'],
  number: ['JSON gets a number, and code that calls string or bigint operations on a key fails'],
}

const KEPT_BY: Readonly<Record<ValueType, readonly string[]>> = {
  // A counter whose keys are numbers stays in an `int` column, which is no help to a key that needs room.
  number: ['flake53'],
  bigint: ['tsid', 'snowflake', 'hilo'],
  string: ['tsid({ as: "string" })', 'flake53({ as: "string" })'],
}
const KEEP_TEXT: readonly string[] = ['uuidv7', 'ulid', 'cuid2', 'nanoid']

/** The primary keys that the plan gives another JavaScript type. Without an ORM, a `bigint` column's is not known. */
export function typeChangesOf(workspace: Workspace, plan: Plan): TypeChange[] {
  return declaredAnew(plan).flatMap((change) =>
    change.before.columns.flatMap((old): TypeChange[] => {
      const [from, to] = typesOf(workspace, change, old)
      if (!from || !to || from === to) return []
      const compared = `Types, validators, === and Map keys that expect a ${from} no longer match`
      const keptBy = isInteger(old) ? KEPT_BY[from] : KEEP_TEXT
      return [
        {
          table: label(change.before),
          column: old.name,
          from,
          to,
          breaks: [...BREAKS[to], compared],
          keptBy,
        },
      ]
    }),
  )
}

function isInteger({ type }: Column): boolean {
  return sqlTypeOf(type).name.endsWith('int')
}

/** A column's type before and after. Nothing for one that is no key of its own. */
function typesOf(
  { orm, planOptions, request }: Workspace,
  { before, after, roles }: TableChange,
  old: Column,
): (ValueType | undefined)[] {
  const column = after.columns.find(({ name }) => name === old.name)
  const role = Object.hasOwn(roles, old.name) ? roles[old.name] : undefined
  const isKey = role ? role === 'key' : before.primaryKey?.columns.includes(old.name)
  if (!column || !isKey) return []
  const wide = orm.schema?.wideIntegers
  const plain = (each: Column): ValueType | undefined => {
    if (!isInteger(each)) return 'string'
    return sqlTypeOf(each.type).name === 'bigint' ? wide?.column : 'number'
  }
  const held = (strategy: Parameters<typeof definitionOf>[0]): ValueType => {
    const { valueType } = definitionOf(strategy)
    return valueType === 'bigint' ? (wide?.key ?? valueType) : valueType
  }
  const declared = planOptions.declared?.find(
    (each) => each.column === old.name && sameTable(each.table, before),
  )
  const from = declared?.valueType ?? (declared?.strategy ? held(declared.strategy) : plain(old))
  const strategy = role === 'key' ? request.target?.strategy : declared?.strategy
  if (role !== 'key' && sameType(old.type, column.type)) return []
  return [from, strategy ? held(strategy) : plain(column)]
}

/** Without an ORM: the keys that become 64-bit integers. */
export function unknownWideKeys({ orm }: Workspace, plan: Plan): string[] {
  if (orm.schema) return []
  return unrenamedTables(plan).flatMap(({ before, after, roles }) =>
    before.columns.flatMap((old) => {
      const column = columnOf(after, old.name)
      const isOwnKey = before.primaryKey?.columns.includes(old.name) && !Object.hasOwn(roles, old.name)
      return isOwnKey && column && isWide(column) && !isWide(old) ? label(before, old.name) : []
    }),
  )
}

/** The lines that head a plan. */
export function typeChangeLines(changes: readonly TypeChange[], { colors, width }: Page): string[] {
  const groups = new Map<string, TypeChange[]>()
  for (const change of changes) {
    const kind = [change.from, change.to, change.keptBy].join()
    groups.set(kind, [...(groups.get(kind) ?? []), change])
  }
  return [...groups.values()].flatMap((group) => {
    const { from, to, breaks, keptBy } = group[0] as TypeChange
    const keys = group.map(({ table, column }) => `${table}.${column}`).join(', ')
    const choices = keptBy.map((code) => `--to ${code.includes('(') ? `'${code}'` : code}`)
    const headline = `The JavaScript type of ${keys} changes from ${from} to ${to}, for old rows and references too.`
    const remedy = `To keep a ${from}, use adopt or rekey with ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(choices)}`
    return [
      ...paragraph('  ', colors.bold(colors.yellow(headline)), width),
      ...[...breaks, remedy].flatMap((sentence) => paragraph('  - ', `${sentence}.`, width)),
    ]
  })
}
