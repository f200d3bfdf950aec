/**
 * A copy of a deleted row must not pass the check of a later row with the same key. Nothing is kept of a
 * deleted row, so where a key can come again, each row starts at a random version instead of 1.
 */
import { definitionOf } from '@keywright/core/internal'
import type { EntityModel, Field } from '../host.js'

/** Clear of the rows that began at 1, and a billion writes below the end of the column. */
const LOWEST = 2 ** 20
const END = 2 ** 30

/** It uses Web Crypto, as a browser may load this file with a schema. */
export function freshVersion(): number {
  const [random = 0] = crypto.getRandomValues(new Uint32Array(1))
  return LOWEST + (random % (END - LOWEST))
}

/** What makes a part of the primary key. `undefined` if the application chooses it, or it is derived. */
export function generatorOf<Tx>(model: EntityModel<Tx>, part: Field): 'counter' | 'unique' | undefined {
  const field = model.keys.find((key) => key.property === part.property)
  if (!field) return part.generator === 'random' ? 'unique' : part.generator
  const { kind } = definitionOf(field.strategy).source
  if (kind === 'database') return 'counter'
  // An application id is shared by all the rows that its holder makes.
  return kind === 'derived' || kind === 'app-id' ? undefined : 'unique'
}

/**
 * The properties of the primary key that are generated. In data that carries a version they say whose version
 * it is: a row that was made later may have the same unique value, or the same parent, and also starts at 1.
 */
export function generatedKeyOf<Tx>(model: EntityModel<Tx>): string[] {
  const generated = model.primaryKey.filter((part) => generatorOf(model, part) !== undefined)
  return generated.map((part) => part.property)
}

/** `counterRepeats` says whether the table's own counter gives out the numbers of deleted rows again. */
export function keyCanReturn<Tx>(model: EntityModel<Tx>, counterRepeats: boolean): boolean {
  return !model.primaryKey.some((part) => {
    const generator = generatorOf(model, part)
    return generator === 'unique' || (generator === 'counter' && !counterRepeats)
  })
}
