import * as core from 'drizzle-orm/pg-core'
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
  dialect: 'postgres',
  builders: buildersIn(core, 'Pg'),
  tables: { ...core, table: core.pgTable } as unknown as TableHelpers,
  column: (name, sqlType) => core.customType({ dataType: () => sqlType })(name),
  integer: (name) => core.integer(name),
  generate: (column, sqlType) => {
    if (!/serial/i.test(sqlType)) column.generatedIdentity ??= { type: 'byDefault' }
  },
}

interface PgBuilders extends Builders {
  readonly custom: core.PgCustomColumnBuilder<KeyConfig<this['name'], 'PgCustomColumn', this['data']>>
  readonly version: core.PgColumnBuilder<VersionConfig<this['name'], 'PgInteger'>>
}

/** A column that `strategy` fills on insert. Add `.primaryKey()`, or `.unique()` for a second key. */
export const key = keyHelper(kit, 'key') as KeyHelper<PgBuilders>

/** A column that holds another row's key, in that key's type. It is never filled in. */
export const keyRef = keyHelper(kit, 'keyRef') as KeyRefHelper<PgBuilders>

/** The row's version: every update raises it by one, and a write that carries it is checked. */
export const version = versionHelper(kit) as VersionHelper<PgBuilders>
