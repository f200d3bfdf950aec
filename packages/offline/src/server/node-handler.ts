import { isBytes } from '@keywright/core/internal'
import type { IdFactory } from './factory.js'

// Types and not interfaces, which users' declaration files would have to name.

/** As much of Node's `IncomingMessage` as is used. */
type Incoming = {
  readonly url?: string | undefined
  readonly method?: string | undefined
  readonly headers: Readonly<Record<string, string | string[] | undefined>>
  readonly readableEnded: boolean
  /** Set by a body parser that came first, such as `express.json()`. */
  readonly body?: unknown
  iterator(options: { destroyOnReturn: boolean }): AsyncIterator<Uint8Array>
  resume(): unknown
}

type Outgoing = {
  writeHead(status: number, headers: Record<string, string>): unknown
  end(body: string): unknown
}

/** The factory as a handler for `node:http` and Express. */
export function nodeHandler(factory: IdFactory): (request: Incoming, response: Outgoing) => Promise<void> {
  return async (incoming, outgoing) => {
    const chunks = incoming.iterator({ destroyOnReturn: false })
    const request = requestOf(incoming, chunks)
    const response = request ? await factory(request) : new Response('', { status: 400 })
    const headers: Record<string, string> = {}
    response.headers.forEach((value, name) => {
      headers[name] = value
    })
    const body = await response.text()
    outgoing.writeHead(response.status, headers)
    outgoing.end(body)
    // Drops the rest of a refused body. Closing instead would cost a caller who is still sending the answer.
    await chunks.return?.()
    incoming.resume()
  }
}

/** `undefined` for what the Fetch API cannot express, such as the method TRACE. */
function requestOf(incoming: Incoming, chunks: AsyncIterator<Uint8Array>): Request | undefined {
  const { url = '/', method = 'GET' } = incoming
  const headers = Object.entries(incoming.headers)
    .filter(([name]) => !name.startsWith(':'))
    .map(([name, value]): [string, string] => [name, String(value)])
  try {
    const body = method === 'GET' || method === 'HEAD' ? null : bodyOf(incoming, chunks)
    return new Request(new URL(url, 'http://localhost'), {
      method,
      headers,
      body,
      duplex: 'half',
    } as RequestInit)
  } catch {
    return undefined
  }
}

function bodyOf({ readableEnded, body = '' }: Incoming, chunks: AsyncIterator<Uint8Array>): BodyInit {
  if (readableEnded) {
    return typeof body === 'string' || isBytes(body) ? (body as BodyInit) : JSON.stringify(body)
  }
  const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
    const { done, value } = await chunks.next()
    if (done) controller.close()
    else controller.enqueue(value)
  }
  return new ReadableStream({ pull }, { highWaterMark: 0 })
}
