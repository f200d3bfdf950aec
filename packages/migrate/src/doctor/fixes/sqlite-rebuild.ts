import type { Table } from '../../catalog/model.js'
import { bare } from '../../catalog/sql-text/tokens.js'
import { rowidOf } from '../../databases/sqlite/create-table.js'
import { syntax, tokenize } from '../../databases/sqlite/syntax.js'

const OLD = 'keywright_before_fix'

interface Redefinition {
  readonly table: Table
  /** Its new `create table` statement. */
  readonly definition: string
}

/**
 * Statements that give tables new definitions, and keep their rows, rowids, indexes and triggers. Under the two
 * pragmas, views and other tables' foreign keys stay with the name, and no delete cascades.
 */
export function rebuildTables(rebuilds: readonly Redefinition[], guards: readonly string[] = []): string[] {
  const statements = rebuilds.flatMap(({ table, definition }) => {
    const name = syntax.table(table)
    const stored = table.columns.filter(({ computed }) => computed === undefined)
    const rowid = stored.some(({ generator }) => generator) ? undefined : rowidOf(table)
    const columns = [...(rowid ? [rowid] : []), ...stored.map((column) => syntax.quote(column.name))].join(
      ', ',
    )
    const counts = stored.some(({ generator }) => generator?.kind === 'auto-increment')
    return [
      `alter table ${name} rename to ${OLD}`,
      bare(definition, tokenize),
      ...(counts
        ? [`update sqlite_sequence set name = ${syntax.literal(table.name)} where name = '${OLD}'`]
        : []),
      `insert or rollback into ${name} (${columns}) select ${columns} from ${OLD}`,
      `drop table ${OLD}`,
      ...[...table.indexes.filter(({ constraint }) => !constraint), ...table.triggers].map(
        ({ definition: sql = '' }) => bare(sql, tokenize),
      ),
    ]
  })
  return [
    'pragma foreign_keys = off',
    // The pragma above does nothing inside a transaction, such as a migrator's.
    syntax.guard(
      'select 1 from pragma_foreign_keys where foreign_keys',
      'Keywright: run this outside a transaction.',
    ),
    'begin immediate',
    'pragma legacy_alter_table = on',
    ...guards,
    ...statements,
    'pragma legacy_alter_table = off',
    'commit',
    'pragma foreign_keys = on',
  ]
}
