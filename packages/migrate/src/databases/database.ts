import type { Capabilities } from '../catalog/capabilities.js'
import type { Catalog } from '../catalog/catalog.js'
import type { CatalogData, CatalogDepth, Table } from '../catalog/model.js'
import type { Syntax } from '../catalog/syntax.js'
import type { Edit, Reshape } from '../changes/draft/reshape.js'
import type { Step } from '../changes/draft/step.js'
import type { MigrationConnection } from '../connection.js'
import type { Examining } from './examining.js'
import type { CreateExecutor } from './executor.js'
import type { OnlinePlanner } from './online.js'
import type { Sampling } from './sampling.js'

/** All that migrations need to know of one kind of database. */
export interface Database {
  /** `schemas` names further schemas to read, where not all are read anyway. */
  introspect(
    connection: MigrationConnection,
    schemas: readonly string[],
    depth?: CatalogDepth,
  ): Promise<CatalogData>
  syntax(catalog: CatalogData): Syntax
  capabilities(catalog: CatalogData): Capabilities
  sampling(catalog: Catalog): Sampling
  examining(catalog: Catalog): Examining
  /** Completes an edited table with the database's own definitions of it. */
  define(before: Table, after: Table): Table
  /** A sentence on each thing that only this database could not keep through an edit. */
  obstacles?(edit: Edit, catalog: Catalog): string[]
  /** What the user has to know of how this database makes the edits under locks. */
  notes?(edits: readonly Edit[]): string[]
  /** Puts a reshape into steps. */
  steps(reshape: Reshape, catalog: Catalog, syntax: Syntax): Step[]
  /** Absent where no change can run online. */
  readonly online?: OnlinePlanner
  /** Takes the lock that one run holds, and returns its release; or `undefined` if another run has it. */
  lock(connection: MigrationConnection): Promise<(() => Promise<unknown>) | undefined>
  /** How the steps of a locking change run here, and those of an online one where there is such a thing. */
  readonly executors: { readonly locking: CreateExecutor; readonly online?: CreateExecutor }
}
