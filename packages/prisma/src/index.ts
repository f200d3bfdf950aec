export { defineKeywright } from './keywright.js'
export type { Keys, Keywright } from './types.js'
