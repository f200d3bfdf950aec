import { columnOf, nameOf, sameTable } from '../../catalog/lookup.js'
import type { Index, Table } from '../../catalog/model.js'
import { columnList } from '../../catalog/standard-sql.js'
import { guard } from '../../changes/draft/guards.js'
import type { Edit } from '../../changes/draft/reshape.js'
import type { Step } from '../../changes/draft/step.js'
import { joinValues } from '../../changes/draft/work-tables.js'
import { describeEdit } from '../describe-edit.js'
import { keyIsRowid, rowidOf } from './create-table.js'
import { namesItself } from './redirected.js'
import type { SchemaObject } from './same-text.js'
import { syntax } from './syntax.js'

const { quote, literal } = syntax

export const LOCK = 'database write lock'

/** D1 has tables of its own, about which it lets no statement ask. */
const NOT_OF_D1 = "substr(m.name, 1, 4) <> '_cf_'"

/** The statements that replace one table. */
export class Rebuild {
  readonly table: Table
  readonly old: string
  readonly namesItself: boolean
  readonly #edit: Edit
  readonly #number: number
  readonly #order: readonly Edit[]

  constructor(edit: Edit, number: number, order: readonly Edit[]) {
    this.table = edit.before
    this.old = `keywright_old_${number}`
    this.namesItself = namesItself(edit.before)
    this.#edit = edit
    this.#number = number
    this.#order = order
  }

  /** A column, constraint, index, trigger or referring table that the plan has not seen would be lost. */
  sameShape(): Step {
    const { before } = this.#edit
    return guard(
      syntax,
      `Checks that ${before.name} is as it was when this was planned.`,
      `${before.name} has other columns, constraints, indexes, triggers or referring tables than this migration was made for. Generate it again.`,
      this.differences(),
    )
  }

  /** The query of that check. */
  differences(): string {
    const { before } = this.#edit
    const name = literal(before.name)
    const among = (parts: readonly { name?: string | undefined }[]): string =>
      `(${parts.map((part) => literal(part.name ?? '')).join(', ')})`
    const uniques = before.indexes.length - created(before).length
    // No pragma lists checks, so the word is counted.
    const checks = (before.definition ?? '').toLowerCase().split('check').length - 1
    const differences = [
      `select 1 where (select count(distinct id) from pragma_foreign_key_list(${name})) > ${before.foreignKeys.length}`,
      `select 1 where (select count(*) from pragma_index_list(${name}) where origin = 'u') > ${uniques}`,
      `select 1 from sqlite_master where name = ${name} collate nocase and type = 'table' and (length(sql) - length(replace(lower(sql), 'check', ''))) / 5 > ${checks}`,
      `select 1 from pragma_table_xinfo(${name}) where name not in ${among(before.columns)}`,
      `select 1 where (select count(*) from pragma_table_xinfo(${name})) <> ${before.columns.length}`,
      `select 1 from sqlite_master where type in ('index', 'trigger') and sql is not null and tbl_name = ${name} collate nocase and name not in ${among([...created(before), ...before.triggers])}`,
      `select 1 from sqlite_master as m, pragma_foreign_key_list(m.name) as k where m.type = 'table' and ${NOT_OF_D1} and k."table" = ${name} collate nocase and m.name not in ${among(this.#order.map((edit) => edit.before))}`,
    ]
    // D1 unites at most five selects.
    return `select 1 where ${differences.map((query) => `exists (${query})`).join('\n  or ')}`
  }

  /** The same check for SQL that runs on the very database it was planned for, where the text itself must be equal. */
  sameDefinition(): Step {
    const { before } = this.#edit
    const objects = `from sqlite_master where sql is not null and tbl_name = ${literal(before.name)} collate nocase`
    const count = 1 + created(before).length + before.triggers.length
    return guard(
      syntax,
      `Checks that ${before.name} is as it was when this was planned.`,
      `${before.name} has changed since this was printed. Run doctor again.`,
      `select 1 where (select count(*) <> ${count} or not max(sql = ${literal(before.definition ?? '')}) ${objects})`,
    )
  }

  strip(): string[] {
    const { before } = this.#edit
    return [
      ...before.triggers.map(({ name }) => `drop trigger ${quote(name)}`),
      ...created(before).map(({ name }) => `drop index ${quote(name as string)}`),
    ]
  }

  setAside(): string[] {
    const { before } = this.#edit
    return [
      `alter table ${quote(before.name)} rename to ${this.old}`,
      ...this.#forwardKeys(before).map(
        (columns, at) => `create index ${this.old}_${at} on ${this.old} (${columns})`,
      ),
    ]
  }

  /** Unique indexes come before the rows, as a foreign key may rest on one. */
  create(): string[] {
    const { after } = this.#edit
    return [
      after.definition as string,
      ...created(after).flatMap((index) => (index.unique ? createIndex(after, index) : [])),
      ...this.#forwardKeys(after).map(
        (columns, at) => `create index ${this.#workIndex(at)} on ${quote(after.name)} (${columns})`,
      ),
    ]
  }

  /** With `rollback`, a client that goes on after an error finds no old table to drop. */
  copy(onConflict: 'abort' | 'rollback'): Step {
    const { before, after } = this.#edit
    const { joins, values } = joinValues(syntax, this.#edit)
    const copied = after.columns.filter(
      ({ name, computed }) => !computed && (values.has(name) || columnOf(before, name)),
    )
    const pairs = copied.map(({ name }) => [quote(name), values.get(name) ?? `t.${quote(name)}`])
    const rowid = rowidOf(after)
    // Where the key is the rowid, the old rowid would overwrite it. A new key without values takes the rowids.
    const keyIsCopied = copied.some(({ name }) => name === after.primaryKey?.columns[0])
    if (rowid && rowid === rowidOf(before) && !(keyIsRowid(after) && keyIsCopied))
      pairs.push([rowid, `t.${rowid}`])
    const counts = (table: Table): boolean =>
      table.columns.some(({ generator }) => generator?.kind === 'auto-increment')
    const sql = [
      ...(counts(before) && counts(after)
        ? [
            `insert into sqlite_sequence (name, seq) select ${literal(after.name)}, seq from sqlite_sequence where name = '${this.old}'`,
          ]
        : []),
      // Either overrides a column's `on conflict replace`, which would drop rows.
      `insert or ${onConflict} into ${quote(after.name)} (${pairs.map(([name]) => name).join(', ')})
select ${pairs.map(([, value]) => value).join(', ')}\nfrom ${this.old} as t${joins}`,
    ]
    const reason = `Copies the rows of ${before.name} to its new table. ${describeEdit(this.#edit)}`
    return { kind: 'data', sql, reason, lock: LOCK, table: nameOf(before), rewrites: true }
  }

  /** Copies the rows of an old table that has the new shape already, if `condition` holds. */
  copyUnchanged(condition: string): string {
    const { before, after } = this.#edit
    const stored = after.columns.filter(({ computed }) => !computed)
    const names = stored.map(({ name }) => quote(name))
    // It must compile on the old shape too. Of two columns with one name, the first counts.
    const standIns = stored.flatMap(({ name }) => (columnOf(before, name) ? [] : `null as ${quote(name)}`))
    const rowid = keyIsRowid(after) ? undefined : rowidOf(after)
    const source = ['*', ...standIns, ...(rowid ? [`${rowid} as keywright_rowid`] : [])]
    const [targets, values] = rowid
      ? [
          [...names, rowid],
          [...names, 'keywright_rowid'],
        ]
      : [names, names]
    return `insert or abort into ${quote(after.name)} (${targets.join(', ')})
select ${values.join(', ')}\nfrom (select ${source.join(', ')} from ${this.old}) where ${condition}`
  }

  verify(): Step {
    const { before, after, values } = this.#edit
    const mapped = [...values.keys()].filter(
      (name) => columnOf(before, name)?.nullable && columnOf(after, name)?.nullable,
    )
    const counts = ['*', ...mapped.map(quote)].map((what) => `count(${what})`).join(', ')
    return guard(
      syntax,
      `Verifies that ${after.name} has every row and reference before the old table is dropped.`,
      `the copy of ${after.name} lacks rows or references.`,
      `select ${counts} from ${this.old} except select ${counts} from ${quote(after.name)}`,
    )
  }

  restore(): string[] {
    const { after } = this.#edit
    return [
      ...this.#forwardKeys(after).map((_columns, at) => `drop index ${this.#workIndex(at)}`),
      ...created(after).flatMap((index) => (index.unique ? [] : createIndex(after, index))),
      ...after.triggers.map(({ definition }) => definition),
    ]
  }

  #workIndex(at: number): string {
    return `keywright_new_${this.#number}_${at}`
  }

  /** References to rows that may come later. Without an index, enforcing one scans the table for every parent row. */
  #forwardKeys(table: Table): string[] {
    const later = this.#order.slice(0, this.#number)
    return table.foreignKeys
      .filter((key) => later.some(({ before }) => sameTable(before, key.target)))
      .map((key) => columnList(syntax, key.columns))
  }
}

/** The table with its indexes and triggers, as a rebuild creates them. */
export function objectsOf(table: Table): SchemaObject[] {
  return [
    { kind: 'table', name: table.name, text: table.definition ?? '' },
    ...created(table).map((index) => ({
      kind: 'index',
      name: index.name as string,
      text: createIndex(table, index),
    })),
    ...table.triggers.map(({ name, definition }) => ({ kind: 'trigger', name, text: definition })),
  ]
}

function created(table: Table): Index[] {
  return table.indexes.filter((index) => !index.constraint)
}

function createIndex(table: Table, { definition, name, columns }: Index): string {
  return (
    definition ??
    `CREATE UNIQUE INDEX ${quote(name as string)} ON ${quote(table.name)} (${columnList(syntax, columns)})`
  )
}
