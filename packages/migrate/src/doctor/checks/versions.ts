import { label, labels, typedName, typedTable } from '../../catalog/lookup.js'
import type { Place } from '../../catalog/model.js'
import { treeOf } from '../../catalog/partitions.js'
import { placeLabel } from '../../catalog/references.js'
import { isInKey } from '../../changes/add-version.js'
import { keysComeAgain, raisingTrigger, startsVersions } from '../../changes/versions/version-trigger.js'
import type { Examination } from '../examination.js'
import { command } from '../fixes.js'
import type { Finding } from '../model.js'
import { about } from '../wording.js'

/** A version inside a key numbers revisions, and needs no trigger. */
export function checkVersions(exam: Examination): Finding[] {
  const examined = new Set(exam.tables)
  return exam.project.declared
    .flatMap((declared) => (declared.role === 'version' && exam.placeAt(declared)) || [])
    .filter((place) => examined.has(place.table) && !isInKey(exam.catalog, place))
    .flatMap((place) => {
      const fault = faultOf(exam, place)
      if (!fault) return []
      const { name } = place.column
      const column = name === 'version' ? undefined : typedName(name)
      const fix = command({ kind: 'add-version', tables: [typedTable(place.table)], column })
      return { code: 'VERSION_UNGUARDED', ...about(place), ...fault, fix } as const
    })
}

function faultOf(
  { catalog, project, reader }: Examination,
  place: Place,
): Pick<Finding, 'severity' | 'message'> | undefined {
  const { table, column } = place
  const raising = raisingTrigger(catalog, table)
  if (!raising && catalog.triggerObstacle === 'privilege') {
    reader.miss(label(table), 'this user may not see whether a trigger raises the version')
    return undefined
  }
  // A partition has its parent's triggers, and a table that inherits has not.
  const unguarded = treeOf(catalog, table).filter((each) => {
    const own = raisingTrigger(catalog, each)
    return !each.isPartition && (own?.column !== column.name || own.trigger.disabled)
  })
  if (unguarded.length > 0) {
    const where = unguarded.includes(table) ? '' : ` in ${labels(unguarded)}`
    return {
      severity: 'warning',
      message: `${placeLabel(place)} is declared as a version, but no trigger raises it${where}. After an update by raw SQL or another program, a stale write passes and erases that update.`,
    }
  }
  const starts = table.triggers.some((trigger) => startsVersions(trigger) && !trigger.disabled)
  if (starts === keysComeAgain(table, project.declared)) return undefined
  if (starts) {
    return {
      severity: 'warning',
      message: `A trigger starts ${placeLabel(place)} at a random number, but the key of ${label(table)} is now generated or has a default. The application may take a new row to be at version 1, and find it stale.`,
    }
  }
  return {
    severity: 'info',
    message: `A key of ${label(table)} can come again, and a row that raw SQL inserts starts at version 1. The copy of a deleted row with that key could then overwrite it.`,
  }
}
