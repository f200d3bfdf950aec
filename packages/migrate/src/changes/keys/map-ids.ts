import { ESCAPE, EXTERNAL_ID_BYTES, keyMapTable } from '@keywright/sql/internal'
import type { Syntax } from '../../catalog/syntax.js'

export const MAPS: string = keyMapTable.name

/** What `unstorable` finds, to follow "ids that are". It has no comma, which MySQL's guards would drop. */
export const UNSTORABLE = `over ${EXTERNAL_ID_BYTES} bytes or hold NUL or start with U+001F or U+FEFF`

/** Whether an id is too long for a key map, or one that it stores in an escaped form, which SQL does not write. */
export function unstorable(syntax: Syntax, text: string): string {
  const tooLong = `${syntax.byteLength(text)} > ${EXTERNAL_ID_BYTES}`
  const startsWith = (first: string): string =>
    `${syntax.bytesInHex(text)} like '${Buffer.from(first).toString('hex')}%'`
  const tests = [tooLong, startsWith(ESCAPE), startsWith('\ufeff'), syntax.holdsNul?.(text)]
  return tests.filter(Boolean).join(' or ')
}
