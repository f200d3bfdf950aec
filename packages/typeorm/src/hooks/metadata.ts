import { DataSource, type EntityMetadata } from 'typeorm'
import { EntityMetadataBuilder } from 'typeorm/metadata-builder/EntityMetadataBuilder.js'
import { typeColumns } from '../columns/type-columns.js'
import { around } from '../internals/around.js'
import { isBinary, spellParameters } from '../spelling/parameters.js'
import { setWiring } from '../wiring.js'

type BuildMetadata = (classes?: unknown[]) => EntityMetadata[]

/** TypeORM has no event between building its metadata and comparing it with the database. */
export function hookMetadata(): void {
  // Entities that a glob names are loaded in the middle of `initialize()`, and install these hooks only then.
  // This method is the first that TypeORM calls after it has loaded them.
  around(EntityMetadataBuilder.prototype, 'build', (_, build: BuildMetadata, classes) => {
    const entities = build(classes)
    typeColumns(entities)
    const binary = entities.find(({ columns }) => columns.some(isBinary))
    if (binary) spellParameters(binary.connection)
    return entities
  })
  around(DataSource.prototype, 'buildMetadatas', (self: DataSource, proceed: () => Promise<void>) => {
    // A data source that is initialized again has new metadata and subscribers.
    setWiring(self, undefined)
    return proceed()
  })
}
