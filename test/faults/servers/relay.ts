import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { onTestFinished } from 'vitest'

/** Sees one connection's traffic. */
export interface Watcher {
  request(chunk: Buffer): void
  /** `true` cuts the connection in place of passing the reply on. */
  cuts(reply: Buffer): boolean
}

/** A loopback port, a socket file, or nowhere. */
type Target = number | string | undefined

/** A loopback port that leads to another, like the address that moves in a failover. */
export class Relay {
  port = 0
  readonly #sockets = new Set<Socket>()
  #target: Target

  static async to(target: Target, watch?: () => Watcher): Promise<Relay> {
    const relay = new Relay()
    relay.#target = target
    const server = createServer({ noDelay: true }, (client) => relay.#join(client, watch?.()))
    await once(server.listen(0, '127.0.0.1'), 'listening')
    relay.port = (server.address() as AddressInfo).port
    onTestFinished(() => {
      server.close()
      relay.moveTo(undefined)
    })
    return relay
  }

  /** Cuts every connection. New ones go to `target`. */
  moveTo(target: Target): void {
    this.#target = target
    for (const socket of this.#sockets) socket.destroy()
  }

  #join(client: Socket, watcher: Watcher | undefined) {
    if (this.#target === undefined) return void client.destroy()
    const target = this.#target
    const server = connect(
      typeof target === 'string' ? { path: target } : { host: '127.0.0.1', port: target, noDelay: true },
    )
    for (const [socket, other] of [
      [client, server],
      [server, client],
    ] as const) {
      this.#sockets.add(socket)
      socket.on('error', () => {})
      socket.on('close', () => {
        this.#sockets.delete(socket)
        other.destroySoon()
      })
    }
    client.on('data', (chunk) => {
      watcher?.request(chunk)
      server.write(chunk)
    })
    server.on('data', (chunk) => (watcher?.cuts(chunk) ? client.destroy() : client.write(chunk)))
  }
}
