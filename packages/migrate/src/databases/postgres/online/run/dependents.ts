import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../../../catalog/catalog.js'
import { label, sameTable, tableAt } from '../../../../catalog/lookup.js'
import type { Table } from '../../../../catalog/model.js'
import { descendantsOf, treeOf } from '../../../../catalog/partitions.js'
import type { StoredOnlinePlan } from '../../../../journal-format.js'
import { refusal, refuseAny } from '../../../../refusal.js'
import { WORK } from '../../../online.js'
import { dependentsInTheWay } from '../../locking.js'
import { reactionsOf } from '../facts.js'
import { refillProblems } from '../obstacles.js'
import { replaced } from '../shape.js'
import { readsField } from '../trigger-source.js'

/**
 * What sets views, policies and the like aside for the cut-over, and restores them. It is read just before,
 * as days may have passed since the plan. Throws `MIGRATION_REFUSED` for whatever the cut-over would break.
 */
export function dependentsNow(
  catalog: Catalog,
  { unrenamed, shadows }: StoredOnlinePlan,
): { drop: string[]; create: string[] } {
  const edits = unrenamed.flatMap(({ before, after }) => {
    const columns = shadows.filter(({ table }) => sameTable(table, before)).map(({ column }) => column)
    const values = replaced(columns)
    const partitions = descendantsOf(catalog, before).filter(({ isPartition }) => isPartition)
    return [{ before, after, values }, ...partitions.map((each) => ({ before: each, after: each, values }))]
  })
  const theirs = catalog.dependents.filter(({ name }) => !name.includes(WORK))
  const dependents = dependentsInTheWay({ ...catalog, dependents: theirs }, edits)
  refuseAny('The new columns were not swapped in, and the application can go on.', [
    ...refillProblems(dependents),
    ...shadows
      .filter(({ keepsName }) => keepsName)
      .flatMap(({ table, column, name }) =>
        treeOf(catalog, tableNow(catalog, table))
          .flatMap(reactionsOf)
          .filter((trigger) => readsField(trigger, column))
          .map(
            (trigger) =>
              `The trigger ${trigger.name} uses ${label(table, column)}, which is about to be dropped. Make it use ${name}, or qualify the name if it is another table's.`,
          ),
      ),
  ])
  return {
    drop: dependents.toReversed().map(({ rebuild }) => rebuild.drop),
    create: dependents.flatMap(({ rebuild }) => rebuild.create),
  }
}

function tableNow(catalog: Catalog, name: TableName): Table {
  const table = tableAt(catalog, name)
  if (!table) throw refusal(`The table ${label(name)} is gone. Rename it back, or run "keywright abort".`)
  return table
}
