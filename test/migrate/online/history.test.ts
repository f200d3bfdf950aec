import { rmSync } from 'node:fs'
import { introspect } from '@keywright/migrate/internal'
import { uuidv7 } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import * as drizzle from '../../cli/projects/drizzle.ts'
import * as prisma from '../../cli/projects/prisma.ts'
import * as typeorm from '../../cli/projects/typeorm.ts'
import { json } from '../../cli/run.ts'
import { type OrmName, orms } from '../../harness/index.ts'
import { sampled } from '../../harness/selection.ts'
import { ROWS, TABLES } from './support/books.ts'
import { openOnline, postgres } from './support/online.ts'

const RIGS = { drizzle, prisma, typeorm }
const CHANGES = [
  'widen author',
  'adopt author --to tsid',
  'rekey author --to uuidv7',
  'add-key author --column uid --to uuidv7',
  'composite-key author --columns name,id',
]
const cases = orms.flatMap((orm) =>
  CHANGES.map((change) => ({ name: `${change.split(' ')[0]} under ${orm}`, orm, change })),
)

async function openProject(orm: OrmName) {
  const db = await openOnline(TABLES)
  const project = await RIGS[orm].createProject(db.database, (await introspect(db.connection)).tables)
  onTestFinished(() => rmSync(project.folder, { recursive: true }))
  await db.database.exec(ROWS)
  return { db, project }
}

describe.each(postgres)("the ORM's history of an online change on %s", () => {
  it.each(sampled(cases, /composite-key under typeorm|rekey under typeorm/))(
    '$name: its migration does nothing where it ran online, and all of it elsewhere',
    async ({ orm, change }) => {
      const [changed, fresh] = [await openProject(orm), await openProject(orm)]
      for (const { project } of [changed, fresh])
        expect(await json(project.folder, `generate ${change} --online`)).toMatchObject({ manual: [] })
      await json(changed.project.folder, `apply ${change} --online --yes`)
      // These two have no new application before the cut-over.
      if (/^(adopt|rekey)/.test(change)) await json(changed.project.folder, 'finish --yes')
      const ready = await changed.db.schema()
      for (const { project } of [changed, fresh]) await project.migrate()
      // The migrator may have made its own table by now.
      const theirs = (lines: string[]) => lines.filter((line) => !/migrations|^relation/.test(line))
      expect(theirs(await changed.db.schema())).toEqual(theirs(ready))
      await json(changed.project.folder, 'finish --yes')
      expect(await fresh.db.unordered()).toEqual(await changed.db.unordered())
      expect(await fresh.project.drift?.()).toEqual([])
      await fresh.project.use(async (app) => {
        const { id } = await app.find('Author', { name: 'ada' })
        expect(await app.find('Book', { authorId: id })).toMatchObject({ title: 'notes' })
      })
    },
    300_000,
  )

  it.each(orms)(
    're-keys with a suffix under %s, whose schema and history end in step',
    async (orm) => {
      const { db, project } = await openProject(orm)
      const change = 'rekey author --to uuidv7 --online --suffix _new'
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
