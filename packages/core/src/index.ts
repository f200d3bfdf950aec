export { type Boundary, boundary } from './boundary/boundary.js'
export type { KeyCodec } from './boundary/codec.js'
export { confirmationCode } from './boundary/confirmation-code.js'
export { type PublicId, publicId } from './boundary/public-id.js'
export { custom } from './custom.js'
export { type Derived, derived } from './derived/derived.js'
export { type DerivedUuid, derivedUuid } from './derived/derived-uuid.js'
export { readBuckets } from './derived/read-buckets.js'
export { type ReverseTicks, reverseTicks } from './derived/reverse-ticks.js'
export { type ErrorCode, KeywrightError } from './errors.js'
export { etag, httpStatus, ifMatch } from './http.js'
export { appId, hilo, identity, localId, partitioned, pooled } from './integer/counters.js'
export { flake53 } from './integer/flake53.js'
export { snowflake } from './integer/snowflake.js'
export type { SnowflakeLayout } from './integer/snowflake-layout.js'
export { tsid, type WideStrategy } from './integer/tsid.js'
export { cuid2 } from './random-text/cuid2.js'
export { nanoid } from './random-text/nanoid.js'
export { resetAfterSnapshot } from './reset.js'
export type {
  Branded,
  KeyRange,
  KeySchema,
  KeyValue,
  NodeKeyParts,
  Strategy,
  TimeStrategy,
} from './strategy.js'
export { type TypeIdParts, typeid } from './uuid/typeid.js'
export { ulid } from './uuid/ulid.js'
export { uuidv4 } from './uuid/uuidv4.js'
export { uuidv6 } from './uuid/uuidv6.js'
export { uuidv7 } from './uuid/uuidv7.js'
export { uuidv8 } from './uuid/uuidv8.js'
