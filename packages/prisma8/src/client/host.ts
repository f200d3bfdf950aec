import { KeywrightError } from '@keywright/core'
import { type Awaitable, type Dialect, dialects, type Host, type Session } from '@keywright/sql/internal'
import type { Contract } from '../contract/shape.js'
import type { ModelTable } from '../contract/table.js'
import type { ModelTables } from '../contract/tables.js'
import type { Connector } from './own-connections.js'
import { ScopeSession } from './session.js'
import type { ClientScope } from './shape.js'

/** One Prisma client as the engine sees it. The client is made after its middleware, and so after this. */
export function hostOf(
  contract: Contract,
  tables: ModelTables,
  client: () => ClientScope,
  connect: Connector,
): Host {
  const dialect: Dialect = dialects.postgres
  const named = new Map<unknown, ModelTable>()
  return {
    dialect,
    // Where the contract declares Keywright's tables. If it does not, the connection's search path finds them.
    schema: tables.of({ name: 'keywright_format', namespaceId: undefined })?.table.schema,
    synchronous: false,
    entities: tables.managed,
    openLeaseConnection: connect,
    entity(reference: unknown): ModelTable {
      if (!named.has(reference)) named.set(reference, tables.named(reference))
      return named.get(reference) as ModelTable
    },
    session(tx: unknown): Session {
      if (tx === undefined) return new ScopeSession(contract, client(), false)
      // A client shares its SQL builder with its own transactions, and with nothing else.
      const isOwn = (tx as ClientScope | null)?.sql === client().sql
      if (isOwn && 'invalidated' in (tx as ClientScope))
        return new ScopeSession(contract, tx as ClientScope, true)
      throw new KeywrightError(
        'INVALID_OPTION',
        'tx must be what db.transaction(async (tx) => ...) passes, on the client that kw was made from.',
      )
    },
    transaction<T>(work: (session: Session) => Awaitable<T>): Promise<T> {
      return client().transaction(async (tx) => work(new ScopeSession(contract, tx, true)))
    },
  }
}
