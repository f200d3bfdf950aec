import { uuidv7 } from '@keywright/core'
import { expect, it } from 'vitest'
import { KeyShape } from '../dist/protocol/key-shape.js'

it('carries an older id of a table with UUID keys as it is, and makes no new row with one', () => {
  const shape = new KeyShape('Task', [{ property: 'id', strategy: uuidv7(), valueType: 'string' }])
  const row = { id: 'V1StGXR8_Z5jdHi6B-myT' }
  expect(shape.encode(row)).toEqual(row)
  expect(() => shape.encode(row, true)).toThrow(expect.objectContaining({ code: 'INVALID_KEY' }))
})
