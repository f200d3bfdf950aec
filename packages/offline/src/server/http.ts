import { isText } from '../protocol/fields.js'
import { isObject, WIRE_FORMAT } from '../protocol/messages.js'

const STATUS = {
  BAD_REQUEST: 400,
  FORMAT_TOO_NEW: 400,
  NOT_AUTHENTICATED: 401,
  NOT_AUTHORIZED: 403,
  NO_SUCH_ROUTE: 404,
  WRONG_METHOD: 405,
  KEYS_EXHAUSTED: 409,
  TOO_LARGE: 413,
  IDEMPOTENCY_KEY_REUSED: 422,
  TOO_MANY_REQUESTS: 429,
  SERVER_ERROR: 500,
  UNAVAILABLE: 503,
} as const

const NAME_LENGTH = 255

/** An error whose message is meant for the caller. */
export class HttpError extends Error {
  readonly response: () => Response

  constructor(code: keyof typeof STATUS, message: string, headers?: Record<string, string>) {
    super(message)
    this.response = () => json({ error: { code, message } }, STATUS[code], headers)
  }
}

export function badRequest(message: string): HttpError {
  return new HttpError('BAD_REQUEST', message)
}

export function json(body: unknown, status = 200, headers: Record<string, string> = {}): Response {
  return Response.json(body, {
    status,
    headers: { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff', ...headers },
  })
}

/**
 * The members of the request's JSON object, but `format`; none for no body. Reads no more than `limit` bytes,
 * whatever the headers say.
 */
export async function readBody(request: Request, limit: number): Promise<Record<string, unknown>> {
  const tooLarge = (): HttpError =>
    new HttpError('TOO_LARGE', `The body of this route holds at most ${limit} bytes. Send less at once.`)
  if (Number(request.headers.get('content-length')) > limit) throw tooLarge()
  const reader = request.body?.getReader()
  const decoder = new TextDecoder('utf-8', { fatal: true })
  let body: unknown
  try {
    let text = ''
    let bytes = 0
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      bytes += chunk.value.byteLength
      if (bytes > limit) throw tooLarge()
      text += decoder.decode(chunk.value, { stream: true })
    }
    body = JSON.parse((text + decoder.decode()).trim() || '{}')
  } catch (error) {
    throw error instanceof HttpError ? error : badRequest('The body is not JSON in UTF-8.')
  }
  if (isObject(body)) return withoutFormat(body)
  throw badRequest('The body must be a JSON object.')
}

/** A body that names no format is of the first, whatever the newest is. */
function withoutFormat({ format = 1, ...rest }: Record<string, unknown>): Record<string, unknown> {
  if (typeof format !== 'number' || !Number.isInteger(format) || format < 1) {
    throw badRequest(`"format" must be a whole number from 1, or left out.`)
  }
  if (format <= WIRE_FORMAT) return rest
  throw new HttpError('FORMAT_TOO_NEW', 'The client is of a later release. Upgrade Keywright on the server.')
}

/** Refuses an unknown member, as a misspelt one would silently get the default. */
export function onlyMembers(what: string, body: object, known: readonly string[]): void {
  if (Object.keys(body).every((name) => known.includes(name))) return
  throw badRequest(`${what} has an unknown member. It takes: ${known.join(', ')}.`)
}

/** A name that a caller chose: for itself, a request or an entity. */
export function readName(what: string, value: unknown): string {
  if (isText(value) && value !== '' && value.length <= NAME_LENGTH) return value
  throw badRequest(`${what} must be text of 1 to ${NAME_LENGTH} characters.`)
}
