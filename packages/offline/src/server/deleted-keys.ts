// A client may create a row under the key of a deleted one, of which another device still holds a copy. That
// copy must not pass the new row's version check, so the new row starts at a random version. To know when, the
// factory keeps a receipt for each key that it has removed or found missing.
import type { FactoryBackend } from '@keywright/core/internal'
import type { RowValues } from '../protocol/fields.js'
import { digest } from './digest.js'
import type { Served } from './entities.js'
import type { Caller } from './options.js'

export async function noteDeleted<C extends Caller>(
  backend: FactoryBackend,
  served: Served<C>,
  key: RowValues,
): Promise<void> {
  const id = await receiptId(backend, served, key)
  if (!(await backend.recall(id))) await backend.commit({ id, request: id }, () => ({}))
}

export async function wasDeleted<C extends Caller>(
  backend: FactoryBackend,
  served: Served<C>,
  key: RowValues,
): Promise<boolean> {
  return (await backend.recall(await receiptId(backend, served, key))) !== undefined
}

/** By the table, as a factory may serve it under several names. */
function receiptId<C extends Caller>(
  backend: FactoryBackend,
  { entity, shape }: Served<C>,
  key: RowValues,
): Promise<string> {
  return digest('deleted', backend.model(entity).table.name, shape.encode(key))
}
