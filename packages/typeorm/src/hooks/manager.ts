import { EntityManager, type EntityTarget, type ObjectLiteral } from 'typeorm'
import { around } from '../internals/around.js'
import { copyOf, editsOf, respellEntities } from '../spelling/entities.js'
import { spellAtOnce } from '../spelling/spellers.js'
import { wiringOf } from '../wiring.js'
import { assertCompleteCriteria } from '../writes/filter.js'

type Write = (target: EntityTarget<ObjectLiteral>, criteria: unknown, ...rest: unknown[]) => Promise<unknown>

export function hookManager(): void {
  around(
    EntityManager.prototype,
    'transaction',
    (self: EntityManager, proceed: (...args: unknown[]) => Promise<unknown>, ...args) => {
      const host = wiringOf(self.connection)?.host
      return host ? host.scope(self.queryRunner, () => proceed(...args)) : proceed(...args)
    },
  )
  around(EntityManager.prototype, 'preload', preload)
  for (const name of ['update', 'delete', 'softDelete', 'restore', 'increment', 'decrement']) {
    around(EntityManager.prototype, name, async (self: EntityManager, proceed: Write, target, ...rest) => {
      const model = wiringOf(self.connection)?.host.managedTarget(target)
      if (model) assertCompleteCriteria(model, rest[0])
      return proceed(target, ...rest)
    })
  }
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
