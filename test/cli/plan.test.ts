import { statSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { DIALECT_OF, databaseKinds } from '../harness/index.ts'
import { inProcess, json, testDatabase, testProject } from './run.ts'
import { openShop } from './shop.ts'

const PAUSES = {
  postgres: [
    { reads: 'wait', writes: 'wait' },
    'Reads and writes of users and orders wait until the change ends.',
  ],
  mysql: [{ reads: 'see-partial', writes: 'fail' }, 'fail until the change ends.'],
  sqlite: [
    { reads: 'wait', writes: 'wait', tables: 'all' },
    'of the whole database wait until the change ends.',
  ],
} as const

const headings = (text: string) =>
  text.match(/^(What changes|Tables|Rows|Pauses|Disk|If it fails|Way back|Warnings|Steps)/gm)
const numbered = (text: string) => text.match(/^ +\d+\. .*/gm) ?? []

describe.each(databaseKinds.filter((kind) => kind !== 'pglite'))('a plan on %s', (kind) => {
  it('leads with what matters in plan, generate and apply, and lists each step on request', async () => {
    const database = await openShop(kind)
    await database.exec('alter table users add column seen timestamp null')
    const folder = testProject({ '.env': `DATABASE_URL=${database.url}` })
    const print = async (args: string) => (await inProcess(folder, `${args} --orm sql`)).stdout
    // Only users has that column, which gives a warning.
    await database.exec("update users set seen = '2024-01-01 00:00:00'")
    const change = 'rekey users orders --to uuidv7 --time-column seen'

    const { steps, pauses, rewritten, wayBack } = await json(folder, `plan ${change}`)
    const [expectedPauses, pauseWords] = PAUSES[DIALECT_OF[kind]]
    expect(pauses).toMatchObject(expectedPauses)
    expect(Object.fromEntries(rewritten.map(({ table, rows }: any) => [table, rows]))).toEqual({
      users: 2,
      orders: 3,
    })
    expect(wayBack).toEqual({ abort: false, reverseMigration: true })
    const verbose = await print(`plan ${change} --verbose`)
    expect(numbered(verbose).map((line) => line.replace(/^ +\d+\. | \[lock: .*/g, ''))).toEqual(
      steps.map(({ reason }: any) => reason),
    )
    expect(verbose).toMatch(/rewrites? .*orders\.user_id|new values of orders\.id, user_id/i)
    const alone = await print('plan adopt orders --to flake53')
    expect(alone.trimEnd().split('\n').length).toBeLessThanOrEqual(24)

    for (const command of [`plan ${change}`, `generate ${change}`, `apply ${change} --yes`]) {
      const text = await print(command)
      expect(text).toMatch(
        /^rekey .*\n\nWhat changes\n {2}The JavaScript type of users.id, orders.id changes/,
      )
      expect(headings(text)).toEqual([
        ...['What changes', 'Tables', 'Rows', 'Pauses', 'Disk', 'If it fails', 'Way back'],
        ...['Warnings', 'Steps'],
      ])
      expect(text).toContain(pauseWords)
      expect(numbered(text).length).toBeLessThanOrEqual(9)
    }
  })
})

describe.each(databaseKinds.filter((kind) => kind === 'sqlite'))('the costs of a change on %s', (kind) => {
  it('are no long pause for a new column, no way back from key-map, and no wait for readers of a log', async () => {
    const database = await openShop(kind)
    const folder = testProject({ '.env': `DATABASE_URL=${database.url}` })
    expect(await json(folder, 'plan add-version users')).toMatchObject({
      rows: 0,
      pauses: { writes: 'wait-briefly' },
    })
    const { stdout } = await inProcess(folder, 'plan key-map orders --external item --to tsid')
    expect(stdout).toMatch(/^Way back +None\. Take a backup first\.$/m)
    await database.exec('pragma journal_mode = wal')
    expect((await json(folder, 'plan rekey users --to tsid')).pauses).toMatchObject({
      reads: 'go-on',
      writes: 'wait',
    })
  })
})

// Neither gives space back here: SQLite's file keeps its size, and an online change that is ready has dropped nothing.
describe.each(databaseKinds.filter((kind) => kind === 'sqlite' || kind === 'postgres'))(
  'the disk estimate on %s',
  (kind) => {
    it('is within a third of what the database grows by', async () => {
      const database = await testDatabase(
        kind,
        `create table users (id int primary key, name text not null);
      with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < 10000)
      insert into users select n, 'A name of some length, number ' || n from numbers`,
      )
      await database.setUp()
      const size = async () =>
        database.file
          ? statSync(database.file).size
          : Number((await database.query('select pg_database_size(current_database()) as bytes'))[0]!.bytes)
      const folder = testProject({ '.env': `DATABASE_URL=${database.url}` })
      const before = await size()
      const { disk } = await json(
        folder,
        `apply rekey users --to uuidv7 --yes${database.file ? '' : ' --online'}`,
      )
      const ratio = disk.extraBytes / ((await size()) - before)
      expect(ratio).toBeGreaterThan(2 / 3)
      expect(ratio).toBeLessThan(4 / 3)
    })
  },
)
