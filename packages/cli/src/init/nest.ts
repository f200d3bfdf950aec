import { append } from '../source/lists.js'
import type { SourceFile } from '../source/source-file.js'
import { as, endOf, type Node, startOf } from '../source/syntax.js'
import { optionOf } from '../source/values.js'

/** What Nest injects the handle by. */
export const TOKEN = 'KEYWRIGHT'

/** Exports the handle from the module whose metadata holds `position`, if that module exports anything. */
export function exportToken(file: SourceFile, position: number): void {
  const metadata = file
    .callsTo(/^Module$/)
    .find((call: Node) => startOf(call) <= position && position < endOf(call))?.arguments[0]
  const exported = as(optionOf(metadata, 'exports'), 'ArrayExpression')
  if (exported) append(file, exported, file.quote(TOKEN))
}
