import { EntityManager, type EntityTarget, type ObjectLiteral } from 'typeorm'
import { around } from '../internals/around.js'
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
  for (const name of ['update', 'delete', 'softDelete', 'restore', 'increment', 'decrement']) {
    around(EntityManager.prototype, name, async (self: EntityManager, proceed: Write, target, ...rest) => {
      const model = wiringOf(self.connection)?.host.managedTarget(target)
      if (model) assertCompleteCriteria(model, rest[0])
      return proceed(target, ...rest)
    })
  }
}
