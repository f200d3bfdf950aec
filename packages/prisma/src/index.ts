export type { Application, ExternalId, Handle, KeyMap, Resolved, Revisions } from '@keywright/sql'
export { defineKeywright } from './keywright.js'
export type { Keys, Keywright, PrismaTypes } from './types.js'
