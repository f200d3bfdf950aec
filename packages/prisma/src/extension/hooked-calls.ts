import type { QueryHookParams } from '../client/client-types.js'
import type { Models } from '../client/models.js'

type Hook = (params: QueryHookParams) => Promise<unknown>

const OPERATION: RegExp =
  /^((create|update|delete)(Many\w*)?|upsert|find(Unique|First|Many|Raw)\w*|aggregate(Raw)?|count|groupBy)$/

/**
 * Returns a maker of the extension's `query` part. Any hook costs a call several per cent, so a model gets
 * one only if its calls can reach a managed row. Its reads get it too, or they would overtake its writes.
 */
export function hookedCalls(models: Models): (hook: Hook) => object {
  const { delegates } = models
  // Prisma finds hooks by one name for `User` and `user`, and by the same for a model `Update` and each update.
  const ambiguous =
    new Set(delegates).size < delegates.length || delegates.some((name) => OPERATION.test(name))
  const hooked = ambiguous
    ? ['$allModels']
    : delegates.filter((name) => models.nearManaged.has(models.get(name)))
  return (hook) => Object.fromEntries(hooked.map((name) => [name, { $allOperations: hook }]))
}
