import type { Capabilities } from './capabilities.js'
import type { CatalogData } from './model.js'
import type { Syntax } from './syntax.js'

/** A database's schema, with how its server spells SQL and what it can do. */
export interface Catalog extends CatalogData {
  readonly syntax: Syntax
  readonly capabilities: Capabilities
}
