import { DataSource } from 'typeorm'
import { typeColumns } from '../columns/type-columns.js'
import { setWiring } from '../wiring.js'
import { around } from './around.js'

/** TypeORM has no event between building its metadata and comparing it with the database. */
export function hookMetadata(): void {
  around(DataSource.prototype, 'buildMetadatas', async (self: DataSource, proceed: () => Promise<void>) => {
    // A data source that is initialized again has new metadata and subscribers.
    setWiring(self, undefined)
    await proceed()
    typeColumns(self)
  })
}
