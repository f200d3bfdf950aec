import { DEFINITION, type Definition } from './definition.js'
import { KeywrightError } from './errors.js'
import { schemaOf } from './schema.js'
import type { Strategy } from './strategy.js'

/** Completes a strategy. Its methods never use `this`, so they can be passed around alone. */
export function define<S extends Strategy>(
  name: string,
  definition: Definition,
  methods: NoInfer<Omit<S, 'name' | 'schema'>>,
): S {
  return { name, ...methods, schema: schemaOf(methods.parse), [DEFINITION]: definition } as unknown as S
}

/** The input stays out of the message: it is often a stranger's, and messages reach logs and pages. */
export function invalidKey(expected: string): KeywrightError {
  return new KeywrightError('INVALID_KEY', `Invalid key: expected ${expected}.`)
}

/** The `next` of a strategy whose keys come from a database. */
export function needsDatabase(name: string, remedy = 'Use kw.next(entity)'): () => never {
  return () => {
    throw new KeywrightError('NOT_CONNECTED', `${name}() needs a database. ${remedy}.`)
  }
}
