export { type ErrorCode, KeywrightError } from './errors.js'
export type { Branded, KeyOf, KeyValue, Strategy } from './strategy.js'
