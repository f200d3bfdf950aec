export { keywright } from './keywright.js'
export type { DrizzleDatabase, DrizzleTypes, Keywright, KeywrightOptions } from './types.js'
