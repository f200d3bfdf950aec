import { createHash } from 'node:crypto'
import { KeywrightError } from '@keywright/core'
import { type Catalog, label, type Plan, type Table } from '@keywright/migrate/internal'
import { quoteTable, raw, sql, type TableName } from '@keywright/sql/internal'
import type { Database } from '../database/connect.js'
import { findTable } from './names.js'
import type { PastMigration } from './orm.js'

const FORMAT = 1
const MARKER = /keywright-shapes v(\d+):(.*)/

const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 8)

const shapeOf = ({ columns, primaryKey }: Table): string =>
  digest([
    columns.map(({ name, type, generator }) => [name, type, generator !== undefined]),
    primaryKey?.columns,
  ])

/** Records the shape that each table has before the migration, if the migration changes it. */
export function markerOf(plan: Plan): string {
  const shapes = plan.tables.map(
    ({ before, after }) =>
      ` ${digest(label(before))}=${shapeOf(before) === shapeOf(after) ? '' : shapeOf(before)}`,
  )
  return `keywright-shapes v${FORMAT}:${plan.includesSetup || plan.kind === 'setup' ? ' setup' : ''}${shapes.join('')}`
}

function entriesOf({ name, text }: PastMigration): string[] {
  const [, format = '0', entries = ''] = MARKER.exec(text) ?? []
  if (Number(format) > FORMAT)
    throw new KeywrightError(
      'FORMAT_TOO_NEW',
      `A later release wrote the migration ${name}. Upgrade Keywright.`,
    )
  return entries.trim().split(' ')
}

export const createsOwnTables = (migration: PastMigration): boolean => entriesOf(migration).includes('setup')

/**
 * A plan is made from the database as it stands, so it would be wrong after a migration that is still
 * to run on one of its tables. Migrations that wait on other tables do no harm.
 */
export function assertNonePending(plan: Plan, history: readonly PastMigration[], command: string): void {
  for (const { before } of plan.tables) {
    const prefix = `${digest(label(before))}=`
    const shapeIn = (migration: PastMigration): string | undefined =>
      entriesOf(migration)
        .find((entry) => entry.startsWith(prefix))
        ?.slice(prefix.length)
    const latest = history.findLast((migration) => shapeIn(migration) !== undefined)
    const pending = history.find((migration) => {
      if (migration.applied) return false
      if (shapeIn(migration)) return migration === latest && shapeIn(migration) === shapeOf(before)
      return (
        migration.applied === false &&
        migration.text
          .split(/[^\p{L}\d_]+/u)
          .join(' ')
          .includes(` ${before.name} `)
      )
    })
    if (!pending) continue
    throw new KeywrightError(
      'MIGRATION_REFUSED',
      `The migration ${pending.name} concerns ${label(before)} and has not run on this database, from which the next one is planned. Run it first (${command}), then generate again.`,
    )
  }
}

/** One column of the table in which a migrator records its work. Absent if there is no such table. */
export async function readLedger(
  database: Database,
  catalog: Catalog,
  name: TableName,
  column: string,
  unless?: string,
): Promise<string[] | undefined> {
  const table = findTable(catalog, catalog.tables, name)
  if (!table?.columns.some((candidate) => candidate.name === column)) return undefined
  const { dialect } = database
  const rows = await database.query(
    sql`select ${dialect.asText(raw(dialect.quote(column)))} as entry from ${raw(quoteTable(dialect, table))} ${raw(unless ? `where not (${unless})` : '')}`,
  )
  return rows.map((row) => row.entry ?? '')
}

/** The time as `20310102030405`, raised if need be so that it sorts after every existing name. */
export function nextStamp(existing: readonly string[]): string {
  const now = BigInt(new Date().toISOString().replace(/\D/g, '').slice(0, 14))
  const taken = existing.map((name) => BigInt(/^\d{14}/.exec(name)?.[0] ?? 0) + 1n)
  return String(taken.reduce((highest, stamp) => (stamp > highest ? stamp : highest), now))
}
