import { KeywrightError } from '@keywright/core'
import type { DataSource } from 'typeorm'
import type { TypeOrmOptions } from './connect.js'
import { installHooks } from './hooks/install.js'
import type { Keywright } from './types.js'
import { wiringOf } from './wiring.js'

/**
 * Makes a data source fill in keys and check versions, and returns its handle. Call it once, after
 * `initialize()` and migrations. Throws `INVALID_OPTION` for a wrong declaration, and `NOT_SET_UP` if
 * a strategy needs Keywright's tables.
 */
export async function keywright(dataSource: DataSource, options: TypeOrmOptions = {}): Promise<Keywright> {
  return installHooks().connect(dataSource, options)
}

/** The handle of a data source on which `keywright()` has run. Throws `NOT_CONNECTED` before that. */
export function keywrightOf(dataSource: DataSource): Keywright {
  const wiring = wiringOf(dataSource)
  if (wiring) return wiring.engine.handle() as Keywright
  throw new KeywrightError(
    'NOT_CONNECTED',
    'Keywright is not running on this data source yet. Call keywrightOf() in code that runs after "await keywright(dataSource)".',
  )
}
