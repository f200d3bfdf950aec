import { tsid } from 'keywright'
import { describe, expect, it } from 'vitest'
import { inProcess, json, testProject } from '../../cli/run.ts'
import { ROWS, TABLES } from './support/books.ts'
import { openOnline, postgres } from './support/online.ts'

const tables = ['author']

const drizzle = (key: string) => ({
  'drizzle.config.ts': "export default { dialect: 'postgresql', schema: './schema.ts', out: './drizzle' }",
  'schema.ts': `import { bigserial, integer, pgTable, serial } from 'drizzle-orm/pg-core'
export const author = pgTable('author', { id: ${key}.primaryKey() })
export const book = pgTable('book', { id: serial().primaryKey(), authorId: integer('author_id') })`,
})

const typeorm = (reference: string) => ({
  'src/entities.ts': `import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm'
@Entity('author') export class Author { @PrimaryGeneratedColumn() id!: number }
@Entity('book') export class Book {
  @PrimaryGeneratedColumn({ type: 'integer' }) id!: number
  @Column(${reference}) authorId!: number
}`,
})

describe.each(postgres)('what reads the keys after an online change on %s', () => {
  it.each([
    [
      'drizzle',
      drizzle('serial()'),
      drizzle("bigserial({ mode: 'number' })"),
      'author.id, declared with serial()',
    ],
    [
      'typeorm',
      typeorm("'int', { name: 'author_id' }"),
      typeorm("{ name: 'author_id' }"),
      "book.author_id, declared with the type 'int'",
    ],
  ])(
    'finish refuses while the %s schema would read a widened key as text',
    async (orm, before, after, culprit) => {
      const db = await openOnline(`${TABLES}; ${ROWS}`)
      await db.online({ kind: 'widen', tables })
      const finish = (files: Record<string, string>) =>
        inProcess(
          testProject({ ...files, '.env': `DATABASE_URL=${db.database.url}\n` }, [
            orm.replace('drizzle', 'drizzle-orm'),
          ]),
          'finish --yes',
        )
      const { status, stderr } = await finish(before)
      expect([status, stderr.match(/^- .*/gm)]).toEqual([1, [`- ${culprit}`]])
      expect(await db.status()).toMatchObject({ online: { phase: 'ready' } })
      expect(await finish(after)).toMatchObject({ status: 0 })
    },
    120_000,
  )

  it('names the materialized views that hold old keys through a routine or a whole row', async () => {
    const db = await openOnline(`${TABLES}; ${ROWS}; create table authors_log (n integer);
      create function "Keys"() returns text language sql as 'select max(author_id)::text from public."book"';
      create function outer_keys() returns text language plpgsql as 'begin return "Keys"(); end';
      create function logged() returns bigint language sql as 'select count(*) from authors_log';
      create view documents as select to_jsonb(a) as document from author a;
      create materialized view whole as select document from documents;
      create materialized view names as select name, logged() from author`)
    const change = { kind: 'rekey', tables, to: tsid() } as const
    const refreshed = (warnings: readonly string[]) =>
      warnings.flatMap((each) => /^The materialized view (\w+)/.exec(each)?.[1] ?? [])
    expect(refreshed((await db.plan(change)).warnings)).toEqual(['whole'])
    expect(refreshed((await db.plan({ kind: 'widen', tables })).warnings)).toEqual([])
    expect(refreshed((await db.online(change)).plan!.warnings)).toEqual(['whole'])
    await db.run('create materialized view called as select outer_keys()')
    const folder = testProject({ '.env': `DATABASE_URL=${db.database.url}\n` })
    expect(await json(folder, 'finish --yes')).toMatchObject({ staleViews: ['called', 'whole'] })
  })

  it('lets no key that the old application rounds to a number reach another row', async () => {
    const many = "insert into author (name) select 'a' || n from generate_series(1, 600) as n"
    const db = await openOnline(`${TABLES}; ${many}`)
    await db.online({ kind: 'rekey', tables, to: tsid() })
    await db.run(many)
    await db.finish()
    const keys = (await db.rows('select id from author')).flat() as string[]
    const rounded = keys.flatMap((key) => [String(Number(key)), String(BigInt(Number(key)))])
    expect(await db.database.query('select name from author where id = any (?)', [rounded])).toEqual([])
  })
})
