import type { Capabilities } from '../catalog/capabilities.js'
import type { Catalog } from '../catalog/catalog.js'
import type { CatalogData, CatalogDepth, Table } from '../catalog/model.js'
import type { Syntax } from '../catalog/syntax.js'
import type { Edit, Reshape } from '../changes/draft/reshape.js'
import type { Step } from '../changes/draft/step.js'
import type { MigrationConnection } from '../connection.js'
import type { Costing } from './costing.js'
import type { Examining } from './examining.js'
import type { CreateExecutor } from './executor.js'
import type { Journalling } from './generated.js'
import type { OnlinePlanner } from './online.js'
import type { Sampling } from './sampling.js'

/** All that migrations need to know of one kind of database. Most members come from the file of their name in its folder. */
export interface Database {
  // What is in the catalog, and in the rows?
  /** `schemas` names further schemas to read, where not all are read anyway. */
  introspect(
    connection: MigrationConnection,
    schemas: readonly string[],
    depth?: CatalogDepth,
  ): Promise<CatalogData>
  sampling(catalog: Catalog): Sampling
  examining(catalog: Catalog): Examining

  // What can this server do, and how is that spelled? A `Catalog` carries both answers.
  capabilities(catalog: CatalogData): Capabilities
  syntax(catalog: CatalogData): Syntax

  // Which steps reach a shape?
  /** Completes an edited table with the database's own definitions of it. */
  define(before: Table, after: Table): Table
  /** A sentence on each thing that only this database could not keep through an edit. */
  obstacles?(edit: Edit, catalog: Catalog): string[]
  readonly locking: LockingPlanner
  /** Absent where no change can run online. */
  readonly online?: OnlinePlanner

  // What do those steps cost the application and the server?
  readonly costing: Costing

  // How do those steps run?
  /** Takes the lock that one run holds, and returns its release; or `undefined` if another run has it. */
  lock(connection: MigrationConnection): Promise<(() => Promise<unknown>) | undefined>
  readonly executors: { readonly locking: CreateExecutor; readonly online?: CreateExecutor }
  readonly generated: Journalling
  /** Present where each update of a row logs all of it. */
  readonly bulk?: JournalBulk
}

/** SQL that keeps the large parts of an unfinished entry out of the row that each step updates. `id` is SQL too. */
export interface JournalBulk {
  /** Takes the journal's place after `from`. Its rows are whole, and `is_aside` is null unless they were put together. */
  readonly entries: string
  setRecordAside(id: string): string[]
  /** For an entry whose record is aside, and whose saved progress has its baseline. */
  setCountsAside(id: string): string[]
  putBack(id: string): string[]
}

/** How one database reaches a shape while the tables' writers wait. */
export interface LockingPlanner {
  steps(reshape: Reshape, catalog: Catalog): Step[]
  /** The steps as a file holds them: safe under a client that carries on after an error, or opens no transaction. */
  script(steps: readonly Step[], ownsTransaction: boolean): readonly Step[]
  /** What makes a script of steps one transaction. Absent where schema changes cannot roll back. */
  readonly transaction?: { readonly open: readonly string[]; readonly close: readonly string[] }
}
