import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { isHidden } from '../programs.ts'
import type { ServerKind } from '../selection.ts'
import type { Server } from './program.ts'
import { MYSQL_SETTINGS, POSTGRES_SETTINGS } from './recipes.ts'

const mysqlFamily = {
  port: 3306,
  command: MYSQL_SETTINGS,
  environment: { MYSQL_ALLOW_EMPTY_PASSWORD: 'yes' },
  // Each image first runs a server without a port, to set itself up.
  ready: [/port: 3306 /, 1],
  url: (address: string) => `mysql://root@${address}/mysql`,
} as const

const IMAGES = {
  postgres: {
    image: 'postgres:17',
    port: 5432,
    command: POSTGRES_SETTINGS,
    environment: { POSTGRES_HOST_AUTH_METHOD: 'trust' },
    ready: [/ready to accept connections/, 2],
    url: (address: string) => `postgres://postgres@${address}/postgres`,
  },
  mariadb: { ...mysqlFamily, image: 'mariadb:11' },
  mysql: { ...mysqlFamily, image: 'mysql:9' },
} as const

function hasDockerEndpoint(): boolean {
  const sockets = [
    '/var/run/docker.sock',
    join(homedir(), '.docker/run/docker.sock'),
    join(homedir(), '.docker/desktop/docker.sock'),
    `/run/user/${process.getuid?.()}/docker.sock`,
  ]
  return Boolean(process.env.DOCKER_HOST) || sockets.some((socket) => existsSync(socket))
}

/** A server in a container, or undefined where no Docker engine answers. */
export async function startContainer(kind: ServerKind): Promise<Server | undefined> {
  if (isHidden('docker') || !hasDockerEndpoint()) return undefined
  const { GenericContainer, getContainerRuntimeClient, Wait } = await import('testcontainers')
  if (!(await getContainerRuntimeClient().catch(() => undefined))) return undefined
  const { image, port, command, environment, ready, url } = IMAGES[kind]
  const container = await new GenericContainer(image)
    .withEnvironment(environment)
    .withCommand(command)
    .withExposedPorts(port)
    .withWaitStrategy(Wait.forLogMessage(ready[0], ready[1]))
    .withStartupTimeout(300_000)
    .start()
  return {
    url: url(`${container.getHost()}:${container.getMappedPort(port)}`),
    stop: async () => void (await container.stop()),
  }
}
