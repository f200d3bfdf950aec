import { ESCAPE, EXTERNAL_ID_BYTES, keyMapTable } from '@keywright/sql/internal'
import type { Syntax } from '../../catalog/syntax.js'

export const MAPS: string = keyMapTable.name

/** What `unstorable` finds, to follow "ids that are". It has no comma, which MySQL's guards would drop. */
export const UNSTORABLE = `over ${EXTERNAL_ID_BYTES} bytes or hold NUL or start with U+001F or U+FEFF`

/** Whether an id is too long for a key map, or one that it stores in an escaped form, which SQL does not write. */
export function unstorable(syntax: Syntax, text: string): string {
  const { name } = syntax.dialect
  const hex = name === 'postgres' ? `encode(convert_to(${text}, 'UTF8'), 'hex')` : `lower(hex(${text}))`
  const nul = {
    postgres: [],
    mysql: [`instr(${text}, x'00') > 0`],
    sqlite: [`instr(cast(${text} as blob), x'00') > 0`],
  }
  const starts = [ESCAPE, '\ufeff'].map((first) => `${hex} like '${Buffer.from(first).toString('hex')}%'`)
  return [`${syntax.byteLength(text)} > ${EXTERNAL_ID_BYTES}`, ...starts, ...nul[name]].join(' or ')
}
