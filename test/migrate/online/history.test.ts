import { rmSync } from 'node:fs'
import { introspect } from '@keywright/migrate/internal'
import { uuidv7 } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import * as drizzle from '../../cli/projects/drizzle.ts'
import * as prisma from '../../cli/projects/prisma.ts'
import * as typeorm from '../../cli/projects/typeorm.ts'
import { json } from '../../cli/run.ts'
import { type OrmName, orms } from '../../harness/index.ts'
import { rejectionOf } from '../../harness/rejection.ts'
import { type ServerKind, sampled } from '../../harness/selection.ts'
import { MYSQL_TABLES, ROWS, TABLES } from './support/books.ts'
import type { ChangeName } from './support/families.ts'
import { changeOn } from './support/flavours.ts'
import { mysqlServers, openOnlineOn, postgres } from './support/online.ts'

const RIGS = { drizzle, prisma, typeorm }
const CHANGES: Record<ChangeName, string> = {
  widen: 'widen author',
  adopt: 'adopt author --to tsid',
  rekey: 'rekey author --to uuidv7',
  'add-key': 'add-key author --column uid --to uuidv7',
  'composite-key': 'composite-key author --columns name,id',
}
const cases = [...postgres, ...mysqlServers].flatMap((kind) =>
  orms.flatMap((orm) =>
    Object.entries(CHANGES).map(([name, change]) => {
      const { deploysLast } = changeOn(kind, name as ChangeName)
      return { name: `${name} under ${orm} on ${kind}`, kind, orm, change, deploysLast }
    }),
  ),
)

const SAMPLE =
  /(composite-key|rekey) under typeorm on postgres|rekey under drizzle on mysql|adopt under prisma on mariadb|widen under typeorm on mariadb/

async function openProject(kind: ServerKind, orm: OrmName) {
  const db = await openOnlineOn(kind, kind === 'postgres' ? TABLES : MYSQL_TABLES)
  const project = await RIGS[orm].createProject(db.database, (await introspect(db.connection)).tables)
  onTestFinished(() => rmSync(project.folder, { recursive: true }))
  await db.database.exec(ROWS)
  return { db, project }
}

describe("the ORM's history of an online change", () => {
  it.each(sampled(cases, SAMPLE))(
    '$name: its migration stops an early deployment, does nothing where it ran online, and all of it elsewhere',
    async ({ kind, orm, change, deploysLast }) => {
      const [changed, fresh] = [await openProject(kind, orm), await openProject(kind, orm)]
      for (const { project } of [changed, fresh])
        expect(await json(project.folder, `generate ${change} --online`)).toMatchObject({ manual: [] })
      await json(changed.project.folder, `apply ${change} --online --yes`)
      // The migrator may have made its own table by now.
      const theirs = async () =>
        (await changed.db.schema()).filter((line) => !/migrations|^relation/.test(line))
      if (deploysLast) {
        const ready = await theirs()
        expect(await rejectionOf(changed.project.migrate)).toMatch(/finish/)
        expect(await theirs()).toEqual(ready)
        // As `prisma migrate resolve --rolled-back` does.
        if (orm === 'prisma')
          await changed.db.run(
            'update _prisma_migrations set rolled_back_at = now() where finished_at is null',
          )
        await json(changed.project.folder, 'finish --yes')
      }
      const deployable = await theirs()
      for (const { project } of [changed, fresh]) await project.migrate()
      expect(await theirs()).toEqual(deployable)
      await json(changed.project.folder, 'finish --yes')
      expect(await fresh.db.unordered()).toEqual(await changed.db.unordered())
      // Prisma's diff cannot run on MySQL without its native engine.
      if (kind === 'postgres' || fresh.project.drift) expect(await fresh.project.drift?.()).toEqual([])
      for (const { project } of [changed, fresh]) {
        await project.use(async (app) => {
          const { id } = await app.find('Author', { name: 'ada' })
          expect(await app.find('Book', { authorId: id })).toMatchObject({ title: 'notes' })
        })
      }
    },
    300_000,
  )
})

describe.each(postgres)("the ORM's history of a change with a suffix on %s", () => {
  it.each(orms)(
    're-keys with a suffix under %s, whose schema and history end in step',
    async (orm) => {
      const { db, project } = await openProject('postgres', orm)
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
