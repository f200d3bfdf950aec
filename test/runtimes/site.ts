import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { cacheFolder, type Database } from '../harness/index.ts'
import type { Reach } from './clients.ts'
import { libsqlStandIn } from './stand-ins/libsql.ts'
import { neonStandIn } from './stand-ins/neon.ts'
import { planetscaleStandIn } from './stand-ins/planetscale.ts'

const STAND_INS = {
  neon: ({ url }: Database) => neonStandIn(url),
  planetscale: ({ url }: Database) => planetscaleStandIn(url),
  libsql: ({ file }: Database) => libsqlStandIn(file!),
}

export type StandInName = keyof typeof STAND_INS

/** What another runtime needs to reach a database, through a stand-in that lasts for this test. */
export async function reachOf(database: Database, standIn?: StandInName): Promise<Reach> {
  const { kind, name, url, file } = database
  const server = standIn && (await STAND_INS[standIn](database))
  if (server) onTestFinished(server.stop)
  return { database: { kind, name, url, file }, host: server?.host }
}

/** A copy of a SQLite database. The original may lie in /dev/shm, which Deno opens only with every permission. */
export async function onDisk(database: Database): Promise<Reach> {
  const { kind, name } = database
  const file = join(cacheFolder('runtimes'), `${name}.db`)
  await database.query('vacuum into ?', [file])
  onTestFinished(() => rmSync(file))
  return { database: { kind, name, file, url: `file:${file}` } }
}

/** A SQLite database as statements, for a Worker, which keeps its own. */
export async function statementsOf(database: Database): Promise<string[]> {
  const objects = await database.query(
    "select type, name, sql from sqlite_master where sql is not null and name not like 'sqlite_%'",
  )
  const tables = objects.filter(({ type }) => type === 'table')
  const statements = tables.map(({ sql }) => sql)
  for (const { name } of tables) {
    const columns = await database.query('select name from pragma_table_info(?)', [name])
    const cells = columns.map((column) => `quote("${column.name}")`).join(" || ', ' || ")
    const rows = await database.query(`select ${cells} as cells from "${name}"`)
    statements.push(...rows.map((row) => `insert into "${name}" values (${row.cells})`))
  }
  return [...statements, ...objects.filter(({ type }) => type !== 'table').map(({ sql }) => sql)]
}
