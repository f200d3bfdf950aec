import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../../../catalog/catalog.js'
import { label, sameTable, tableAt } from '../../../../catalog/lookup.js'
import type { Table } from '../../../../catalog/model.js'
import { refusal } from '../../../../refusal.js'
import type { Entry } from '../../../../run/journal.js'
import { dependentsOf } from '../../../../run/verify.js'
import { type OnlinePlan, WORK } from '../../../online.js'
import { dependentsInTheWay } from '../../locking.js'
import { reactionsOf } from '../facts.js'
import { refillProblems, refuseAny } from '../obstacles.js'
import { replaced } from '../shape.js'
import { readsField } from '../trigger-source.js'

/**
 * What sets views, policies and the like aside for the cut-over, and restores them. It is read just before,
 * as days may have passed since the plan. Throws `MIGRATION_REFUSED` for whatever the cut-over would break.
 */
export function dependentsNow(
  catalog: Catalog,
  { unrenamed, shadows }: OnlinePlan,
): { drop: string[]; create: string[] } {
  const edits = unrenamed.map(({ before, after }) => {
    const columns = shadows.filter(({ table }) => sameTable(table, before)).map(({ column }) => column)
    return { before, after, values: replaced(columns) }
  })
  const theirs = catalog.dependents.filter(({ name }) => !name.includes(WORK))
  const dependents = dependentsInTheWay({ ...catalog, dependents: theirs }, edits)
  refuseAny('The cut-over has not begun, and both shapes stay in step.', [
    ...refillProblems(dependents),
    ...shadows
      .filter(({ keepsName }) => keepsName)
      .flatMap(({ table, column, name }) =>
        reactionsOf(tableNow(catalog, table))
          .filter((trigger) => readsField(trigger, column))
          .map(
            (trigger) =>
              `The trigger ${trigger.name} uses ${label(table, column)}, which goes. Make it use ${name}, or qualify the name if it is another table's.`,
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
  if (!table) throw refusal(`The table ${label(name)} is gone.`)
  return table
}

/** The record without what the user has dropped while the change waited, so that no verification misses it. */
export function stillExpected(catalog: Catalog, record: Entry['record']): Entry['record'] {
  const { formerNames } = record.plan.online as OnlinePlan
  const tables = record.plan.tables.map((change) => {
    const { before, after } = change
    const now = tableAt(catalog, before) ?? before
    type Part = 'columns' | 'indexes' | 'foreignKeys' | 'checks' | 'triggers'
    const left = <Item extends { readonly name?: string | undefined }>(
      part: Part,
      items: readonly Item[],
    ): Item[] =>
      items.filter((item) => {
        const former = formerNames[label(before, item.name)] ?? item.name
        const [had, has] = [before, now].map((table) => table[part].some(({ name }) => name === former))
        return has || !had
      })
    const parts = {
      columns: left('columns', after.columns),
      indexes: left('indexes', after.indexes),
      foreignKeys: left('foreignKeys', after.foreignKeys),
      checks: left('checks', after.checks),
      triggers: left('triggers', after.triggers),
    }
    return { ...change, after: { ...after, ...parts } }
  })
  const dependents = dependentsOf(catalog, record.plan).filter((name) => !name.includes(WORK))
  return { ...record, plan: { ...record.plan, tables }, dependents }
}
