export type { KeyOptions, VersionOptions } from '../columns/options.js'
export { type KeyBuilder, type KeyRefBuilder, key, keyRef, type VersionBuilder, version } from './columns.js'
