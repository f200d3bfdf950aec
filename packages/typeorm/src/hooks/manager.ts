import { EntityManager, type EntityTarget, type ObjectLiteral, type QueryRunner } from 'typeorm'
import { calledBy } from '../host/own-locks.js'
import { around } from '../internals/around.js'
import { copyOf, editsOf, respellEntities } from '../spelling/entities.js'
import { spellAtOnce } from '../spelling/spellers.js'
import { wiringOf } from '../wiring.js'
import { assertCompleteCriteria } from '../writes/filter.js'

type WriteByCriteria = (
  target: EntityTarget<ObjectLiteral>,
  criteria: unknown,
  ...rest: unknown[]
) => Promise<unknown>

export function hookManager(): void {
  around(EntityManager.prototype, 'transaction', transaction)
  around(EntityManager.prototype, 'preload', preload)
  for (const name of ['update', 'delete', 'softDelete', 'restore', 'increment', 'decrement']) {
    around(
      EntityManager.prototype,
      name,
      async (self: EntityManager, proceed: WriteByCriteria, target, ...rest) => {
        const model = wiringOf(self.connection)?.host.managedTarget(target)
        if (model) assertCompleteCriteria(model, rest[0])
        return await proceed(target, ...rest)
      },
    )
  }
}

/** Lets `kw` know which transaction a call comes from. The arguments are a callback, and perhaps an isolation level. */
function transaction(
  manager: EntityManager,
  proceed: (...args: unknown[]) => Promise<unknown>,
  ...args: unknown[]
): Promise<unknown> {
  const host = wiringOf(manager.connection)?.host
  if (!host) return proceed(...args)
  if (host.gate) return host.scope(manager.queryRunner, () => proceed(...args))
  const tracked = (argument: unknown): unknown =>
    typeof argument === 'function'
      ? (tx: EntityManager) => calledBy(tx.queryRunner as QueryRunner, () => argument(tx))
      : argument
  return proceed(...args.map(tracked))
}

/** TypeORM pairs the rows that it reads with the given objects by comparing their keys with `===`. */
async function preload(
  manager: EntityManager,
  proceed: (target: EntityTarget<ObjectLiteral>, given: ObjectLiteral) => Promise<unknown>,
  target: EntityTarget<ObjectLiteral>,
  given: ObjectLiteral,
): Promise<unknown> {
  const wiring = wiringOf(manager.connection)
  if (!wiring) return proceed(target, given)
  const metadata = manager.connection.getMetadata(target)
  let doubts = 0
  const edits = editsOf(
    wiring.spellers,
    [[metadata, [given]]],
    'all',
    spellAtOnce(() => doubts++),
  )
  if (edits.length + doubts === 0) return proceed(target, given)
  const copy = copyOf(metadata, given)
  await respellEntities(wiring, manager.queryRunner, [[metadata, [copy]]], 'all')
  return proceed(target, copy)
}
