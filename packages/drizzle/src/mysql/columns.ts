import * as core from 'drizzle-orm/mysql-core'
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
  dialect: 'mysql',
  builders: buildersIn(core, 'MySql'),
  tables: { ...core, table: core.mysqlTable } as unknown as TableHelpers,
  column: (name, sqlType) => core.customType({ dataType: () => sqlType })(name),
  integer: (name) => core.int(name),
  generate: (column) => {
    column.autoIncrement = true
  },
}

interface MySqlBuilders extends Builders {
  readonly custom: core.MySqlCustomColumnBuilder<KeyConfig<this['name'], 'MySqlCustomColumn', this['data']>>
  readonly version: core.MySqlColumnBuilder<VersionConfig<this['name'], 'MySqlInt'>>
}

/** A column that `strategy` fills on insert. Add `.primaryKey()`, or `.unique()` for a second key. */
export const key = keyHelper(kit, 'key') as KeyHelper<MySqlBuilders>

/** A column that holds another row's key, in that key's type. It is never filled in. */
export const keyRef = keyHelper(kit, 'keyRef') as KeyRefHelper<MySqlBuilders>

/** The row's version: every update raises it by one, and a write that carries it is checked. */
export const version = versionHelper(kit) as VersionHelper<MySqlBuilders>
