import { rmSync } from 'node:fs'
import { introspect } from '@keywright/migrate/internal'
import { describe, expect, it, onTestFinished } from 'vitest'
import { type OrmName, orms } from '../harness/index.ts'
import { sampled } from '../harness/selection.ts'
import { openOnline, postgres } from '../migrate/online/support/online.ts'
import * as drizzle from './projects/drizzle.ts'
import * as prisma from './projects/prisma.ts'
import * as typeorm from './projects/typeorm.ts'
import { json } from './run.ts'

const RIGS = { drizzle, prisma, typeorm }

const TABLES = `create table author (id serial primary key, name varchar(20) not null);
  create table book (id serial, year integer not null, title varchar(20) not null,
    author_id integer not null references author on delete cascade, primary key (id, year))`

/** No ORM declares partitions. So the table is made anew by hand, with the names that the ORM gave its constraints. */
const PARTITION = `do $$ declare
    constraints text := (select string_agg(format('add constraint %I %s', conname, pg_get_constraintdef(oid)), ', ')
      from pg_constraint where conrelid = 'book'::regclass and contype in ('p', 'f'));
  begin
    create table divided (like book including defaults) partition by range (year);
    alter sequence book_id_seq owned by divided.id;
    drop table book;
    alter table divided rename to book;
    execute 'alter table book ' || constraints;
  end $$;
  create table book_old partition of book for values from (0) to (2000);
  create table book_new partition of book default;
  insert into author (name) values ('ada');
  insert into book (year, title, author_id) values (1843, 'notes', 1), (2020, 'reprint', 1)`

const CHANGES = ['widen book author', 'adopt book --to tsid', 'rekey book author --to uuidv7']
const cases = orms.flatMap((orm) =>
  CHANGES.map((change) => ({ name: `${change.split(' ')[0]} under ${orm}`, orm, change })),
)

async function openProject(orm: OrmName) {
  const db = await openOnline(TABLES)
  const project = await RIGS[orm].createProject(db.database, (await introspect(db.connection)).tables)
  onTestFinished(() => rmSync(project.folder, { recursive: true }))
  await db.database.exec(PARTITION)
  return { db, project }
}

describe.each(postgres)('a partitioned table with the key (id, year) on %s', () => {
  it.each(sampled(cases, /rekey/))(
    'takes $name, and the application then adds rows',
    async ({ orm, change }) => {
      const { db, project } = await openProject(orm)
      expect(await json(project.folder, `generate ${change}`)).toMatchObject({ manual: [] })
      await project.migrate()
      expect(await project.drift?.()).toEqual([])
      await project.use(async (app) => {
        const { id: authorId } = await app.find('Author', { name: 'ada' })
        await app.insert('Book', { year: 2030, title: 'sequel', authorId })
        expect(await app.find('Book', { title: 'notes' })).toMatchObject({ authorId })
      })
      expect(await db.value('select count(distinct id) from book_new')).toBe('2')
    },
    120_000,
  )
})
