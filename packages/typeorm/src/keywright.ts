import type { DataSource } from 'typeorm'
import type { TypeOrmOptions } from './connect.js'
import { installHooks } from './hooks/install.js'
import type { Keywright } from './types.js'

/**
 * Makes a data source fill in keys and check versions, and returns its handle. Call it once, after
 * `initialize()` and migrations. Throws `INVALID_OPTION` for a wrong declaration, and `NOT_SET_UP` if
 * a strategy needs Keywright's tables.
 */
export async function keywright(dataSource: DataSource, options: TypeOrmOptions = {}): Promise<Keywright> {
  return installHooks().connect(dataSource, options)
}
