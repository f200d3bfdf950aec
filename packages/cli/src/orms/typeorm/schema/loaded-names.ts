import { optionOf } from '../../../source/values.js'
import type { LoadedEntity } from '../data-source.js'
import type { Entity } from '../schema.js'

/** Entities as the source declares them, under the names that the loaded data source gives their tables and columns. */
export function withLoadedNames(entities: readonly Entity[], loaded: readonly LoadedEntity[] = []): Entity[] {
  return entities.map((entity) => {
    const [names, ...namesakes] = loaded.filter(({ entityName }) => entityName === entity.entityName)
    const hasTwin = entities.some((other) => other !== entity && other.entityName === entity.entityName)
    if (!names || namesakes.length > 0 || hasTwin) return entity
    const renamed = (holder: Entity): Entity => ({
      ...holder,
      // A name that is written out may have been edited since the data source ran.
      columns: holder.columns.map((column) =>
        optionOf(column.options, 'name')
          ? column
          : { ...column, name: names.columns[column.property] ?? column.name },
      ),
    })
    return { ...renamed(entity), name: names.tableName, kin: (entity.kin ?? []).map(renamed) }
  })
}
