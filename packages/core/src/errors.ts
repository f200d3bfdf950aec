/** What went wrong. Codes are stable, and new ones may be added; docs/errors.md explains each. */
export type ErrorCode =
  | 'INVALID_KEY'
  | 'INVALID_OPTION'
  | 'STALE_VERSION'
  | 'ALREADY_EXISTS'
  | 'NOT_FOUND'
  | 'VERSION_REQUIRED'
  | 'RETRY_TRANSACTION'
  | 'KEYS_EXHAUSTED'
  | 'NOT_CONNECTED'
  | 'NOT_AUTHORIZED'
  | 'NOT_SET_UP'
  | 'UNSAFE_NUMBER'
  | 'UNSAFE_WRITE'
  | 'UNSUPPORTED'
  | 'FORMAT_TOO_NEW'
  | 'MIGRATION_REFUSED'
  | 'MIGRATION_FAILED'

/** The row that an error is about, as far as it is known. */
export interface ErrorDetails {
  readonly cause?: unknown
  readonly entity?: string
  /** The row's primary key, by property name. */
  readonly key?: Readonly<Record<string, unknown>>
  readonly expectedVersion?: number
  readonly currentVersion?: number
}

const BRAND: symbol = Symbol.for('keywright.error')

/** The one error class. Branch on `code`; the message says what to do and may change. */
export class KeywrightError extends Error {
  override readonly name: string = 'KeywrightError'
  declare readonly code: ErrorCode
  declare readonly entity?: string
  declare readonly key?: Readonly<Record<string, unknown>>
  declare readonly expectedVersion?: number
  declare readonly currentVersion?: number

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    const { cause, ...row } = details
    super(message, cause === undefined ? undefined : { cause })
    Object.assign(this, { code }, row)
    Object.defineProperty(this, BRAND, { value: true })
  }

  /** `instanceof` also accepts errors thrown by another copy of this package. */
  static override [Symbol.hasInstance](value: unknown): value is KeywrightError {
    return typeof value === 'object' && value !== null && BRAND in value
  }
}
