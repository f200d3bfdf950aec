import { rmSync } from 'node:fs'
import { applyChange, introspect } from '@keywright/migrate/internal'
import { tsid, uuidv7 } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import * as drizzle from '../cli/projects/drizzle.ts'
import * as prisma from '../cli/projects/prisma.ts'
import * as typeorm from '../cli/projects/typeorm.ts'
import { bin, json, keywright, newProject, start } from '../cli/run.ts'
import { orms } from '../harness/index.ts'
import { contents } from '../migrate/support/oracle.ts'
import { kinds, open } from '../migrate/support/session.ts'
import { SHOP, SHOP_KEYS } from '../migrate/support/shop.ts'
import { openOnline, postgres } from './support/online.ts'

const RIGS = { drizzle, prisma, typeorm }
const TABLES = `create table author (id serial primary key, name varchar(20) not null);
  create table book (id serial primary key, author_id integer not null references author on delete cascade, title varchar(20) not null)`
const ROWS =
  "insert into author (name) values ('ada'); insert into book (author_id, title) values (1, 'notes')"

describe.each(postgres)('the online commands on %s', () => {
  it('mends the invalid index of a killed apply, and shows each phase', async () => {
    const db = await openOnline(`${TABLES}; ${ROWS}`)
    const folder = newProject({ '.env': `DATABASE_URL=${db.database.url}\n` })
    onTestFinished(() => rmSync(folder, { recursive: true }))
    const run = (args: string) => keywright(folder, args)
    expect((await run('plan widen author --online')).stdout).toMatch(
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
    expect(await json(folder, 'abort --yes')).toEqual({ outcome: 'aborted', title: 'widen author' })
    expect(await json(folder, 'finish --yes')).toEqual({ outcome: 'unchanged' })
  }, 300_000)

  it('follows a relation without a constraint, though generate has edited the schema first', async () => {
    const db = await openOnline(`${TABLES}; ${ROWS}; alter table book drop constraint book_author_id_fkey`)
    const folder = newProject({
      '.env': `DATABASE_URL=${db.database.url}\n`,
      'prisma/schema.prisma': `datasource db {\n  provider = "postgresql"\n  relationMode = "prisma"\n}
model author {\n  id Int @id @default(autoincrement())\n  books book[]\n}
model book {\n  id Int @id\n  author_id Int\n  author author @relation(fields: [author_id], references: [id])\n}\n`,
    })
    onTestFinished(() => rmSync(folder, { recursive: true }))
    const change = 'rekey author --to tsid --online --orm prisma --suffix _v2'
    expect(await json(folder, `generate ${change}`)).toMatchObject({ manual: [] })
    expect(await json(folder, `apply ${change} --yes`)).toMatchObject({ edits: [], manual: [] })
    expect(await db.rows('select name, title from book join author on id_v2 = author_id_v2')).toEqual([
      ['ada', 'notes'],
    ])
  }, 300_000)

  it.each(orms)(
    're-keys under %s, whose schema and history end in step',
    async (orm) => {
      const db = await openOnline(TABLES)
      const project = await RIGS[orm].createProject(db.database, (await introspect(db.connection)).tables)
      onTestFinished(() => rmSync(project.folder, { recursive: true }))
      await db.database.exec(ROWS)
      const change = 'rekey author --to uuidv7 --online'
      const applied = await json(project.folder, `apply ${change} --yes`)
      expect(applied.manual).toEqual([])
      expect(applied.edits).toContainEqual({
        file: expect.any(String),
        diff: expect.stringMatching(/^\+.*author_id_new/m),
      })
      expect(await json(project.folder, `generate ${change}`)).toMatchObject({ manual: [] })
      await project.migrate()
      await db.run("insert into author (name) values ('bob')")
      const write = (name: string) =>
        project.use(async (app) => {
          await app.insert('Author', { name })
          for (const author of [name, 'bob']) {
            const { id } = await app.find('Author', { name: author })
            await app.insert('Book', { authorId: uuidv7().parse(id), title: `${author} for ${name}` })
          }
        })
      const books = (on: string) =>
        db.rows(`select name, title from book join author on ${on} order by book.id`)
      await write('cy')
      const seen = [
        ['ada', 'notes'],
        ['cy', 'cy for cy'],
        ['bob', 'bob for cy'],
      ]
      expect(await books('author.id = author_id')).toEqual(seen)
      expect(await json(project.folder, 'finish --yes')).toMatchObject({
        outcome: 'finished',
        verification: { ok: true },
      })
      await write('dee')
      expect(await books('id_new = author_id_new')).toEqual([
        ...seen,
        ['dee', 'dee for dee'],
        ['bob', 'bob for dee'],
      ])
      expect(await project.drift?.()).toEqual([])
      expect(await json(project.folder, `generate ${change}`)).toMatchObject({ files: [] })
    },
    300_000,
  )
})

describe.each(kinds.filter((kind) => kind === 'mysql' || kind === 'mariadb'))(
  'finish and abort on %s',
  (kind) => {
    it('take back, or complete, a change that was cut short', async () => {
      const session = await open(kind, ...SHOP)
      const folder = newProject({ '.env': `DATABASE_URL=${session.database.url}\n` })
      onTestFinished(() => rmSync(folder, { recursive: true }))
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
