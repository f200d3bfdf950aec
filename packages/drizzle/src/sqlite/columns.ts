import * as core from 'drizzle-orm/sqlite-core'
import { keyHelper } from '../columns/key-column.js'
import type { ColumnKit, TableHelpers } from '../columns/kits.js'
import type {
  Builders,
  KeyConfig,
  KeyHelper,
  KeyRefHelper,
  VersionConfig,
  VersionHelper,
} from '../columns/types.js'
import { versionHelper } from '../columns/version-column.js'
import { buildersIn } from '../hooks/builders.js'

const kit: ColumnKit = {
  dialect: 'sqlite',
  builders: buildersIn(core, 'SQLite'),
  tables: { ...core, table: core.sqliteTable } as unknown as TableHelpers,
  column: (name, sqlType) => core.customType({ dataType: () => sqlType })(name),
  integer: (name) => core.integer(name),
  generate: (column) => {
    column.autoIncrement = true
  },
}

interface SQLiteBuilders extends Builders {
  readonly custom: core.SQLiteCustomColumnBuilder<KeyConfig<this['name'], 'SQLiteCustomColumn', this['data']>>
  readonly version: core.SQLiteColumnBuilder<VersionConfig<this['name'], 'SQLiteInteger'>>
}

/** A column that `strategy` fills on insert. Add `.primaryKey()`, or `.unique()` for a second key. */
export const key = keyHelper(kit, 'key') as KeyHelper<SQLiteBuilders>

/** A column that holds another row's key, in that key's type. It is never filled in. */
export const keyRef = keyHelper(kit, 'keyRef') as KeyRefHelper<SQLiteBuilders>

/** The row's version: every update raises it by one, and a write that carries it is checked. */
export const version = versionHelper(kit) as VersionHelper<SQLiteBuilders>
