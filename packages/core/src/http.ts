import { KeywrightError } from './errors.js'

/** The `ETag` header for a row's version. */
export function etag(version: number): string {
  if (Number.isSafeInteger(version) && version >= 0) return `"${version}"`
  throw new KeywrightError('INVALID_OPTION', "etag() needs a row's version. Check that the query selects it.")
}

/**
 * The version in an `If-Match` header. Throws `VERSION_REQUIRED` unless the header names exactly one tag, so `*`
 * cannot switch the check off, and `STALE_VERSION` for a tag that `etag` did not make. When proxies compress, they
 * weaken a tag or add the coding to it, as in `"3-gzip"`; both pass.
 */
export function ifMatch(header: string | readonly string[] | null | undefined): number {
  const tag = String(header ?? '').trim()
  if (tag === '' || tag === '*' || tag.includes(',')) {
    throw new KeywrightError('VERSION_REQUIRED', 'Send If-Match with the one ETag that you last read.')
  }
  const sent = tag.slice(0, 100).replace(/[-;+]+(gzip|br|zstd|deflate|compress)\b/gi, '')
  const digits = /^(?:W\/)?("?)(0|[1-9]\d{0,9})\1$/.exec(sent)?.[2]
  // Versions are int columns, and some databases fail on a comparison with a larger number.
  if (digits && Number(digits) < 2 ** 31) return Number(digits)
  throw new KeywrightError(
    'STALE_VERSION',
    'If-Match names no version of this resource. Read it again for its ETag.',
  )
}

/** The status for an error that the client caused, or `undefined` for any other error. */
export function httpStatus(error: unknown): 404 | 409 | 412 | 428 | undefined {
  // A version with `errors: "prisma"` fails with Prisma's error, whose cause is ours.
  const { code, cause } = (error ?? {}) as { code?: unknown; cause?: unknown }
  const own = code === 'P2025' ? cause : error
  switch (own instanceof KeywrightError && own.code) {
    case 'NOT_FOUND':
    case 'INVALID_KEY':
      return 404
    case 'ALREADY_EXISTS':
    case 'RETRY_TRANSACTION':
      return 409
    case 'STALE_VERSION':
      return 412
    case 'VERSION_REQUIRED':
      return 428
    default:
      return undefined
  }
}
