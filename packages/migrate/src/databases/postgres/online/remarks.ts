import { label } from '../../../catalog/lookup.js'
import { placeLabel } from '../../../catalog/references.js'
import { keyChanges } from '../../../changes/draft/reshape.js'
import { unguardedReferences } from '../../online-keys.js'
import { reactionsOf } from './facts.js'
import { countsDown } from './fresh-keys.js'
import type { Mirror } from './mirror.js'
import { pairingMaps, type Shape, usersOf } from './shape.js'
import { unconstrainedReferences } from './stale-keys.js'
import { readsField } from './trigger-source.js'

export function* notesOn({ pairs, keys }: Shape): Iterable<string> {
  const mapped = pairs.filter(({ twoWay }) => twoWay)
  if (mapped.length === 0) return
  const names = mapped.map(({ table, old, shadow }) => `${label(table, old.name)} as ${shadow.name}`)
  yield `The new columns keep their own names for good: ${names.join(', ')}.`
  const outgrown = keys.find((key) => key.outgrowsHolders)?.strategy
  if (outgrown)
    yield `That is because the old columns cannot hold ${outgrown.name} keys. To keep the names, leave --suffix out.`
}

/** What may go wrong while both shapes exist, and at the cut-over. */
export function* warningsOn(shape: Shape, mirrors: readonly Mirror[]): Iterable<string> {
  for (const { root } of shape.sideBySide ? pairingMaps(shape) : []) {
    if (countsDown(root.column))
      yield `The database does not generate ${placeLabel(root)}, so the old application sees the new one's rows under negative keys.`
  }
  for (const { table, old, shadow } of shape.pairs.filter(({ twoWay }) => twoWay)) {
    for (const { name } of reactionsOf(table).filter((each) => readsField(each, old.name)))
      yield `The trigger ${name} uses ${label(table, old.name)}. Make it use ${shadow.name} before "keywright finish", which refuses otherwise.`
    for (const { kind, name } of usersOf(shape, { table, old })) {
      if (kind === 'view' || kind === 'policy')
        yield `The ${kind} ${name} sees the old keys in ${label(table, old.name)} until "keywright finish". If the new application needs it before, add a second one on ${shadow.name}.`
    }
  }
  const swapped = shape.pairs.filter(({ twoWay }) => !twoWay).map(({ table, old }) => label(table, old.name))
  if (swapped.length > 0)
    yield `"keywright finish" moves ${swapped.join(', ')} behind the other columns, so an insert must list its columns. A named prepared statement that returns one in a new type fails until it is prepared again.`
  const open = unconstrainedReferences(shape).map(({ table, old }) => label(table, old.name))
  if (open.length > 0) yield unguardedReferences(open)
  if (mirrors.some(({ replaces }) => replaces?.unique))
    yield 'Until "keywright finish" each unique key has two indexes, so two upserts that race for one new key can fail with a unique violation (23505). Retry them.'
  if (!shape.edits.some(keyChanges)) return
  yield 'Until "keywright finish", rows must satisfy both the old key and the new one, whichever application writes them.'
  for (const view of mirrors.flatMap(({ replaces }) => replaces?.groupers ?? []))
    yield `The view ${view} groups by the old key. Make it group by the new one before "keywright finish", which fails otherwise.`
}
