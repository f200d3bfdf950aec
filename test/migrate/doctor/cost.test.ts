import { diagnose } from '@keywright/migrate/internal'
import { describe, expect, it } from 'vitest'
import { kinds, open, type Session } from '../support/session.ts'
import { numbers } from './support.ts'

/** Creating tables is what takes the time here. Only SQLite, which limits a union to 500 selects, needs them all. */
const tablesOn = (kind: string) =>
  Number(process.env.KEYWRIGHT_TEST_TABLES ?? (kind === 'sqlite' ? 1000 : 100))

/** How many rows of `large*` tables `work` reads, by the database's own count. */
async function rowsRead(
  { database, dialect, connection }: Session,
  work: (through: typeof connection) => Promise<unknown>,
) {
  const count = async (sql: string) =>
    (await database.query(sql)).reduce((sum, row) => sum + Number(Object.values(row).at(-1)), 0)
  let total = 0
  const query = async (sql: string) => {
    if (!sql.includes('large')) return connection.query(sql)
    const counter = {
      postgres: `select coalesce(sum(pg_stat_get_xact_tuples_returned(oid)), 0) from pg_class where relname like 'large%'`,
      mysql: "show session status where variable_name like 'Handler_read%'",
      sqlite: 'select 0',
    }[dialect]
    if (dialect === 'sqlite') {
      // SQLite counts nothing. Its plan shows whether a statement sorts or walks a table without a limit.
      const plan = (await database.query(`explain query plan ${sql}`)).map(({ detail }) => detail).join('\n')
      const walks = plan.match(/^SCAN (large\w*|t\b)|^SEARCH large\w*$/gm)?.length ?? 0
      const bounded =
        sql.match(
          /from "large\w*"[^()]* limit \d+|max\("\w+"\)[^()]*\) collate binary\) as found from "large_serial"/g,
        )?.length ?? 0
      if (/B-TREE FOR ORDER/.test(plan) || walks > bounded) total += 10_000
    }
    const before = await count(counter)
    const rows = await connection.query(sql)
    total += (await count(counter)) - before
    return rows
  }
  await work({ ...connection, query })
  return total
}

describe.each(kinds)('doctor on %s', (kind) => {
  it('reads many tables with few statements', async () => {
    const { database, connection, dialect } = await open(kind)
    const tables = tablesOn(kind)
    const serial = { postgres: 'serial', mysql: 'int auto_increment', sqlite: 'integer' }[dialect]
    for (let from = 0; from < tables; from += 50) {
      const creates = Array.from({ length: 50 }, (_, at) => from + at).map((n) =>
        n % 2 === 0
          ? `create table t${n} (id ${serial} primary key, name varchar(20))`
          : `create table t${n} (id varchar(26) primary key, parent int, foreign key (parent) references t${n - 1} (id))`,
      )
      await database.exec(['begin', ...creates, 'commit'].join(';'))
    }
    await database.exec(
      `insert into t${tables - 2} (id) values (${dialect === 'sqlite' ? 1 : 2e9}); create table z (n int)`,
    )
    const statements: string[] = []
    const send = (sql: string) => {
      statements.push(sql)
      return connection.query(sql)
    }
    const started = performance.now()

    const { findings, unchecked } = await diagnose({ ...connection, query: send, execute: send })

    if (process.env.KEYWRIGHT_TEST_TABLES)
      process.stdout.write(
        `${kind}: ${statements.length} statements, ${Math.round(performance.now() - started)} ms\n`,
      )
    expect([...new Set(findings.map(({ table }) => table)), ...unchecked]).toEqual(
      dialect === 'sqlite' ? ['z'] : [`t${tables - 2}`, 'z'],
    )
    expect(statements.length).toBeLessThan(24 + tables / 20)
  })

  it('scans no large table', async () => {
    const many = numbers(4)
    const session = await open(
      kind,
      'create table large_serial (id SERIAL)',
      'create table large_text (id varchar(26) primary key)',
      'create table large_pairs (a int, b int, primary key (a, b))',
      'create table large_heap (id int)',
      `insert into large_serial select n from ${many}`,
      ...['large_text', 'large_heap'].map((table) => `insert into ${table} select n from ${many}`),
      `insert into large_pairs select n, n from ${many}`,
    )
    if (kind === 'postgres')
      await session.run(
        'create table large_unindexed (id int primary key, n serial)',
        `insert into large_unindexed select n from ${many}`,
      )

    // The table without a key costs 1,000 rows, which MySQL counts again as it groups them.
    expect(await rowsRead(session, diagnose)).toBeLessThan(5000)
    const scan = (through: Session['connection']) => through.query('select max(b) from large_pairs')
    expect(await rowsRead(session, scan)).toBeGreaterThanOrEqual(10_000)
  })
})
