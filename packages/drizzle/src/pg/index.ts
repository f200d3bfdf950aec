export type { KeyConfig, KeyMethods, VersionConfig } from '../columns/types.js'
export { key, keyRef, version } from './columns.js'
