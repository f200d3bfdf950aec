// Insert time, index size and write-ahead log for each kind of key on PostgreSQL.
// Options: --rows (default 2000000), --chart <file.svg>.
import { writeFileSync } from 'node:fs'
import { parseArgs } from 'node:util'
import { flake53, snowflake, tsid, typeid, ulid, uuidv4, uuidv6, uuidv7, uuidv8 } from 'keywright'
import type { Database } from '../test/harness/databases/database.ts'
import { barChart } from './harness/bar-chart.ts'
import { withPostgres } from './postgres.ts'

const { values: flags } = parseArgs({
  options: { rows: { type: 'string', default: '2000000' }, chart: { type: 'string' } },
  strict: false,
})
const BATCH: number = 1000
const CHECKPOINTS: number = 10
const batches: number = Math.ceil(Number(flags.rows) / BATCH / CHECKPOINTS)
if (!(batches > 0)) throw new Error('--rows takes a positive number.')

interface Kind {
  readonly name: string
  readonly type: string
  /** Absent where the database makes the key. */
  readonly next?: () => unknown
}

interface Cost {
  ms: number
  walBytes: number
}

let counter = 0
const KINDS: readonly Kind[] = [
  { name: 'auto-increment', type: 'bigserial' },
  { name: 'hilo, partitioned, pooled', type: 'bigint', next: () => ++counter },
  { name: 'tsid', type: 'bigint', next: tsid({ node: 5 }).next },
  { name: 'snowflake', type: 'bigint', next: snowflake({ node: 5 }).next },
  { name: 'flake53', type: 'bigint', next: flake53({ node: 5 }).next },
  { name: 'uuidv7', type: 'uuid', next: uuidv7().next },
  { name: 'uuidv6', type: 'uuid', next: uuidv6().next },
  { name: 'uuidv8', type: 'uuid', next: uuidv8({ node: 5 }).next },
  { name: 'uuidv4', type: 'uuid', next: uuidv4().next },
  { name: 'ulid', type: 'varchar(26)', next: ulid().next },
  { name: 'typeid', type: 'varchar(31)', next: typeid('user').next },
  { name: 'uuidv4 as text', type: 'varchar(36)', next: uuidv4().next },
]

async function one(database: Database, expression: string): Promise<number> {
  return Number((await database.query(`select (${expression})::text as value`))[0]?.value)
}

/** A tenth of a table's rows. It starts with a checkpoint, after which every page that is touched is logged whole. */
async function fill(database: Database, table: string, { type, next }: Kind, cost: Cost): Promise<void> {
  const logged = (): Promise<number> => one(database, `pg_current_wal_insert_lsn() - '0/0'`)
  await database.exec('checkpoint')
  const before = await logged()
  const start = performance.now()
  for (let batch = 0; batch < batches; batch++) {
    await database.exec(
      next
        ? `insert into ${table} select unnest('{${Array.from({ length: BATCH }, next)}}'::${type}[]), 1`
        : `insert into ${table} (value) select 1 from generate_series(1, ${BATCH})`,
    )
  }
  cost.ms += performance.now() - start
  cost.walBytes += (await logged()) - before
}

await withPostgres(async (database) => {
  const tables = KINDS.map((kind, at) => ({ kind, table: `keys_${at}`, cost: { ms: 0, walBytes: 0 } }))
  for (const { kind, table } of tables) {
    await database.exec(
      `create table ${table} (id ${kind.type} primary key, value integer) with (autovacuum_enabled = off)`,
    )
  }
  for (let part = 0; part < CHECKPOINTS; part++) {
    for (const { kind, table, cost } of tables) await fill(database, table, kind, cost)
  }
  const results: { name: string; values: number[] }[] = []
  for (const { kind, table, cost } of tables) {
    const indexBytes = await one(database, `pg_relation_size('${table}_pkey')`)
    results.push({ name: kind.name, values: [cost.ms / 1000, indexBytes / 2 ** 20, cost.walBytes / 2 ** 20] })
  }
  const columns = ['Insert time, s', 'Index, MiB', 'Write-ahead log, MiB']
  console.log(`${batches * BATCH * CHECKPOINTS} rows each, ${BATCH} a statement\n`)
  console.log(`| Key | ${columns.join(' | ')} |\n|---|---|---|---|`)
  for (const { name, values } of results) {
    console.log(`| ${name} | ${values.map((value, at) => value.toFixed(at === 0 ? 1 : 0)).join(' | ')} |`)
  }
  if (typeof flags.chart === 'string') writeFileSync(flags.chart, barChart(columns, results))
})
