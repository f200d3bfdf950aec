import { describe, expect, it } from 'vitest'
import { kinds, open } from '../migrate/support/session.ts'
import { json, kindsFor, testDatabase, testProject } from './run.ts'

describe.each(kinds)("add-version and the database's cascades on %s", (kind) => {
  it.each([true, false])('says what they do to a version, with trigger: %s', async (trigger) => {
    const { run, rows, plan, apply, dialect } = await open(
      kind,
      'create table users (id int not null primary key)',
      `create table posts (id SERIAL, author int, editor int,
        foreign key (author) references users (id) on delete set null on update cascade,
        foreign key (editor) references users (id) on delete cascade)`,
      'insert into users values (1)',
      'insert into posts (author) values (1)',
    )
    const change = { kind: 'add-version', tables: ['users', 'posts'], trigger } as const
    const notes = (await plan(change)).notes.filter((note) => note.includes('itself'))
    const raises = trigger && dialect !== 'mysql'
    expect(notes).toEqual([
      expect.stringContaining(
        `updates posts (author to users, on delete set null and on update cascade). ${raises ? 'That now raises' : 'No trigger sees'}`,
      ),
    ])

    await apply(change)
    await run('update users set id = 2', 'delete from users')
    expect(await rows('select author, version from posts')).toEqual([[null, raises ? '3' : '1']])
  })
})

const TABLES = `
  create table authors (id integer primary key autoincrement not null, version integer not null default 1);
  create table books (id integer primary key autoincrement not null, author_id integer);
  create table tags (id integer primary key autoincrement not null)`

async function projectWith(files: Record<string, string>, dependency: string) {
  const { url } = await testDatabase('sqlite', TABLES)
  return testProject({ '.env': `DATABASE_URL=${url}`, ...files }, [dependency])
}

const notesOf = async (folder: string, table: string): Promise<string[]> =>
  (await json(folder, `plan add-version ${table} --take-over`)).notes.filter((note: string) =>
    /\w\.[a-z]+\b.* now /.test(note),
  )

describe.each(kindsFor('typeorm', 'sqlite'))("add-version and TypeORM's cascades on %s", () => {
  it('names those that reach stored rows, in classes and in an EntitySchema', async () => {
    const entities = `
      import { Entity, EntitySchema, ManyToMany, ManyToOne, OneToMany, PrimaryGeneratedColumn } from 'typeorm'
      const both = ['insert', 'update']
      @Entity('authors') export class Author {
        @PrimaryGeneratedColumn() id: number
        @OneToMany(() => Book, (book) => book.author, { cascade: true }) books: Book[]
        @ManyToMany('Tag', { cascade: both }) tags: unknown[]
      }
      @Entity('books') export class Book {
        @PrimaryGeneratedColumn() id: number
        @ManyToOne(() => Author, { cascade: ['insert'] }) author: Author
        @ManyToOne('Tag', { cascade: false }) genre: unknown
      }
      export const Tag = new EntitySchema({
        name: 'Tag',
        tableName: 'tags',
        columns: { id: { type: 'int', primary: true, generated: true } },
        relations: { best: { type: 'many-to-one', target: 'Book', cascade: ['remove'] } },
      })`
    const folder = await projectWith({ 'src/entities.ts': entities }, 'typeorm')
    expect(await notesOf(folder, 'authors books tags')).toEqual([
      expect.stringContaining('A change to Author.books, Author.tags is now a write to its row of authors'),
      expect.stringContaining('cascades through Author.books, Tag.best now checks each row of books'),
      expect.stringContaining('cascades through Author.tags now checks each row of tags'),
    ])
  })
})

describe.each(kindsFor('prisma', 'sqlite'))('add-version with Prisma on %s', () => {
  const schema = `datasource db {\n  provider = "sqlite"\n}
model Author {
  id      Int    @id @default(autoincrement())
  version Int    @default(1)
  books   Book[]
  @@map("authors")
}
model Book {
  id       Int     @id @default(autoincrement())
  authorId Int?    @map("author_id")
  author   Author? @relation(fields: [authorId], references: [id])
  @@map("books")
}\n`

  it('names the nested writes that reach the table', async () => {
    const folder = await projectWith({ 'prisma/schema.prisma': schema }, '@prisma/client')
    expect(await notesOf(folder, 'authors books')).toEqual([
      expect.stringContaining('A change to Author.books is now a write to its row of authors'),
      expect.stringContaining('through Book.author now raises the version of each row of authors'),
      expect.stringContaining('through Author.books now raises the version of each row of books'),
    ])
  })

  it.each([
    ["error.code === 'P2025'", ['@version({ errors: "prisma" })', '@version']],
    ['count === 0', ['@version', '@version']],
  ])('keeps P2025 for a column that it takes over, if the source needs it: %s', async (test, expected) => {
    const files = {
      'prisma/schema.prisma': schema,
      'src/app.ts': `export const lost = ${test}`,
      'src/generated/Author.ts': "/* !!! This is code generated by Prisma. */ // error.code='P2025'",
    }
    const folder = await projectWith(files, '@prisma/client')
    const { edits } = await json(folder, 'plan add-version authors books --take-over')
    expect(edits[0].diff.match(/@version.*/g)).toEqual(expected)
  })
})
