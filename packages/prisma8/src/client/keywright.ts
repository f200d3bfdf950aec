import { KeywrightError, type Strategy } from '@keywright/core'
import { checkOptions, processWide } from '@keywright/core/internal'
import { type Awaitable, Engine } from '@keywright/sql/internal'
import type { SqlRuntimeExtensionDescriptor } from '@prisma/orm-postgres/family-runtime'
import type postgres from '@prisma/orm-postgres/runtime'
import { IDENTITY } from '../contract/extension.js'
import { FUNCTIONS, VERSION_GENERATOR } from '../contract/functions.js'
import { int8String } from '../contract/int8-string.js'
import type { Contract } from '../contract/shape.js'
import { ModelTables } from '../contract/tables.js'
import { middlewareOf } from '../statements/middleware.js'
import { NEW_KEY, NEXT_VERSION } from '../statements/placeholders.js'
import type { AnyContract, Keywright } from '../types.js'
import { type Collections, collectionsOf } from './collections.js'
import { hostOf } from './host.js'
import { type Binding, type Connector, connectorOf, sessionApart } from './own-connections.js'
import { CollectionRows } from './rows.js'
import { planOf } from './session.js'
import type { ClientScope } from './shape.js'

export interface Prisma8Options {
  /** The strategies that the contract names in `use("name")`. */
  readonly strategies?: Readonly<Record<string, Strategy>> | undefined
  /** Another URL of the same database, for Keywright's own connections. By default they are made like the client's. */
  readonly leaseConnection?: string | undefined
}

interface PostgresOptions extends Binding {
  readonly contract: Contract
  readonly extensions?: readonly { readonly id: string }[]
  readonly middleware?: readonly object[]
  readonly collections?: Collections
}

type PostgresClient = ClientScope & { connect(binding?: Binding): Promise<unknown> }

const handles: WeakMap<object, object> = processWide('prisma8.handles', new WeakMap())

const runtimeExtension: SqlRuntimeExtensionDescriptor<'postgres'> = {
  ...IDENTITY,
  codecs: () => [int8String],
  mutationDefaultGenerators: () =>
    FUNCTIONS.map(({ generatorId: id }) => ({
      id,
      stability: 'field',
      generate: () => (id === VERSION_GENERATOR ? NEXT_VERSION : NEW_KEY),
    })),
}

/**
 * Prisma's `postgres` function, with Keywright in each client that it makes: `withKeywright(postgres)({ contract,
 * url })`. That client fills in keys and checks versions. Nothing connects until it is used.
 */
export function withKeywright(factory: typeof postgres, options: Prisma8Options = {}): typeof postgres {
  if (typeof factory !== 'function') {
    throw new KeywrightError(
      'INVALID_OPTION',
      'Make the client with withKeywright(postgres)({ contract, url }).',
    )
  }
  checkOptions('withKeywright', options, ['strategies', 'leaseConnection'])
  const create = factory as unknown as (options: PostgresOptions) => PostgresClient
  return ((given: PostgresOptions) => createClient(create, given, options)) as unknown as typeof postgres
}

/** The handle of a client that `withKeywright` made. */
export function keywright<C extends AnyContract>(db: { readonly contract: C }): Keywright<C> {
  const handle = handles.get(db)
  if (handle) return handle as Keywright<C>
  throw new KeywrightError(
    'INVALID_OPTION',
    'keywright(db) takes the client that withKeywright(postgres)({ contract, url }) returns.',
  )
}

function createClient(
  create: (options: PostgresOptions) => PostgresClient,
  given: PostgresOptions,
  { strategies = {}, leaseConnection }: Prisma8Options,
): PostgresClient {
  const { contract, extensions = [], middleware = [] } = given
  if (!contract?.domain || extensions.some(({ id }) => id === IDENTITY.id)) {
    throw new KeywrightError(
      'INVALID_OPTION',
      'The client takes { contract }, from contractFromJson or defineContract. Leave keywrightExtension out of its extensions: that is for the configuration.',
    )
  }
  const tables = new ModelTables(contract, strategies, (table) => new CollectionRows(table))
  const ofLeases = connectorOf({ url: leaseConnection })
  let ofClient: Awaitable<Connector | undefined> = connectorOf(given)
  const connect: Connector = async () => {
    const open = ofLeases ?? (await ofClient)
    if (open) return open()
    throw new KeywrightError(
      'NOT_CONNECTED',
      'This client has no database. Give it a url, or call db.connect({ url }).',
    )
  }
  const host = hostOf(contract, tables, () => client, connect)
  const engine = new Engine(host)
  const own = middlewareOf({
    tables,
    engine,
    read: (select) => client.query(planOf(contract, select)),
    pooled: () => host.session(undefined),
    apart: sessionApart(connect),
  })
  const client = create({
    ...given,
    extensions: [...extensions, runtimeExtension],
    // Last, so that it sees each statement as it will be sent.
    middleware: tables.managed.length > 0 ? [...middleware, own] : middleware,
    collections: collectionsOf(contract, tables, given.collections),
  })
  if (!client.orm) {
    throw new KeywrightError(
      'UNSUPPORTED',
      "Keywright needs the postgres() of @prisma/orm-postgres/runtime. On a serverless client's one connection, its statements would join whichever transaction is open.",
    )
  }
  const wired: PostgresClient = {
    ...client,
    async connect(binding) {
      const [before, after] = [ofClient, binding && connectorOf(binding)]
      const connecting = client.connect(binding)
      // Prisma takes this database only if it has used no other.
      ofClient = connecting.then(
        () => after ?? before,
        () => before,
      )
      return connecting
    },
  }
  handles.set(wired, engine.handle())
  return wired
}
