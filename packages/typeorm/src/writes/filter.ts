import { KeywrightError } from '@keywright/core'
import { expectedVersionOf, keyOf, listOf } from '@keywright/sql/internal'
import type { TypeOrmModel } from '../host/model.js'

export function versionRequired({ name, version }: TypeOrmModel, alternative: string): KeywrightError {
  return new KeywrightError(
    'VERSION_REQUIRED',
    `Every write to an existing "${name}" must name the "${version?.property}" that it read. ${alternative}`,
    { entity: name },
  )
}

/** Refuses an `undefined` key part or version, which TypeORM can be set to leave out of the filter. */
export function assertCompleteCriteria(model: TypeOrmModel, criteria: unknown): void {
  for (const filter of listOf(criteria)) {
    if (typeof filter !== 'object' || filter === null) continue
    const isBlank = (property: string): boolean =>
      Object.hasOwn(filter, property) && (Reflect.get(filter, property) ?? undefined) === undefined
    const blank = model.primaryKey.filter(({ property }) => isBlank(property))
    if (blank.length > 0) keyOf(model, filter)
    if (model.version && isBlank(model.version.property)) expectedVersionOf(model, undefined)
  }
}
