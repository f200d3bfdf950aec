import type { Table } from './model.js'
import { familyOf } from './types.js'

const OF_TOOLS =
  /^(keywright_.*|_prisma_migrations|__drizzle_migrations|d1_migrations|_cf_\w+|typeorm_metadata|query-result-cache|knex_migrations\w*|schema_migrations|ar_internal_metadata|sequelizemeta|flyway_schema_history|databasechangelog\w*|spatial_ref_sys)$/i

/** Prisma 8 keeps its records in a schema of their own, in which no contract may declare a table. */
const TOOLS_SCHEMA = 'prisma'
const IN_TOOLS_SCHEMA: readonly string[] = ['config', 'contract', 'ledger', 'signatures']

/** An ORM's command that drops the checks which its schema does not declare. */
export const DROPS_UNKNOWN_CHECKS: string = 'drizzle-kit push'

/** The tables of Keywright and other tools, whose keys are not the user's to choose. */
export function isBookkeeping(table: Table): boolean {
  if (table.schema === TOOLS_SCHEMA && IN_TOOLS_SCHEMA.includes(table.name)) return true
  return OF_TOOLS.test(table.name) || (/migration/i.test(table.name) && hasLedgerShape(table))
}

/** Whether a table is the user's own. A partition's rows are counted with its parent's. */
export function holdsUsersRows(table: Table): boolean {
  const isTools = isBookkeeping(table) || table.schema?.startsWith('keywright_')
  return !isTools && !table.isPartition
}

/** The columns of TypeORM's or Drizzle's list of migrations, which a project may give any name. */
export function hasLedgerShape({ columns }: Table): boolean {
  const shape = columns.map((column) => `${column.name}${familyOf(column) === 'time' ? ':time' : ''}`).join()
  return shape === 'id,timestamp,name' || shape === 'id,hash,created_at'
}

/** Prisma owns the shape of the tables behind its implicit relations, and gives some of them a unique index only. */
export function isImplicitJoinTable({ name, columns }: Table): boolean {
  return name.startsWith('_') && columns.map((column) => column.name).join() === 'A,B'
}
