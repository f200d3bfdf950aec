import type { Examining } from '../examining.js'

export const examining: Examining = {
  beginReading: ['begin'],
  uuidTextCost: () => undefined,
  longestKeyText: Number.POSITIVE_INFINITY,
}
