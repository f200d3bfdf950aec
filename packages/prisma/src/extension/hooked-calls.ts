import type { Client, QueryHookParams } from '../client/client-types.js'
import type { Models } from '../client/models.js'

type Hook = (params: QueryHookParams) => Promise<unknown>

const OPERATION: RegExp =
  /^((create|update|delete)(Many\w*)?|upsert|find(Unique|First|Many|Raw)\w*|aggregate(Raw)?|count|groupBy)$/

/**
 * Returns a maker of the extension's `query` part. Any hook costs a call several per cent, so a model gets
 * one only if its calls can reach a managed row. Its reads get it too, or they would overtake its writes.
 */
export function hookedCalls(models: Models, client: Client): (hook: Hook) => object {
  const delegates = Object.keys(client).filter((name) => isDelegate(name, client))
  // Prisma finds hooks by one name for `User` and `user`, and by the same for a model `Update` and each update.
  const ambiguous =
    new Set(models.delegates).size < models.delegates.length || delegates.some((name) => OPERATION.test(name))
  const names = [...new Set([...delegates, ...models.delegates])].filter((name) => {
    const model = models.find(name)
    // The hook refuses a model that is newer than our generated code.
    return !model || models.nearManaged.has(model)
  })
  const hooked = ambiguous || delegates.length === 0 ? ['$allModels'] : names
  return (hook) => Object.fromEntries(hooked.map((name) => [name, { $allOperations: hook }]))
}

function isDelegate(name: string, client: Client): boolean {
  return !/^[$_]/.test(name) && typeof (client[name] as { findMany?: unknown })?.findMany === 'function'
}
