import { applyChange } from '@keywright/migrate/internal'
import { tsid } from 'keywright'
import { describe, expect, it } from 'vitest'
import { bin, inProcess, json, start, testProject } from '../../cli/run.ts'
import { contents } from '../support/oracle.ts'
import { kinds, open } from '../support/session.ts'
import { SHOP, SHOP_KEYS } from '../support/shop.ts'
import { ROWS, TABLES } from './support/books.ts'
import { openOnline, postgres } from './support/online.ts'

describe.each(postgres)('the online commands on %s', () => {
  it('mends the invalid index of a killed apply, and shows each phase', async () => {
    const db = await openOnline(`${TABLES}; ${ROWS}`)
    const folder = testProject({ '.env': `DATABASE_URL=${db.database.url}\n` })
    const run = (args: string) => inProcess(folder, args)
    expect((await run('plan widen author --online --verbose')).stdout).toMatch(
      /in batches.*Steps of "keywright finish".*Cuts over/s,
    )
    expect(await run('apply widen author --max-lag 5s --yes')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('without --online'),
    })
    // A concurrent build waits for older snapshots, when its index is there but not yet valid.
    const old = await db.database.connect()
    await old.exec('begin isolation level repeatable read; select 1')
    const apply = 'apply widen author --online --yes --lock-timeout 0.2s --batch-time 20'
    const { child, done } = start(folder, [process.execPath, bin, ...apply.split(' ')])
    await db.blocked('index concurrently')
    child.kill('SIGKILL')
    await done
    await db.database.query(
      "select pg_terminate_backend(pid, 60000) from pg_stat_activity where datname = current_database() and application_name = 'keywright'",
    )
    await old.exec('commit')
    const invalid = () => db.value('select count(*) from pg_index where not indisvalid')
    expect(await invalid()).toBe('1')
    expect((await run('status')).stdout).toMatch(/validate, step \d+ of \d+: Builds the index/)
    expect(await json(folder, apply)).toMatchObject({ outcome: 'resumed', phase: 'ready' })
    expect(await invalid()).toBe('0')
    expect((await json(folder, 'status')).changes).toMatchObject([
      { state: 'unfinished', online: { phase: 'ready' } },
    ])
    expect(await run('abort')).toMatchObject({ status: 2 })
    expect(await json(folder, 'abort --yes')).toMatchObject({ outcome: 'aborted', title: 'widen author' })
    expect(await json(folder, 'finish --yes')).toMatchObject({ outcome: 'unchanged' })
  }, 300_000)

  it('lists the files that name the old columns, if the plan has a suffix', async () => {
    const db = await openOnline(`${TABLES}; ${ROWS}`)
    const folder = testProject({
      '.env': `DATABASE_URL=${db.database.url}\n`,
      'src/report.ts': 'export const count = `select count(*) from book where "author_id" = $1`',
      'jobs/purge.py': 'run("DELETE FROM public.\\"author\\" WHERE id = %s")',
      'src/page.tsx': 'export const link = (author) => <a id={author.id}>{author.author_id_text}</a>',
      'src/books.sql': 'select id from book',
      'migrations/0001_start.sql': TABLES,
    })
    const plan = 'plan rekey author --to uuidv7 --online'
    expect((await json(folder, plan)).oldNames).toEqual([])
    expect((await json(folder, `${plan} --suffix _v2`)).oldNames).toEqual([
      { file: 'jobs/purge.py', columns: ['author.id'] },
      { file: 'src/report.ts', columns: ['book.author_id'] },
    ])
    expect((await inProcess(folder, `${plan} --suffix _v2`)).stdout).toContain(
      'src/report.ts: book.author_id',
    )
  }, 300_000)

  it('follows a relation without a constraint, though generate has edited the schema first', async () => {
    const db = await openOnline(`${TABLES}; ${ROWS}; alter table book drop constraint book_author_id_fkey`)
    const folder = testProject({
      '.env': `DATABASE_URL=${db.database.url}\n`,
      'prisma/schema.prisma': `datasource db {\n  provider = "postgresql"\n  relationMode = "prisma"\n}
model author {\n  id Int @id @default(autoincrement())\n  books book[]\n}
model book {\n  id Int @id\n  author_id Int\n  author author @relation(fields: [author_id], references: [id])\n}\n`,
    })
    const change = 'rekey author --to tsid --online --orm prisma --suffix _v2'
    expect(await json(folder, `generate ${change}`)).toMatchObject({ manual: [] })
    expect(await json(folder, `apply ${change} --yes`)).toMatchObject({ edits: [], manual: [] })
    expect(await db.rows('select name, title from book join author on id_v2 = author_id_v2')).toEqual([
      ['ada', 'notes'],
    ])
  }, 300_000)
})

describe.each(kinds.filter((kind) => kind === 'mysql' || kind === 'mariadb'))(
  'finish and abort on %s',
  (kind) => {
    it('take back, or complete, a change that was cut short', async () => {
      const session = await open(kind, ...SHOP)
      const folder = testProject({ '.env': `DATABASE_URL=${session.database.url}\n` })
      const before = await contents(session, SHOP_KEYS)
      for (const [command, outcome, small] of [
        ['abort', 'aborted', '3'],
        ['finish', 'finished', '0'],
      ]) {
        let lost = false
        const execute = async (sql: string) => {
          lost ||= sql.startsWith('insert into keywright_work_1')
          if (lost && !/release_lock/.test(sql)) throw new Error('lost')
          return session.connection.execute(sql)
        }
        const change = { kind: 'rekey', tables: ['users'], to: tsid() } as const
        await expect(applyChange({ ...session.connection, execute }, change)).rejects.toThrow('unfinished')
        expect(await json(folder, `${command} --yes`)).toMatchObject({ outcome })
        expect(await contents(session, SHOP_KEYS)).toEqual(before)
        expect(await session.rows('select count(*) from users where id < 10')).toEqual([[small]])
      }
    }, 120_000)
  },
)
