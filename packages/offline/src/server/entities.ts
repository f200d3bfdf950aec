import { KeywrightError } from '@keywright/core'
import { checkOptions, type FactoryBackend } from '@keywright/core/internal'
import { checkFields } from '../protocol/fields.js'
import { KeyShape } from '../protocol/key-shape.js'
import type { Caller, FactoryEntity } from './options.js'

export interface Served<C extends Caller> extends FactoryEntity<C> {
  readonly name: string
  readonly shape: KeyShape
  /** The version's property. */
  readonly version: string
}

/** Checks each declaration against its entity. Throws `INVALID_OPTION`. */
export function servedEntities<C extends Caller>(
  backend: FactoryBackend,
  entities: Readonly<Record<string, FactoryEntity<C>>>,
): ReadonlyMap<string, Served<C>> {
  const serve = (name: string, declared: FactoryEntity<C>): Served<C> => {
    const refuse = (problem: string): never => {
      throw new KeywrightError('INVALID_OPTION', `idFactory(): "${name}" ${problem}`, { entity: name })
    }
    if (declared?.entity === undefined) refuse('must be given as { entity, fields }.')
    checkOptions('idFactory', declared, ['entity', 'fields', 'onCreate', 'checkKeys'])
    if (declared.onCreate !== undefined && typeof declared.onCreate !== 'function')
      refuse('needs onCreate as a function of the caller.')
    const { properties, primaryKey, keys, version } = backend.model(declared.entity)
    const parts = primaryKey.map(
      ({ property }) =>
        keys.find((key) => key.property === property) ??
        refuse(`has "${property}" in its primary key, without a strategy. Declare one, such as uuidv7().`),
    )
    const versionProperty = version?.property ?? 'version'
    if (declared.fields !== undefined) {
      if (!version) refuse('needs a version column to be synced. Run "keywright generate add-version".')
      checkFields(name, declared.fields, [...parts.map((part) => part.property), versionProperty])
      // An ORM would drop its values without a word.
      const unknown = Object.keys(declared.fields).find((field) => !properties.includes(field))
      if (unknown)
        refuse(`has no property "${unknown}". Name each field as the entity does, not as its column.`)
    }
    return { ...declared, name, shape: new KeyShape(name, parts), version: versionProperty }
  }
  return new Map(Object.entries(entities).map(([name, declared]) => [name, serve(name, declared)]))
}
