import type { ForeignKey, ReferentialAction } from '../model.js'
import { is, namesIn, type Token } from './tokens.js'

/** `targetColumns` is empty where the clause means the primary key. */
type ReferencesClause = Pick<ForeignKey, 'target' | 'targetColumns' | 'onDelete' | 'onUpdate'>

/** Reads `references table (columns) on delete ...` out of a constraint's tokens. */
export function readReferences(tokens: readonly Token[], unstated: ReferentialAction): ReferencesClause {
  const rest = tokens.slice(tokens.findIndex((token) => is(token, 'references')) + 1)
  const qualified = is(rest[1], '.')
  const [name, list] = rest.slice(qualified ? 2 : 0)
  const action = (event: string): ReferentialAction => {
    const at = rest.findIndex((token, index) => is(token, 'on') && is(rest[index + 1], event))
    if (at < 0) return unstated
    const words = rest.slice(at + 2, at + (is(rest[at + 2], 'set', 'no') ? 4 : 3))
    return words.map((word) => word.text.toLowerCase()).join(' ') as ReferentialAction
  }
  return {
    target: { schema: qualified ? rest[0]?.text : undefined, name: name?.text ?? '' },
    targetColumns: list?.kind === 'group' ? namesIn(list) : [],
    onDelete: action('delete'),
    onUpdate: action('update'),
  }
}
