import { describe, expect, it } from 'vitest'
import { projectAt } from './projects/typeorm.ts'
import {
  contents,
  inProcess,
  json,
  kindsFor,
  read,
  testDatabase,
  testProject,
  windows,
  writeFiles,
} from './run.ts'

const BASE = `import { PrimaryGeneratedColumn } from "typeorm";

export abstract class Base {
    // Every table has one.
    @PrimaryGeneratedColumn()
    id!: number;
}
`
const BLOG = `import { Column, Entity, JoinTable, ManyToMany, ManyToOne, VersionColumn } from 'typeorm'
import { Base } from './base.ts'

@Entity('people')
export class Person extends Base {
  @Column('varchar') name!: string // as printed
}

@Entity()
export class BlogPost extends Base {
  @Column('varchar') title!: string
  @VersionColumn({ type: 'int' }) revision!: number
  @ManyToOne(() => Person, { createForeignKeyConstraints: false }) author!: Person
  @ManyToMany(() => Person, { createForeignKeyConstraints: false }) @JoinTable() readers!: Person[]
}
`
const NOTES = `import { EntitySchema, PrimaryGeneratedColumn, Entity, Column } from 'typeorm'

export const Note = new EntitySchema<any>({
  name: 'Note',
  columns: {
    noteId: { type: Number, primary: true, generated: true, name: 'note_id' },
    body: { type: String }, // free text
  },
  relations: {
    parent: { type: 'many-to-one', target: 'Note', createForeignKeyConstraints: false },
  },
})

@Entity('tickets')
export class Ticket {
  @PrimaryGeneratedColumn('uuid') id!: string
  @Column('varchar') tenant!: string
}
`
const source = (options: string) =>
  `import { DataSource } from 'typeorm'\nexport default new DataSource({ ${options} })\n`

describe.each(kindsFor('typeorm', 'postgres', 'mariadb', 'sqlite'))('a TypeORM project on %s', (kind) => {
  async function open() {
    const database = await testDatabase(kind)
    const files = {
      '.env': `DATABASE_URL=${database.url}`,
      'src/base.ts': windows(BASE),
      'src/blog.ts': BLOG,
      'src/notes.ts': NOTES,
      'src/entities.ts': "export * from './blog.ts'\nexport * from './notes.ts'\n",
      'src/migrations/.gitkeep': '',
      'src/data-source.ts': source('migrations: []'),
    }
    const folder = testProject(files, ['typeorm'])
    return { database, folder, project: await projectAt(folder, database) }
  }

  it('edits base classes and entity schemas, and follows relations that have no constraint', async () => {
    const { database, folder, project } = await open()
    const q = database.dialect.quote
    await database.exec(`insert into people (name) values ('Ada'), ('Grace');
      insert into blog_post (title, revision, ${q('authorId')}) values ('Notes', 4, 2);
      insert into blog_post_readers_people values (1, 1);
      insert into note (body, ${q('parentNoteId')}) values ('first', null), ('reply', 1)`)
    const change = async (text: string) => {
      expect((await json(folder, `generate ${text}`)).manual).toEqual([])
      await project.migrate()
      expect(await project.drift!()).toEqual([])
    }

    await change('add-version BlogPost Note --column revision --trigger')
    await change('rekey Person BlogPost Note --to tsid')
    await change('composite-key Ticket --columns tenant,id')
    await change('composite-key Note --columns shard,noteId --fill shard=0')

    expect(
      await database.query(`select author.name as author, reader.name as reader, parent.body as parent, post.revision
        from blog_post post join people author on author.id = post.${q('authorId')}
        join blog_post_readers_people link on link.${q('blogPostId')} = post.id
        join people reader on reader.id = link.${q('peopleId')}
        cross join note join note parent on parent.note_id = note.${q('parentNoteId')}`),
    ).toEqual([{ author: 'Grace', reader: 'Ada', parent: 'first', revision: 4 }])
    expect(read(folder, 'src/base.ts')).toBe(
      windows(`import { tsid } from "keywright";
import { Key } from "keywright/typeorm";

export abstract class Base {
    // Every table has one.
    @Key(tsid())
    id!: string;
}
`),
    )
    expect(read(folder, 'src/notes.ts')).toContain(`    noteId: keyColumn(tsid(), { name: 'note_id' }),
    body: { type: String }, // free text
    revision: versionColumn(),
`)
    expect(read(folder, 'src/data-source.ts')).toMatch(/migrations: \[KeywrightAddVersion\w+, KeywrightRekey/)
    await project.use(async (app) => {
      await app.insert('Note', { body: 'new', shard: 1 })
      expect(await app.find('Note', { body: 'new' })).toMatchObject({
        noteId: expect.stringMatching(/^\d{17,}$/),
      })
      await app.insert('Ticket', { tenant: 'acme' })
      expect((await app.find('Ticket', { tenant: 'acme' })).id).toHaveLength(36)
    })
  })

  it('gives one heir of a shared base class its own key, and leaves the other as it was', async () => {
    const { database, folder, project } = await open()
    await database.exec("insert into people (name) values ('Ada')")
    for (const change of ['adopt', 'rekey']) {
      expect((await json(folder, `generate ${change} people --to flake53`)).manual).toEqual([])
      await project.migrate()
      expect(await project.drift!()).toEqual([])
    }

    expect(read(folder, 'src/base.ts')).toBe(windows(BASE))
    expect(read(folder, 'src/blog.ts').match(/@Key.*/g)).toEqual(['@Key(flake53()) declare id: number'])
    await project.use(async (app) => {
      await app.insert('Person', { name: 'Grace' })
      await app.insert('BlogPost', { title: 'Notes' })
      expect((await app.find('Person', { name: 'Grace' })).id).toBeGreaterThan(2 ** 40)
      expect((await app.find('BlogPost', { title: 'Notes' })).id).toBe(1)
    })
    const { manual } = await json(folder, 'plan rekey people --to tsid')
    expect(manual).toMatchObject([{ reason: expect.stringMatching(/Base also declares it for BlogPost/) }])
  })

  if (kind !== 'sqlite') return

  it('leaves a base class alone that other entities share, and refuses synchronize', async () => {
    const { folder } = await open()
    const { manual } = await json(folder, 'plan rekey people --to tsid')
    expect(manual).toEqual([
      expect.objectContaining({ reason: expect.stringMatching(/Base also declares it for BlogPost/) }),
    ])

    writeFiles(folder, { 'src/data-source.ts': source('migrations: [], synchronize: true') })
    const before = contents(folder)
    for (const command of ['generate', 'apply --yes']) {
      expect(await inProcess(folder, `${command} rekey note --to tsid`)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('"synchronize: true"'),
      })
    }
    expect(contents(folder)).toEqual(before)
    expect((await json(folder, 'status')).changes).toEqual([])
  })

  it('puts the edits that are left before the migration', async () => {
    const { folder } = await open()
    const { stdout } = await inProcess(folder, 'generate rekey people --to tsid')
    expect(stdout).toMatch(/by hand\n.*\n\nMake those edits before you migrate.*\nFirst: .*init.*\nNext: /)
  })

  it('names the data source among the files that it wrote', async () => {
    const { folder } = await open()
    expect((await json(folder, 'generate setup')).files).toContain('src/data-source.ts')
  })
})
