import type { StandardSchemaV1 } from '@standard-schema/spec'
import { KeywrightError } from './errors.js'

/** A Standard Schema that reports what `parse` throws as an issue. */
export function schemaOf<T>(parse: (input: unknown) => T): StandardSchemaV1<unknown, T> {
  const validate = (input: unknown): StandardSchemaV1.Result<T> => {
    try {
      return { value: parse(input) }
    } catch (error) {
      if (error instanceof KeywrightError) return { issues: [{ message: error.message }] }
      throw error
    }
  }
  return { '~standard': { version: 1, vendor: 'keywright', validate } }
}
