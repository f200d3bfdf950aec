import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'

/** A local server that speaks a hosted service's protocol, in front of one database of the harness. */
export interface StandIn {
  /** Such as `127.0.0.1:4000`. */
  readonly host: string
  stop(): Promise<void>
}

export interface Answer {
  readonly status?: number
  readonly body: unknown
}

/** Answers each JSON request with JSON, on a free port. */
export async function serveJson(
  answer: (body: any) => Promise<Answer>,
  cleanUp: () => Promise<unknown>,
): Promise<StandIn & { server: Server }> {
  const server = createServer(async (request, response) => {
    const { status = 200, body } = await json(request)
      .then(answer)
      .catch((error): Answer => ({ status: 500, body: { message: `The stand-in failed: ${error.stack}` } }))
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    server,
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.close()
      server.closeAllConnections()
      await cleanUp()
    },
  }
}
