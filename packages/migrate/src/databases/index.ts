// The registry of databases.
import type { DialectName } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import type { CatalogData } from '../catalog/model.js'
import type { Database } from './database.js'
import { mysql } from './mysql/index.js'
import { postgres } from './postgres/index.js'
import { sqlite } from './sqlite/index.js'

export const databases: Readonly<Record<DialectName, Database>> = { postgres, mysql, sqlite }

export function catalogOf(data: CatalogData): Catalog {
  const database = databases[data.dialect]
  return { ...data, syntax: database.syntax(data), capabilities: database.capabilities(data) }
}
