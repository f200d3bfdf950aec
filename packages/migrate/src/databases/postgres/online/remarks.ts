import { label } from '../../../catalog/lookup.js'
import { placeLabel } from '../../../catalog/references.js'
import { keyChanges } from '../../../changes/draft/reshape.js'
import type { OnlineOutline } from '../../online.js'
import { reactionsOf } from './facts.js'
import { countsDown } from './fresh-keys.js'
import type { Mirror } from './mirrors.js'
import { type Shape, twoWayMaps, usersOf } from './shape.js'
import { readsField } from './trigger-source.js'

/** What the user has to know of the time in which both shapes exist. */
export function remarksOf(
  shape: Shape,
  mirrors: readonly Mirror[],
): Pick<OnlineOutline, 'notes' | 'warnings'> {
  const { pairs } = shape
  const swapped = pairs.filter(({ map }) => !map).map(({ table, old }) => label(table, old.name))
  const mapped = pairs.filter(({ map }) => map)
  const notes: string[] = []
  const warnings: string[] = []
  if (mapped.length > 0) {
    const names = mapped.map(({ table, old, shadow }) => `${label(table, old.name)} as ${shadow.name}`)
    notes.push(`The new columns keep their own names for good: ${names.join(', ')}.`)
    const outgrown = shape.keys.find((key) => key.outgrowsHolders)?.strategy
    if (outgrown)
      notes.push(
        `That is because the old columns cannot hold ${outgrown.name} keys. To keep the names of integer columns, widen online first.`,
      )
  }
  for (const { root } of twoWayMaps(shape)) {
    if (countsDown(root.column))
      warnings.push(
        `The database does not generate ${placeLabel(root)}, so the old application sees the new one's rows under negative keys.`,
      )
  }
  for (const { table, old, shadow } of mapped) {
    for (const { name } of reactionsOf(table).filter((each) => readsField(each, old.name)))
      warnings.push(
        `The trigger ${name} uses ${label(table, old.name)}. Make it use ${shadow.name} before "keywright finish", which refuses otherwise.`,
      )
    for (const { kind, name } of usersOf(shape, { table, old })) {
      if (kind === 'view' || kind === 'policy')
        warnings.push(
          `The ${kind} ${name} sees the old keys in ${label(table, old.name)} until the cut-over. If the new application needs it before, add a second one on ${shadow.name}.`,
        )
    }
  }
  if (swapped.length > 0) {
    warnings.push(
      `The cut-over changes the type of ${swapped.join(', ')}, and makes each the last column of its table. Named prepared statements that return one fail until they are prepared again, and an insert must list its columns.`,
    )
  }
  if (mirrors.some(({ replaces }) => replaces?.unique)) {
    warnings.push(
      'Until the cut-over each unique key has two indexes, so two upserts that race for one new key can fail with a unique violation (23505). Retry them.',
    )
  }
  const getsNewKey = shape.edits.some(keyChanges)
  if (getsNewKey)
    warnings.push(
      'Until the cut-over, rows must satisfy both the old key and the new one, whichever application writes them.',
    )
  for (const { replaces } of getsNewKey ? mirrors : []) {
    for (const view of replaces?.groupers ?? [])
      warnings.push(
        `The view ${view} groups by the old key. Make it group by the new one before "keywright finish", which fails otherwise.`,
      )
  }
  return { notes, warnings }
}
