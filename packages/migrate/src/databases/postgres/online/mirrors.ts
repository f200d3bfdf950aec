import { tableAt } from '../../../catalog/lookup.js'
import type { ForeignKey, Table } from '../../../catalog/model.js'
import { fitName } from '../../../catalog/standard-sql.js'
import { foreignKeyWork } from '../../../changes/draft/reshape.js'
import { type OnlineStep, WORK } from '../../online.js'
import { syntax } from '../syntax.js'
import { checkMirrors } from './check-mirrors.js'
import { onlyIf, whilePartition } from './children.js'
import { foreignKeyMirror } from './foreign-key-mirrors.js'
import { indexMirrors } from './index-mirrors.js'
import type { Mirror, NameMirror } from './mirror.js'
import { unlessDropped } from './originals.js'
import type { Renames } from './renames.js'
import { everyEdit, type Shape } from './shape.js'

/** In the order of their making: foreign keys rest on indexes, so they come last and go first. */
export function mirrorsOf(shape: Shape, renames: Renames): Mirror[] {
  const { catalog } = shape.draft
  const edits = everyEdit(shape)
  let count = 0
  const name: NameMirror = (original) => fitName(`${WORK}_${++count}_${original}`)
  return [
    ...edits.flatMap((edit) =>
      [...indexMirrors(shape, edit, name), ...checkMirrors(shape, edit, name)].map((mirror) =>
        guarded(edit.before, mirror),
      ),
    ),
    ...foreignKeyWork(catalog, edits).flatMap(({ table: owner, drop, add }) => {
      const table = tableAt(catalog, owner) as Table
      return add.map((key, at) => {
        const copy = { table, old: drop[at] as ForeignKey, key, mirror: name(key.name as string) }
        return guarded(table, foreignKeyMirror(shape, renames, copy))
      })
    }),
  ]
}

/** Has a mirror pass over what the user drops meanwhile: its copy, or the partition that it is on. */
function guarded(table: Table, mirror: Mirror): Mirror {
  const { original } = mirror
  const promote =
    original?.copy === undefined
      ? mirror.promote
      : [unlessDropped({ ...original, name: original.copy }, mirror.promote)]
  if (!table.isPartition) return { ...mirror, promote }
  const partition = syntax.table(table)
  const steps = (all: readonly OnlineStep[] = []): OnlineStep[] => all.map((step) => ({ ...step, partition }))
  return {
    ...mirror,
    build: steps(mirror.build),
    catchUp: steps(mirror.catchUp),
    retire: whilePartition(table, mirror.retire ?? []),
    promote: whilePartition(table, promote),
    // An old index is dropped wherever it is.
    cleanup: mirror.kind === 'index' ? mirror.cleanup : steps(mirror.cleanup),
    abort: [onlyIf(`to_regclass(${syntax.literal(partition)}) is not null`, mirror.abort)],
  }
}
