export type { Application, ExternalId, Handle, KeyMap, Resolved, Revisions } from '@keywright/sql'
export { keywright, type Prisma8Options, withKeywright } from './client/keywright.js'
export {
  bigIntStringColumn,
  type KeywrightExtension,
  keywrightExtension,
  keywrightGen,
} from './contract/extension.js'
export type { CodecTypes } from './contract/int8-string.js'
export type { Keywright, Prisma8Types } from './types.js'
