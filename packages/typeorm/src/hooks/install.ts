import { KeywrightError } from '@keywright/core'
import { belowFloorMessage, ORM_FLOORS } from '@keywright/sql/internal'
import { DataSource, QueryBuilder } from 'typeorm'
import { connect } from '../connect.js'
import { hookBuilders } from './builders.js'
import { hookLists } from './lists.js'
import { hookManager } from './manager.js'
import { hookMetadata } from './metadata.js'
import { hookPersistence } from './persistence.js'

/**
 * The copy of this package that hooked TypeORM. A process may load two, by `import` and by `require`. Hooks and
 * handles share state in their modules, so the copy that has the hooks must also make every handle.
 */
interface HookingCopy {
  readonly connect: typeof connect
  failure?: unknown
}

const HOOKING_COPY: unique symbol = Symbol.for('keywright.typeorm.hooking-copy')

/**
 * Hooks TypeORM, once for all copies of this package. Declaring a column calls this, because TypeORM's
 * command line must see the right column types without `keywright()`.
 */
export function installHooks(): HookingCopy {
  assertFloor()
  const copy = (DataSource as { [HOOKING_COPY]?: HookingCopy })[HOOKING_COPY] ?? hookTypeOrm()
  if (copy.failure) throw copy.failure
  return copy
}

function hookTypeOrm(): HookingCopy {
  const copy: HookingCopy = { connect }
  Object.defineProperty(DataSource, HOOKING_COPY, { value: copy })
  try {
    hookMetadata()
    hookBuilders()
    hookLists()
    hookManager()
    hookPersistence()
  } catch (error) {
    copy.failure = error
  }
  return copy
}

/** TypeORM does not tell its version. Since 0.3.20 this method takes a query runner. */
function assertFloor(): void {
  if (QueryBuilder.prototype.createQueryBuilder.length > 0) return
  throw new KeywrightError('UNSUPPORTED', belowFloorMessage(ORM_FLOORS.typeorm))
}
