import { parseArgs } from 'node:util'
import { sql } from 'drizzle-orm'
import { drizzle } from 'drizzle-orm/node-postgres'
import { pgTable, text, uuid } from 'drizzle-orm/pg-core'
import { uuidv7 } from 'keywright'
import { keywright } from 'keywright/drizzle'
import pg from 'pg'
import { quantile } from './harness/timing.ts'
import { VERDICT_HEADS, verdictOf } from './harness/verdict.ts'
import { withPostgres } from './postgres.ts'

const { values: flags } = parseArgs({
  options: {
    all: { type: 'boolean' },
    contested: { type: 'string', default: '2000' },
    bulk: { type: 'string', default: '10000' },
    rounds: { type: 'string', default: '21' },
  },
  strict: false,
})
const WORKERS = 8
/** How many times as long as one hand-written statement `resolveMany` may take. */
const AT_MOST = 1.1
const keys = uuidv7()
const guarded = pgTable('guarded', { external: text().primaryKey(), key: uuid().notNull().unique() })

/** Gives an external id its key, on one worker's connection. */
type Resolve = (id: string) => Promise<string>
type Method = (client: pg.Client, run: string) => Resolve | Promise<Resolve>

const idsOf = (count: unknown): string[] => Array.from({ length: Number(count) }, (_, at) => `LGCY-${at}`)

async function find(client: pg.Client, id: string): Promise<string | undefined> {
  return (await client.query('select key from open where external = $1', [id])).rows[0]?.key
}

async function lookUpThenInsert(client: pg.Client, id: string): Promise<string> {
  const found = await find(client, id)
  if (found) return found
  const key = keys.next()
  await client.query('insert into open values ($1, $2)', [id, key])
  return key
}

async function transaction(client: pg.Client, begin: string, work: () => Promise<string>): Promise<string> {
  for (;;) {
    await client.query(begin)
    try {
      const key = await work()
      await client.query('commit')
      return key
    } catch (error) {
      await client.query('rollback')
      if ((error as pg.DatabaseError).code !== '40001') throw error
    }
  }
}

function upsert(client: pg.Client): Resolve {
  const db = drizzle(client)
  return async (external) => {
    const [row] = await db
      .insert(guarded)
      .values({ external, key: keys.next() })
      .onConflictDoUpdate({ target: guarded.external, set: { external: sql`excluded.external` } })
      .returning()
    return row?.key as string
  }
}

const methods: Readonly<Record<string, Method>> = {
  'Look up, then insert': (client) => (id) => lookUpThenInsert(client, id),
  '`WHERE NOT EXISTS`': (client) => async (id) => {
    const { rows } = await client.query(
      'insert into open select $1, $2 where not exists (select from open where external = $1) returning key',
      [id, keys.next()],
    )
    return rows[0]?.key ?? find(client, id)
  },
  'Serializable, with retry': (client) => (id) =>
    transaction(client, 'begin isolation level serializable', () => lookUpThenInsert(client, id)),
  'Advisory lock': (client) => (id) =>
    transaction(client, 'begin', async () => {
      await client.query('select pg_advisory_xact_lock(hashtextextended($1, 0))', [id])
      return lookUpThenInsert(client, id)
    }),
  "Drizzle's upsert on a unique column": upsert,
  'Keywright `resolve`': async (client, run) => {
    const map = (await keywright(drizzle(client), { schema: {} })).keyMap(run, keys)
    return async (id) => (await map.resolve(id)).key
  },
}

async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** Every worker resolves the same ids in the same order, each with a connection of its own. */
async function contested(clients: readonly pg.Client[], empty: () => Promise<void>): Promise<void> {
  const ids = idsOf(flags.contested)
  console.log(`\n${WORKERS} connections each resolve the same ${ids.length} new ids\n`)
  console.log('| Method | Ids given several keys | Calls a second |\n|---|---|---|')
  for (const [name, method] of Object.entries(methods)) {
    await empty()
    const answers = ids.map(() => new Set<string>())
    const workers = await Promise.all(clients.map((client) => method(client, 'contested')))
    const ms = await timeMs(() =>
      Promise.all(
        workers.map(async (resolve) => {
          for (const [at, id] of ids.entries()) answers[at]?.add(await resolve(id))
        }),
      ),
    )
    const duplicates = answers.filter((answer) => answer.size > 1).length
    console.log(`| ${name} | ${duplicates} | ${Math.round((WORKERS * ids.length * 1000) / ms)} |`)
  }
}

async function bulk(client: pg.Client, empty: () => Promise<void>): Promise<void> {
  const ids = idsOf(flags.bulk)
  const kw = await keywright(drizzle(client), { schema: {} })
  const one = upsert(client)
  const ours = (round: number): Promise<unknown> => kw.keyMap(`bulk-${round}`, keys).resolveMany(ids)
  const statement = (): Promise<unknown> =>
    client.query(
      `insert into guarded select * from unnest($1::text[], $2::uuid[])
       on conflict (external) do update set external = excluded.external returning external, key`,
      [ids, ids.map(() => keys.next())],
    )
  const rowByRow = async (): Promise<void> => {
    for (const id of ids) await one(id)
  }
  const fromEmpty = async (work: () => Promise<unknown>): Promise<number> => {
    await empty()
    return timeMs(work)
  }
  const rounds: { ours: number; peer: number }[] = []
  for (let round = 0; round < Number(flags.rounds); round++) {
    const before = round % 2 === 0 ? await fromEmpty(statement) : undefined
    const oursMs = await fromEmpty(() => ours(round))
    rounds.push({ ours: oursMs, peer: before ?? (await fromEmpty(statement)) })
  }
  const median = (side: 'ours' | 'peer'): string =>
    quantile(
      rounds.map((round) => round[side]),
      0.5,
    ).toFixed(0)
  const ratios = rounds.map((round) => round.ours / round.peer)
  const times = `keywright ${median('ours')}, one statement ${median('peer')}`
  console.log(`Node ${process.version}, median of ${flags.rounds} rounds\n`)
  console.log(`| Work | ms | ${VERDICT_HEADS.long} |\n|---|---|---|---|`)
  console.log(
    `| \`resolveMany\` of ${ids.length} new ids | ${times} | ${verdictOf(ratios, 'long', AT_MOST)} |`,
  )
  if (flags.all)
    console.log(`\nDrizzle's upsert, row by row, takes ${(await fromEmpty(rowByRow)).toFixed(0)} ms.`)
}

await withPostgres(async (database) => {
  await database.setUp()
  await database.exec(`
    create table open (external text not null, key uuid primary key);
    create index on open (external);
    create table guarded (external text primary key, key uuid not null unique)`)
  const empty = (): Promise<void> => database.exec('truncate open, guarded, keywright_key_maps')
  const clients = Array.from({ length: WORKERS }, () => new pg.Client(database.url))
  try {
    await Promise.all(clients.map((client) => client.connect()))
    await bulk(clients[0] as pg.Client, empty)
    if (flags.all) await contested(clients, empty)
  } finally {
    await Promise.all(clients.map((client) => client.end()))
  }
})
