import { isThenable, type Row, run } from '@keywright/sql/internal'
import { type BoundEngine, unwrapRefusal } from '../client/binding.js'
import type { PrismaSession, QueryHookParams } from '../client/client-types.js'
import { beforeSending, type OpenTransaction, transactionOf } from '../client/internals.js'
import type { Models } from '../client/models.js'
import { ClientSession } from '../client/session.js'
import type { WatchedAdapter } from '../driver/driver.js'
import { Checks } from './checks.js'
import { asDeclared, explain } from './conflicts.js'
import { fillKeys } from './new-rows.js'
import { SpelledKeys } from './spelled-keys.js'
import { convertRows, resultModelOf, sendConverted } from './typed-results.js'
import { assertCounted, assertKept, unseenCause } from './unseen-checks.js'
import { Writes } from './writes.js'

interface HookContext {
  readonly models: Models
  readonly driver: WatchedAdapter
  readonly binding: BoundEngine
  /** For the hook's own queries. */
  readonly client: PrismaSession
}

/** Runs one operation of the Prisma client with its keys filled in and its versions checked and raised. */
export async function runOperation(
  { models, driver, binding, client }: HookContext,
  params: QueryHookParams,
): Promise<unknown> {
  const { operation } = params
  const { host, engine } = binding
  const model = models.get(params.model)
  const transaction = transactionOf(params)
  const session = (): ClientSession => sessionOf(driver, client, transaction)
  const checks = new Checks(driver.marks)
  let result: unknown
  try {
    // A key may have to be looked up in the adapter's schema, which is known only once it has connected.
    if (!driver.latest) await client.$connect?.()
    const spelled = engine.keys.spellings.apply(
      session,
      (spell) =>
        new SpelledKeys(models, spell).args(model, params.args, operation.startsWith('create')) as Row,
    )
    const args = isThenable(spelled) ? await spelled : spelled
    const writes = new Writes(models, checks)
    writes.visit(model, operation, args)
    if (writes.inserts.some((insert) => insert.model.keys.length > 0 || insert.model.version)) {
      const starting = binding.ready(transaction !== undefined)
      if (starting) await starting
      const filling = run(fillKeys(engine, writes.inserts, session()))
      if (filling) await filling
    }
    if (checks.call.marks.length > 0) {
      // Each later extension gets a copy of the arguments.
      beforeSending(params, (sent) => sent === args || assertKept(checks, sent))
    }
    const returned = models.converts ? resultModelOf(models, params) : undefined
    result = await (returned
      ? sendConverted(params, args, (rows) => convertRows(models, returned, rows))
      : params.query(args))
  } catch (error) {
    checks.call.failed = true
    const reason =
      unseenCause(checks, error) ?? unwrapRefusal(await run(explain(host, checks, error, session())))
    throw asDeclared(reason, models, client)
  } finally {
    driver.marks.end(checks.call)
  }
  assertCounted(checks)
  return result
}

const sessions: WeakMap<OpenTransaction, ClientSession> = new WeakMap()

/** Calls in one transaction share a session, by which they take turns at leasing inside it. */
function sessionOf(
  driver: WatchedAdapter,
  client: PrismaSession,
  transaction: OpenTransaction | undefined,
): ClientSession {
  if (!transaction) return new ClientSession(driver, client)
  const session = sessions.get(transaction) ?? new ClientSession(driver, client, transaction)
  sessions.set(transaction, session)
  return session
}
