import type { Examining } from '../examining.js'

export const examining: Examining = {
  beginReading: ['begin'],
  ignoresCase: ({ collation }) => collation?.toLowerCase() === 'nocase',
  bytewise: () => ({ collation: undefined }),
  uuidTextCost: () => undefined,
  longestKeyText: Number.POSITIVE_INFINITY,
}
