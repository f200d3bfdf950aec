// The database behind the tests of the planner and the schema editors, as a catalog. No server is involved.
import { type Catalog, type Column, catalogOf, type Table } from '@keywright/migrate/internal'
import type { DialectName } from '@keywright/sql/internal'

const VERSIONS = { postgres: [17, 0], mysql: [8, 4], sqlite: [3, 45] } as const

/** `users`, their `posts`, and the `revisions` of posts, which have another system's key in `code`. */
export function shop(dialect: DialectName): Catalog {
  const int = dialect === 'mysql' ? 'int' : 'integer'
  const text = dialect === 'mysql' ? 'varchar(191)' : 'text'
  const column = (name: string, type: string): Column => ({ name, type, nullable: false })

  const table = (name: string, columns: Column[], rest: Partial<Table> = {}): Table => {
    const all = [{ ...column('id', int), ...counter(dialect, name) }, ...columns]
    const lines = all.map(
      (each) => `${each.name} ${each.type} ${each.generator ? 'primary key' : 'not null'}`,
    )
    return {
      name,
      columns: all.map((each) => ({ ...each, definition: `\`${each.name}\` ${each.type} NOT NULL` })),
      primaryKey: { name: dialect === 'postgres' ? `${name}_pkey` : undefined, columns: ['id'] },
      indexes: [],
      foreignKeys: [],
      checks: [],
      triggers: [],
      definition: `create table ${name} (${lines.join(', ')})`,
      ...rest,
    }
  }

  const author = {
    name: 'posts_user_id_fkey',
    columns: ['user_id'],
    target: { name: 'users' },
    targetColumns: ['id'],
    onDelete: 'cascade',
    onUpdate: 'no action',
  } as const
  const byCode = { name: 'by_code', columns: ['code'], unique: false, constraint: false, computed: false }

  return catalogOf({
    dialect,
    product: dialect,
    version: VERSIONS[dialect],
    schema: dialect === 'postgres' ? 'public' : 'main',
    dependents: [],
    tables: [
      table('users', [column('tenant_id', int), column('name', text)]),
      table('posts', [column('user_id', int)], { foreignKeys: [author] }),
      table('revisions', [column('code', text)], { indexes: [byCode] }),
    ],
  })
}

function counter(dialect: DialectName, table: string): Partial<Column> {
  if (dialect !== 'postgres') return { generator: { kind: dialect === 'mysql' ? 'auto-increment' : 'rowid' } }
  const sequence = { name: `${table}_id_seq` }
  return {
    default: `nextval('${sequence.name}'::regclass)`,
    generator: { kind: 'serial', sequence, always: false, owned: true, options: '', grants: [] },
  }
}
