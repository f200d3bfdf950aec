export type { ExternalId, Handle, KeyMap, Resolved, Revisions, SyncHandle } from './handle.js'
