export type { ExternalId, Handle, KeyMap, Resolved, Revisions, SyncHandle } from './handle.js'
export type { Application } from './lease/apps.js'
