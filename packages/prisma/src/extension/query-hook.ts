import { KeywrightError } from '@keywright/core'
import { type Dialect, run } from '@keywright/sql/internal'
import { type Binding, unwrapRefusal } from '../client/binding.js'
import type { Client, QueryHookParams } from '../client/client-types.js'
import { type OpenTransaction, transactionOf } from '../client/internals.js'
import type { Models } from '../client/models.js'
import { ClientSession } from '../client/session.js'
import type { Marks } from '../driver/marks.js'
import { Checks } from './checks.js'
import { explain } from './conflicts.js'
import { assertExactKeys } from './exact-keys.js'
import { fillKeys } from './new-rows.js'
import { Writes } from './writes.js'

interface HookContext {
  readonly models: Models
  readonly marks: Marks
  readonly binding: Binding
  /** For the hook's own queries. */
  readonly client: Client
}

/** Runs one operation of the Prisma client with its keys filled in and its versions checked and raised. */
export async function runOperation(
  { models, marks, binding, client }: HookContext,
  params: QueryHookParams,
): Promise<unknown> {
  const { args, operation } = params
  const { host, engine } = binding
  const model = models.get(params.model)
  const transaction = transactionOf(params)
  const session = (): ClientSession => sessionOf(host.dialect, client, transaction)
  const checks = new Checks(marks)
  try {
    if (models.nearWide.has(model)) assertExactKeys(models, model, args)
    const writes = new Writes(models, checks)
    writes.visit(model, operation, args)
    if (writes.inserts.some((insert) => insert.model.keys.length > 0)) {
      await binding.ready(transaction !== undefined)
      const filling = run(fillKeys(engine, writes.inserts, session()))
      if (filling) await filling
    }
    const result = await params.query(args)
    assertSeen(checks)
    return result
  } catch (error) {
    throw unwrapRefusal(await run(explain(host, checks, error, session())))
  } finally {
    marks.end(checks.call)
  }
}

const sessions: WeakMap<OpenTransaction, ClientSession> = new WeakMap()

/** Calls in one transaction share a session, by which they take turns at leasing inside it. */
function sessionOf(
  dialect: Dialect,
  client: Client,
  transaction: OpenTransaction | undefined,
): ClientSession {
  if (!transaction) return new ClientSession(dialect, client)
  const session = sessions.get(transaction) ?? new ClientSession(dialect, client, transaction)
  sessions.set(transaction, session)
  return session
}

/** A check that never reached the driver must not pass for one that succeeded. */
function assertSeen({ list }: Checks): void {
  const unseen = list.find(({ nested, mark }) => !nested && !mark.seen)
  if (!unseen) return
  throw new KeywrightError(
    'UNSUPPORTED',
    `A write to "${unseen.model.name}" may have run without its version check: its filter did not reach keys.adapter. If another extension replaces filters, apply keys.extension after it.`,
    { entity: unseen.model.name },
  )
}
