// On PostgreSQL, TypeORM installs uuid-ossp at start-up if an entity has a UUID that it generates. The migrations that
// it writes count on that, and never install it themselves. Once strategies have taken over all those keys, the old
// migrations could no longer build a new database.
import type { DataSource } from 'typeorm'
import { around, firstTime } from './around.js'

interface NeededExtensions {
  readonly hasUuidColumns: boolean
  readonly hasExtensions: boolean
}

/** A call of the extension's function, or a `Table` whose column TypeORM gives that call as its default. */
const USES_EXTENSION = /uuid_generate_v4\(|generationStrategy: ?["']uuid/

/** Has TypeORM go on installing its UUID extension for as long as one of the migrations uses it. */
export function keepUuidExtension(dataSource: DataSource): void {
  const { driver } = dataSource
  if (driver.options.type !== 'postgres' || !firstTime(driver, 'uuid-extension')) return
  around(driver, 'checkMetadataForExtensions', async (_, check: () => Promise<NeededExtensions>) => {
    const needed = await check()
    const isUsed = dataSource.migrations.some(({ constructor: code }) => USES_EXTENSION.test(String(code)))
    return isUsed ? { ...needed, hasUuidColumns: true, hasExtensions: true } : needed
  })
}
