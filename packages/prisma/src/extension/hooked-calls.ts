import type { Client, QueryHookParams } from '../client/client-types.js'
import type { Models } from '../client/models.js'
import { WRITES } from './writes.js'

type Hook = (params: QueryHookParams) => Promise<unknown>

const ALL: readonly string[] = ['$allOperations']
const READS: RegExp = /^(find(Unique|First|Many|Raw)\w*|aggregate(Raw)?|count|groupBy)$/

/**
 * Returns a maker of the extension's `query` part. Any hook costs a call several per cent, so only calls
 * that can reach a managed row or a 64-bit key get one.
 */
export function hookedCalls(models: Models, client: Client): (hook: Hook) => object {
  const delegates = Object.keys(client).filter((name) => isDelegate(name, client))
  // Prisma would take the hooks of a model named `Update` for a hook on every update.
  if (delegates.length === 0 || delegates.some((name) => WRITES.includes(name) || READS.test(name))) {
    return (hook) => ({ $allModels: { $allOperations: hook } })
  }
  const hooked = [...new Set([...delegates, ...models.delegates])].flatMap((name) => {
    const model = models.find(name)
    // The hook refuses a model that is newer than our generated code.
    if (!model || models.nearWide.has(model)) return { name, operations: ALL }
    return models.nearManaged.has(model) ? { name, operations: WRITES } : []
  })
  return (hook) =>
    Object.fromEntries(
      hooked.map(({ name, operations }) => [name, Object.fromEntries(operations.map((one) => [one, hook]))]),
    )
}

function isDelegate(name: string, client: Client): boolean {
  return !/^[$_]/.test(name) && typeof (client[name] as { findMany?: unknown })?.findMany === 'function'
}
