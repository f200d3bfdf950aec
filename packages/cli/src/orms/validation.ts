import { refusal } from '../terminal/refusal.js'
import type { ManualEdit } from './orm.js'

const MEND = 'Mend the schema, then generate again. "keywright plan" shows the edits.'

/** The refusal of a schema that its ORM does not accept after the edits. `said` is the validator's own text. */
export function invalidSchema(validator: string, said: string, manual: readonly ManualEdit[]): Error {
  const remedy = manual.length > 0 ? askFor(manual) : MEND
  return refusal(
    `${validator} does not accept the edited schema, so nothing was written. It said:\n${said.replace(/^/gm, '  ')}\n${remedy}`,
  )
}

export function askFor(manual: readonly ManualEdit[]): string {
  const lines = manual.map(({ table, edit, reason }) => `\n  ${table}: ${edit} (${reason}).`)
  return `Make these edits in the schema, then generate again:${lines.join('')}`
}
