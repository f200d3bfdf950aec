// What an application does with a key's sequence must work as it does without the change, or fail with an error.
import { label } from '../../../catalog/lookup.js'
import type { Column } from '../../../catalog/model.js'
import { beside, syntax } from '../syntax.js'
import type { Pair, Shape } from './shape.js'
import { retired } from './step.js'

const { quote, literal } = syntax

/**
 * A statement for a trigger that has seen the new application draw from the old column's sequence. `lastval()`
 * would give that number in place of the application's own. It cannot be put back, so it is made to fail.
 */
export function forgetLastValue(old: Column): string {
  return old.generator || /\bnextval\(/.test(old.default ?? '') ? ' discard sequences;' : ''
}

/**
 * The body of a trigger that refuses `truncate ... restart identity`. The old keys would come again, and each would
 * bring the new key of a row that is gone, which the new application takes to be unique for ever.
 */
export function restartGuard({ table, old, map, twoWay }: Pair): string | undefined {
  const { generator } = old
  if (!twoWay || old !== map?.root.column || !generator || !('sequence' in generator)) return undefined
  const restarted = `select from ${syntax.table(generator.sequence)} where not is_called`
  const message = `Keywright: ${label(table)} cannot restart its identity while its keys change, as new keys would come again. Truncate it without that, or run "keywright finish" first.`
  return `if exists (${restarted}) and exists (select from ${map.workTable}) then
    raise exception using errcode = 'object_not_in_prerequisite_state', message = ${literal(message)};
  end if;`
}

/**
 * At the cut-over, before it reads how far the sequences that go have got. A `nextval()` needs no lock on the table,
 * and its number would be given out again. `lock` takes no sequence, but renaming locks it.
 */
export function lockSequences({ keys }: Shape): string[] {
  return keys.flatMap(({ effect, column: { generator } }) => {
    if (effect === 'retyped' || !generator || !('sequence' in generator) || !generator.owned) return []
    const { sequence } = generator
    return [
      `alter sequence ${syntax.table(sequence)} rename to ${quote(retired(sequence.name))}`,
      `alter sequence ${beside(sequence, retired(sequence.name))} rename to ${quote(sequence.name)}`,
    ]
  })
}
