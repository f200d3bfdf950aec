/** Does what each dialect's `getTableConfig` does, which could not be imported without loading all three. */
import { KeywrightError } from '@keywright/core'
import type { DialectName } from '@keywright/sql/internal'
import { type Column, getTableColumns, getTableName, type Table } from 'drizzle-orm'
import { drizzleChanged } from './changed.js'
import { kindsOf } from './database.js'

export type Named = { readonly name?: string | undefined }

interface DrizzleReference {
  readonly columns: readonly Named[]
  readonly foreignTable: Table
  readonly foreignColumns: readonly Column[]
}

export interface TableConfig {
  readonly schema?: string | undefined
  readonly primaryKeys: readonly { readonly columns: readonly Named[] }[]
  readonly uniqueConstraints: readonly { readonly columns: readonly Named[] }[]
  readonly indexes: readonly {
    readonly config: {
      readonly unique?: boolean
      readonly where?: unknown
      readonly columns: readonly object[]
    }
  }[]
  readonly foreignKeys: readonly { reference(): DrizzleReference }[]
}

interface ConstraintBuilder {
  build(table: Table): never
}

/** The last argument of `pgTable` and its siblings. */
type DeclareConstraints = (columns: unknown) => object

/** How the names of each dialect's classes begin. */
const FAMILIES: Readonly<Record<DialectName, string>> = { postgres: 'Pg', mysql: 'MySql', sqlite: 'SQLite' }

export function dialectOfTable(table: Table): DialectName | undefined {
  const kinds = kindsOf(table)
  return (Object.keys(FAMILIES) as DialectName[]).find((name) => kinds.includes(`${FAMILIES[name]}Table`))
}

export function configOf(table: Table): TableConfig {
  const dialect = dialectOfTable(table)
  if (!dialect) {
    throw new KeywrightError(
      'INVALID_OPTION',
      `"${getTableName(table)}" is no PostgreSQL, MySQL or SQLite table.`,
    )
  }
  const family = FAMILIES[dialect]
  const field = <T>(name: string): T | undefined => Reflect.get(table, Symbol.for(`drizzle:${name}`)) as T
  const ofColumns = field<TableConfig['foreignKeys']>(`${family}InlineForeignKeys`)
  if (!ofColumns) throw drizzleChanged('where a table keeps its foreign keys')

  const columns = dialect === 'postgres' ? field('ExtraConfigColumns') : getTableColumns(table)
  const declared = field<DeclareConstraints>('ExtraConfigBuilder')?.(columns) ?? []
  const builders: ConstraintBuilder[] = Object.values(declared).flat()
  const built = (kind: string): never[] =>
    builders
      .filter((builder) => kindsOf(builder).includes(`${family}${kind}Builder`))
      .map((builder) => builder.build(table))
  return {
    schema: field<string>('Schema'),
    primaryKeys: built('PrimaryKey'),
    uniqueConstraints: built('UniqueConstraint'),
    indexes: built('Index'),
    foreignKeys: [...Object.values(ofColumns), ...built('ForeignKey')],
  }
}
