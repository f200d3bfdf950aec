import { DataSource } from 'typeorm'
import { firstTime } from '../internals/around.js'
import { hookBuilders } from './builders.js'
import { hookLists } from './lists.js'
import { hookManager } from './manager.js'
import { hookMetadata } from './metadata.js'
import { hookPersistence } from './persistence.js'

let failure: unknown

/**
 * Hooks TypeORM, once for all copies of this package. Declaring a column calls this, because TypeORM's
 * command line must see the right column types without `keywright()`.
 */
export function installHooks(): void {
  if (failure) throw failure
  if (!firstTime(DataSource, 'hooks')) return
  try {
    hookMetadata()
    hookBuilders()
    hookLists()
    hookManager()
    hookPersistence()
  } catch (error) {
    failure = error
    throw error
  }
}
