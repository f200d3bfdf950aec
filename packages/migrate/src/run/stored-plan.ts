// Converts between a plan and what the journal stores of it. Fields are copied by name, so that one which is added
// to a plan, a step or a table stays out of the journal until `journal-format.ts` asks for it.
import type { Catalog } from '../catalog/catalog.js'
import { findTables, label } from '../catalog/lookup.js'
import type { Table } from '../catalog/model.js'
import { shortHash } from '../catalog/standard-sql.js'
import type { TableChange } from '../changes/draft/draft.js'
import type { ChangeRequest } from '../changes/index.js'
import type {
  StoredPlan,
  StoredRecord,
  StoredStep,
  StoredTable,
  StoredTableChange,
} from '../journal-format.js'
import type { Plan } from '../plan/model.js'
import type { JournalEntry } from './journal.js'
import { expectedTables } from './verify.js'

export function storedPlan(plan: Plan): StoredPlan {
  const { online } = plan
  return {
    ...pick(plan, 'kind', 'title', 'links', 'left', 'tree', 'warnings', 'notes'),
    suspects: plan.suspects?.map((each) => pick(each, 'table', 'column', 'reason')),
    steps: plan.steps.map(storedStep),
    tables: plan.tables.map(storedTableChange),
    online: online && {
      ...pick(online, 'id', 'finishAt', 'deployAt', 'searchPath', 'formerNames', 'shadows', 'abort'),
      ...pick(online, 'copies', 'cutOverMark'),
      unrenamed: online.unrenamed.map(storedTableChange),
      migration: {
        steps: online.migration.steps.map(storedStep),
        down: online.migration.down.map(storedStep),
        hasRun: online.migration.hasRun,
      },
    },
  }
}

/** Equal for two plans that make the same columns and triggers out of the same, on whichever server. */
export function shapesOf({ tables }: Plan): string {
  const shape = (table: Table): unknown => [
    label(table),
    table.columns.map(({ name, type, generator }) => [
      name,
      type.replace(/int\(\d+\)/, 'int'),
      generator?.kind,
    ]),
    table.primaryKey?.columns,
    table.triggers.map(({ name }) => name),
  ]
  return shortHash(JSON.stringify(tables.map(({ before, after }) => [shape(before), shape(after)])), 16)
}

/** Only a change that takes a list of tables and a strategy gives it to their keys. */
export function storedStrategy(
  request: ChangeRequest,
  plan: Plan,
  catalog: Catalog,
): StoredRecord['strategy'] {
  if (!('tables' in request && 'to' in request)) return undefined
  const roots = plan.tree.map(({ table }) => table)
  const tables = request.tables === 'all' ? roots : findTables(catalog, request.tables)
  return { name: request.to.name, tables: tables.map((table) => label(table)) }
}

/** The plan of a run, to print and to edit an ORM's schema by. Only an online one has a way back, in its migration. */
export function planOf(entry: JournalEntry, { dialect }: Catalog): Plan {
  // It is too late to settle a suspect, so none has choices.
  const settled = { choices: [], suggested: [] }
  const suspects = entry.plan.suspects?.map((each) => ({
    ...each,
    ...settled,
    name: `${each.table}.${each.column}`,
  }))
  return { ...entry.plan, dialect, suspects, tables: expectedTables(entry), down: [], includesSetup: true }
}

function storedStep(step: StoredStep): StoredStep {
  const locking = ['frozen', 'repeatable', 'undo', 'stage', 'stops'] as const
  const online = ['phase', 'action', 'locks', 'partition'] as const
  return pick(step, 'kind', 'sql', 'reason', 'lock', 'table', 'rewrites', 'rows', ...locking, ...online)
}

function storedTableChange({ before, after, roles }: TableChange): StoredTableChange {
  return { before: storedTable(before), after: storedTable(after), roles }
}

function storedTable({ schema, name, columns, primaryKey, ...table }: Table): StoredTable {
  return {
    schema,
    name,
    columns: columns.map((each) =>
      pick(each, 'name', 'type', 'nullable', 'default', 'collation', 'generator'),
    ),
    primaryKey: primaryKey && pick(primaryKey, 'name', 'columns'),
    indexes: table.indexes.map((each) => pick(each, 'name', 'columns', 'unique', 'constraint', 'computed')),
    foreignKeys: table.foreignKeys.map((each) =>
      pick(each, 'name', 'columns', 'target', 'targetColumns', 'onDelete', 'onUpdate', 'options'),
    ),
    checks: table.checks.map((each) => pick(each, 'name', 'definition')),
    triggers: table.triggers.map((each) => pick(each, 'name', 'definition')),
  }
}

/** The fields keep their order, which `plan --json` shows. */
function pick<T extends object, Field extends keyof T>(value: T, ...fields: Field[]): Pick<T, Field> {
  const picked = Object.entries(value).filter(([name]) => fields.includes(name as Field))
  return Object.fromEntries(picked) as Pick<T, Field>
}
