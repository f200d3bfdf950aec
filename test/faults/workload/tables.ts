import { dialects, ownTables, privilegesNeeded, setupStatements } from '@keywright/sql/internal'
import { expect } from 'vitest'
import { connectTo, type DatabaseAddress } from '../../harness/databases/database.ts'
import { resolveSchema, tablesScript } from '../../harness/schema.ts'
import { DIALECT_OF } from '../../harness/selection.ts'
import { check } from '../checker.ts'
import { type Event, ofType, type Stored } from '../history.ts'
import { ask } from '../servers/daemon.ts'
import { keyOf, LEASED, spec, tokensOf } from './spec.ts'

export async function createTables(database: DatabaseAddress): Promise<void> {
  const dialect = dialects[DIALECT_OF[database.kind]]
  const { exec, close } = await connectTo(database)
  await exec([tablesScript(resolveSchema(spec), dialect), ...setupStatements(dialect)].join(';\n')).finally(
    close,
  )
}

export const APPLICATION = 'application'

/** A role that has the workload's tables, and of Keywright's only what `setup --grant` gives. */
export async function createRole(database: DatabaseAddress): Promise<void> {
  const grant = (privileges: string | undefined, table: string) =>
    privileges ? [`grant ${privileges} on ${table} to ${APPLICATION}`] : []
  const statements = [
    `create user ${APPLICATION}`,
    ...Object.keys(spec).flatMap((entity) => grant('select, insert, update', entity.toLowerCase())),
    ...ownTables.flatMap((table) => grant(privilegesNeeded(table), table.name)),
  ]
  for (const statement of statements) await ask(database, statement)
}

/** How many failovers and restores the leases have allowed for. */
export async function changesOfHistory(database: DatabaseAddress): Promise<number> {
  const [row] = await ask(database, "select layout from keywright_layouts where name = 'keywright:history'")
  return JSON.parse(String(row!.layout)).generation
}

export async function readTables(database: DatabaseAddress): Promise<Stored> {
  const { query, close } = await connectTo(database)
  const all = async (table: string, shape: (row: any) => any) =>
    (await query(`select * from ${table}`)).map(shape)
  try {
    const rows = []
    for (const entity of LEASED)
      rows.push(await all(entity.toLowerCase(), (row) => ({ entity, key: keyOf(row), token: row.token })))
    return {
      rows: rows.flat(),
      docs: await all('doc', ({ id, version, log }) => ({ doc: id, version, tokens: tokensOf(log) })),
      revisions: await all('revision', ({ id, version, token }) => ({ key: String(id), version, token })),
      mappings: await all("keywright_key_maps where map not like 'maps-of:%'", (row) => ({
        map: String(row.map),
        id: String(row.external_id),
        key: String(row.internal_key),
      })),
    }
  } finally {
    await close()
  }
}

/** Checks a history against the database, and prints its size. An empty history does not pass. */
export async function expectSound(history: readonly Event[], database: DatabaseAddress): Promise<Stored> {
  const stored = await readTables(database)
  const types = ['key', 'row', 'update', 'revision', 'mapping', 'refusal', 'error'] as const
  const counts = types.map((type) => ofType(history, type).length)
  console.log(types.map((type, at) => `${counts[at]} ${type}s`).join(', '))
  expect(check(history, stored).slice(0, 20)).toEqual([])
  expect(counts.slice(0, 5)).not.toContain(0)
  return stored
}

export const errorsIn = (history: readonly Event[]) => ofType(history, 'error').slice(0, 5)
