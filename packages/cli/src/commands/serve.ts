import { createHash, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { KeywrightError } from '@keywright/core'
import { type IdFactory, idFactory, nodeHandler } from '@keywright/offline'
import { CountedColumn, Engine, type Ledger, leaseStatus, type Task } from '@keywright/sql/internal'
import type { Command } from 'commander'
import { withDatabase } from '../databases/connect.js'
import { withLedger } from '../databases/ledger.js'
import { readSetting } from '../project/environment.js'
import { isAppId, readColumns } from '../serve/columns.js'
import { ServeHost } from '../serve/host.js'
import { redact } from '../terminal/redact.js'
import { usageError } from '../terminal/usage-error.js'
import { wholeNumber } from '../terminal/whole-number.js'
import { examples, start } from './command.js'

interface ServeOptions {
  readonly port: number
  readonly host: string
  readonly key?: readonly string[]
  readonly burst: number
  readonly perMinute: number
}

const STRONG_TOKEN_LENGTH = 16
const DRAIN_MS = 5000

export function addServe(program: Command): void {
  const command = program
    .command('serve')
    .description('hand out keys over HTTP, to offline clients that know KEYWRIGHT_TOKEN')
    .option('--port <port>', 'the port to listen on; 0 takes a free one', wholeNumber, 4737)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option(
      '--key <table.column=strategy>',
      'a column whose keys are issued; may be repeated',
      (text: string, earlier: string[] = []) => [...earlier, text],
    )
    .option('--burst <count>', 'requests that may come at once', wholeNumber, 60)
    .option('--per-minute <count>', 'requests a minute after that', wholeNumber, 60)
  examples(command, ['serve --port 4737', "serve --key 'contacts.id=pooled({ size: 500 })'"]).action(() =>
    serve(command),
  )
}

async function serve(command: Command): Promise<void> {
  const { project, options, terminal } = start<ServeOptions>(command)
  const { port, burst, perMinute } = options
  const token = readSetting(project, 'KEYWRIGHT_TOKEN')?.value
  if (!token || !/^[ -~]+$/.test(token)) {
    throw usageError(
      'Set KEYWRIGHT_TOKEN to the secret that clients send, in ASCII: "openssl rand -hex 32" makes one.',
    )
  }
  if (port > 65_535) throw usageError('--port is at most 65535.')
  // Node would take an empty address for every interface.
  if (options.host.trim() === '') throw usageError('--host is empty. Leave it out, or name an address.')
  if (burst < 1 || perMinute < 1) throw usageError('--burst and --per-minute are at least 1.')
  const columns = readColumns(options.key ?? [])

  const host = await withDatabase(project, options, async (database) => {
    const opened = new ServeHost(database, columns)
    await withLedger(database, (ledger) => checkTables(ledger, opened))
    return opened
  })
  try {
    const engine = new Engine(host)
    await engine.offline().recall('')
    const served = host.entities.filter((_model, at) => columns[at] && !isAppId(columns[at]))
    const factory = idFactory(engine.handle(), {
      entities: Object.fromEntries(served.map((entity) => [entity.name, { entity }])),
      // The token is the caller, so instances with different tokens share no idempotency keys.
      authenticate: (request) => (bears(request, token) ? token : undefined),
      authorize: ({ operation }) => operation === 'lease',
      leaseRate: { burst, perMinute },
      onError: (error) => terminal.progress(`error: ${redact(String((error as Error).message ?? error))}`),
    })
    const server = await listen(factory, options)
    const stopped = untilSignal(server)
    const bound = server.address() as AddressInfo
    const url = `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`
    if (token.length < STRONG_TOKEN_LENGTH)
      terminal.progress('warning: KEYWRIGHT_TOKEN is short enough to guess.')
    terminal.result({ url }, () => [`Listening on ${url}`])
    await stopped
  } finally {
    await host.close()
  }
}

/** Fails now, and not at the first request, for missing tables or a wrong column. */
function* checkTables(ledger: Ledger, { entities }: ServeHost): Task<void> {
  yield* leaseStatus(ledger)
  for (const { table, keys } of entities) {
    for (const key of keys) {
      const column = new CountedColumn(table, key)
      const facts = yield* column.facts(ledger)
      const drawsFromSequence = !ledger.dialect.countersFollowKeys && key.strategy.name !== 'partitioned'
      if (!drawsFromSequence) column.refuseGenerator({ ...facts, name: column.name, min: 1n })
    }
  }
}

/** Compares digests, so that the time taken tells nothing of the token or its length. */
function bears({ headers }: Request, token: string): boolean {
  const given = /^bearer +(.+)$/i.exec(headers.get('authorization') ?? '')?.[1] ?? ''
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest()
  return timingSafeEqual(digest(given), digest(token))
}

async function listen(factory: IdFactory, { port, host }: ServeOptions): Promise<Server> {
  const server = createServer({ requestTimeout: 30_000, headersTimeout: 10_000 }, nodeHandler(factory))
  await once(server.listen(port, host.trim()), 'listening').catch((cause: Error) => {
    throw new KeywrightError('NOT_CONNECTED', `${cause.message}. Choose another --port or --host.`, { cause })
  })
  return server
}

/** Resolves once a signal has come and the requests under way have been answered. */
function untilSignal(server: Server): Promise<unknown> {
  const stop = (): void => {
    server.close()
    setTimeout(() => server.closeAllConnections(), DRAIN_MS).unref()
  }
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, stop)
  return once(server, 'close')
}
