import { label } from '../../../catalog/lookup.js'
import { keyChanges } from '../../../changes/draft/reshape.js'
import { unguardedReferences } from '../../online-keys.js'
import { memberLabels } from './copies.js'
import type { TableFamily } from './family.js'
import { openHolders } from './stale-keys.js'

export function notesOnCopies({ members }: TableFamily): string[] {
  const unchanged = members.filter(({ before, after }) => before === after)
  if (unchanged.length === 0) return []
  return [
    `No column of ${memberLabels(unchanged)} changes, but a table is copied with those that it refers to.`,
  ]
}

export function warningsOnCopies(family: TableFamily): string[] {
  const open = family.members.flatMap((member) =>
    openHolders(family, member)
      .filter(({ map, column }) => column !== map.root.column)
      .map(({ column }) => label(member.before, column.name)),
  )
  return [
    ...(open.length > 0 ? [unguardedReferences([...new Set(open)])] : []),
    ...(family.members.some(keyChanges)
      ? ['Rows that do not satisfy the new key stop "keywright finish". While that runs, such a write fails.']
      : []),
  ]
}
