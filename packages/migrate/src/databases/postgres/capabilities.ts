import type { TableName } from '@keywright/sql/internal'
import type { Capabilities } from '../../catalog/capabilities.js'
import type { CatalogData } from '../../catalog/model.js'
import { access } from './access.js'
import { generators } from './generators.js'
import { ownTriggers } from './own-triggers.js'
import { syntax } from './syntax.js'

export function capabilities({ version: [major], collations = [] }: CatalogData): Capabilities {
  return {
    enforcesTypes: true,
    collatesByRewrite: true,
    padsChar: true,
    ignoresCase: ({ type, collation }) =>
      type === 'citext' || collations.some(({ name, deterministic }) => name === collation && !deterministic),
    bytewise: ({ type }) => (type === 'citext' ? { type: 'text', collation: '"C"' } : { collation: '"C"' }),
    foreignKeysCanClearSomeColumns: major >= 15,
    generatorNeeds: 'nothing',
    generators,
    ownTriggers,
    tracksDependencies: true,
    hiddenRows,
    access,
  }
}

function hiddenRows(tables: readonly TableName[]): string {
  const names = [...new Set(tables.map(syntax.table))].map(syntax.literal).join(', ')
  return `select "table" from unnest(array[${names}]::text[]) as "table" where row_security_active("table")`
}
