export type { Application, ExternalId, Handle, KeyMap, Resolved, Revisions, SyncHandle } from '@keywright/sql'
export { keywright, keywrightOf, withKeywright } from './keywright.js'
export type { DrizzleDatabase, DrizzleTypes, Keywright } from './types.js'
