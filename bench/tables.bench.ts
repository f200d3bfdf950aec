// Re-keys all tables of schemas of 30 and of 300, by `apply` and by a generated migration, and shows how the cost
// grows. It runs on SQLite and on each server that the environment names. Options: --tables (default 300).
import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { parseArgs, promisify } from 'node:util'
import {
  applyChange,
  asMigration,
  introspect,
  type MigrationConnection,
  prepareChange,
  renderStatements,
  withTimeouts,
} from '@keywright/migrate/internal'
import { tsid } from 'keywright'
import { createDatabase, type Database } from '../test/harness/databases/database.ts'
import { serverUrl } from '../test/harness/databases/server-url.ts'
import { type DatabaseKind, databaseKinds, isServer } from '../test/harness/selection.ts'

const ROUTES = ['apply', 'migration'] as const
const CHANGE = { kind: 'rekey', tables: 'all', to: tsid() } as const
const GENERATED_KEY = {
  postgres: 'serial primary key',
  mysql: 'int auto_increment primary key',
  sqlite: 'integer primary key autoincrement',
} as const

type Cost = Record<string, number>

/** Each table has three rows, and refers to the one at half its number. */
async function createTables(database: Database, count: number): Promise<void> {
  for (let at = 1; at <= count; at++) {
    const parent = `t${Math.ceil(at / 2)}`
    await database.exec(`create table t${at} (id ${GENERATED_KEY[database.dialect.name]}, parent_id integer,
      foreign key (parent_id) references ${parent} (id)); insert into t${at} (parent_id) values (null), (1), (1)`)
  }
}

/** The bytes in the binary log, if there is one. */
async function logSize(database: Database): Promise<number> {
  const logs =
    database.dialect.name === 'mysql' ? await database.query('show binary logs').catch(() => []) : []
  return logs.reduce((sum, log) => sum + Number(log.File_size), 0)
}

async function migrate(connection: MigrationConnection): Promise<void> {
  const { plan } = await prepareChange(connection, CHANGE)
  const migration = withTimeouts(asMigration(plan, CHANGE, await introspect(connection), []), plan)
  for (const { sql } of renderStatements(migration, { transaction: 'own' })) await connection.execute(sql)
}

async function measure(kind: DatabaseKind, route: string, count: number): Promise<Cost> {
  const database = await createDatabase(kind)
  try {
    await createTables(database, count)
    const sent = { statements: 0, bytes: 0 }
    const send: MigrationConnection['query'] = (sql) => {
      sent.statements++
      sent.bytes += sql.length
      return database.query(sql)
    }
    const connection = { dialect: database.dialect.name, query: send, execute: send }
    const [logged, cpu, start] = [await logSize(database), process.cpuUsage(), performance.now()]
    await (route === 'apply' ? applyChange(connection, CHANGE) : migrate(connection))
    const { user, system } = process.cpuUsage(cpu)
    const seconds = (performance.now() - start) / 1000
    const [row] = await database.query(`select count(*) as links from t${count} where parent_id > 4294967296`)
    if (row?.links !== 2) throw new Error(`t${count} has ${row?.links} links to new keys, and not 2.`)
    return {
      seconds,
      'client CPU s': (user + system) / 1e6,
      statements: sent.statements,
      'SQL MB': sent.bytes / 1e6,
      'peak MB': process.resourceUsage().maxRSS / 1024,
      'log MB': ((await logSize(database)) - logged) / 1e6,
    }
  } finally {
    await database.drop()
  }
}

/** A process of its own has a peak of its own. */
async function measureApart(kind: DatabaseKind, route: string, count: number): Promise<Cost> {
  const args = [...process.execArgv, fileURLToPath(import.meta.url), '--case', `${kind} ${route} ${count}`]
  return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout)
}

async function compare(many: number): Promise<void> {
  const few = Math.round(many / 10)
  console.log(`${few} tables -> ${many} tables (linear is 10 times)`)
  for (const kind of databaseKinds) {
    if (isServer(kind) ? !(await serverUrl(kind)) : kind !== 'sqlite') continue
    for (const route of ROUTES) {
      const [small, large] = [await measureApart(kind, route, few), await measureApart(kind, route, many)]
      console.log(`\n${kind}, ${route}`)
      for (const [name, from] of Object.entries(small).filter(([, value]) => value > 0)) {
        const to = large[name] as number
        console.log(
          `  ${name.padEnd(13)} ${from.toFixed(1)} -> ${to.toFixed(1)} (${(to / from).toFixed(1)} times)`,
        )
      }
    }
  }
}

const { values } = parseArgs({
  options: { tables: { type: 'string', default: '300' }, case: { type: 'string' } },
  strict: false,
})
if (typeof values.case === 'string') {
  const [kind, route = '', count] = values.case.split(' ')
  console.log(JSON.stringify(await measure(kind as DatabaseKind, route, Number(count))))
} else if (Number.isSafeInteger(Number(values.tables)) && Number(values.tables) >= 20) {
  await compare(Number(values.tables))
} else throw new Error('--tables takes a whole number of at least 20.')
