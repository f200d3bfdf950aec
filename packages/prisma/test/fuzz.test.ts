import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { expectOurOutcomes, mutated, soup } from '../../core/test/fuzzing.ts'
import { codeOf } from '../../core/test/support.ts'
import { readSchema } from '../dist/generator/read-schema.js'

describe('whatever the input, the outcome is a value or a KeywrightError', () => {
  it('for the doc comments of a Prisma schema', () => {
    const read = (documentation: string) => {
      const common = { kind: 'scalar', isList: false, isRequired: true, documentation }
      const field = /version/.test(documentation)
        ? { name: 'version', type: 'Int', isId: false, default: 1 }
        : { name: 'id', type: 'BigInt', isId: true, default: { name: 'dbgenerated', args: [] } }
      const fields = [{ ...common, ...field }]
      return readSchema([{ name: 'User', dbName: null, primaryKey: null, uniqueIndexes: [], fields }])
    }
    const comments = fc.oneof(
      mutated(
        '@key(hilo({ name: "a)" })) @brand("Id")',
        'Why.\n@key(use("a"))',
        '@version({ required: true })',
      ),
      soup('@key', '@version', '@brand', '@zod', '(', ')', 'tsid', '"', "'", '\\', '\n', '\r', ' ', '/'),
    )
    expectOurOutcomes(comments, read, 2000)
    for (const unit of ['(', '\\"', ' \n', '@a ']) {
      expect(codeOf(() => read(`@key(${unit.repeat(5000)}`))).toBe('INVALID_OPTION')
      expect(codeOf(() => read(`${unit.repeat(5000)}\n@key(tsid())`))).toBe('no error')
    }
  })
})
