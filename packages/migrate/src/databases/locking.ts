import type { Catalog } from '../catalog/catalog.js'
import type { Edit, Reshape } from '../changes/draft/reshape.js'
import type { Step } from '../changes/draft/step.js'

/** How one database reaches a shape while the tables' writers wait. */
export interface LockingPlanner {
  steps(reshape: Reshape, catalog: Catalog): Step[]
  /** What the user has to know of how this database makes the edits. */
  notes?(edits: readonly Edit[]): string[]
  /** What makes a script of steps one transaction. Absent where schema changes cannot roll back. */
  readonly transaction?: { readonly open: readonly string[]; readonly close: readonly string[] }
}
