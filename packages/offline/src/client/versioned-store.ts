import { KeywrightError } from '@keywright/core'
import { checkOptions } from '@keywright/core/internal'
import { Local } from './local.js'
import { rowMethods } from './row-methods.js'
import type { Entities, StoreOptions, VersionedStore } from './types.js'

/** Rows under the five rules, with no server. Throws `INVALID_OPTION` for a wrong declaration. */
export function versionedStore<const S extends Entities>(options: StoreOptions<S>): VersionedStore<S> {
  checkOptions('versionedStore', options, ['store', 'entities'])
  const local = new Local(options, { synced: false })
  for (const { name, shape } of local.models.values()) {
    if (!shape.leased) continue
    throw new KeywrightError(
      'INVALID_OPTION',
      `The keys of "${name}" come from an id factory. Use offlineClient(), or a strategy such as uuidv7().`,
    )
  }
  // Only a stock can be empty.
  return rowMethods(local, (_model, work) => local.write(work) as Promise<never>)
}
