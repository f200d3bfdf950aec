export { CLOSES_TABLES } from '../catalog/access.js'
export type { Catalog } from '../catalog/catalog.js'
export {
  columnOf,
  findColumn,
  findTable,
  label,
  nameOf,
  sameTable,
  tableAt,
  typedName,
  typedTable,
} from '../catalog/lookup.js'
export { staleViews } from '../catalog/materialized-views.js'
export type * from '../catalog/model.js'
export { elementOf, familyOf, integerRange, isArray, isWide, sameType } from '../catalog/types.js'
export type { TableChange, TreeNode } from '../changes/draft/draft.js'
export type { Stage, Step } from '../changes/draft/step.js'
export {
  type AnyChange,
  type ChangeRequest,
  changeOf,
  changes,
} from '../changes/index.js'
export type * from '../changes/request.js'
export type { Flag } from '../changes/usage.js'
export { roleOfKeys } from '../changes/versions/version-trigger.js'
export type { MigrationConnection } from '../connection.js'
export type { Pause } from '../databases/costing.js'
export { catalogOf } from '../databases/index.js'
export * from '../databases/online.js'
export { diagnose } from '../doctor/diagnose.js'
export * from '../doctor/model.js'
export { type Impact, impactOf } from '../plan/impact.js'
export type * from '../plan/model.js'
export { planChange } from '../plan/plan-change.js'
export { suffixOfMigration } from '../plan/plan-online.js'
export * from '../plan/render.js'
export * from '../plan/suspects/model.js'
export { unrenamedTables, writtenColumns } from '../plan/workload.js'
export * from '../run/apply.js'
export { asMigration, withTimeouts } from '../run/generated.js'
export type * from '../run/model.js'
export { hasCutOver } from '../run/phases.js'
export { planAhead, prepareChange } from '../run/prepare.js'
export { introspect } from '../run/read-catalog.js'
export * from '../run/status.js'
