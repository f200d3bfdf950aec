import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { onTestFinished } from 'vitest'
import { need } from '../../harness/needs.ts'

export const SUBNET = '10.77.0.0/24'

/** One host of a `Network`. */
export interface NetworkHost {
  readonly namespace: string
  readonly address: string
}

/**
 * Hosts in network namespaces of their own, joined by a bridge in one more. Nothing of the machine's own network is
 * changed, and nothing leads in or out: a test reaches a server there through its socket file.
 */
export class Network {
  readonly hosts: readonly NetworkHost[]
  readonly #ip = need('ip')
  readonly #hub = `keywright-${randomBytes(4).toString('hex')}`

  constructor(count: number) {
    need('netns')
    this.hosts = Array.from({ length: count }, (_, at) => ({
      namespace: `${this.#hub}-${at}`,
      address: SUBNET.replace('0/24', String(at + 1)),
    }))
    this.#addNamespace(this.#hub)
    this.#run(this.#hub, 'link add name switch up type bridge')
    for (const [at, { namespace, address }] of this.hosts.entries()) {
      this.#addNamespace(namespace)
      this.#run(
        this.#hub,
        `link add name port${at} up master switch type veth peer name eth0 netns ${namespace}`,
      )
      this.#run(namespace, `address add ${address}/24 dev eth0`)
      for (const device of ['lo', 'eth0']) this.#run(namespace, `link set ${device} up`)
    }
  }

  /** Packets to and from this host vanish. No connection is closed, and no sender is told. */
  isolate(host: number): void {
    this.#run(this.#hub, `link set port${host} nomaster`)
  }

  heal(host: number): void {
    this.#run(this.#hub, `link set port${host} master switch`)
  }

  #addNamespace(name: string) {
    execFileSync(this.#ip, ['netns', 'add', name])
    onTestFinished(() => void execFileSync(this.#ip, ['netns', 'delete', name]))
  }

  #run(namespace: string, command: string) {
    execFileSync(this.#ip, ['-n', namespace, ...command.split(' ')])
  }
}
