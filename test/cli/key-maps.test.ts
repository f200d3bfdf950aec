import { rmSync } from 'node:fs'
import { introspect } from '@keywright/migrate/internal'
import { describe, expect, it, onTestFinished } from 'vitest'
import { type OrmName, orms } from '../harness/index.ts'
import { runFix } from '../migrate/doctor/support.ts'
import { open, type Session } from '../migrate/support/session.ts'
import type { CreateProject } from './projects/project.ts'
import { kindsFor } from './run.ts'

const SAMPLE = { drizzle: ['sqlite'], typeorm: ['mariadb'], prisma: ['postgres'] } as const
const ALL = ['postgres', 'mariadb', 'mysql', 'sqlite'] as const

async function projectOn(orm: OrmName, { database, connection }: Session) {
  const { createProject }: { createProject: CreateProject } = await import(`./projects/${orm}.ts`)
  const project = await createProject(database, (await introspect(connection)).tables)
  onTestFinished(() => rmSync(project.folder, { recursive: true, force: true }))
  return project
}

describe.each(orms)('a key map in a project with %s', (orm) => {
  const kinds = kindsFor(orm, ...(process.env.KEYWRIGHT_TEST_SAMPLE ? SAMPLE[orm] : ALL))

  it.each(kinds)('names the one command that makes it work for a serial key on %s', async (kind) => {
    const session = await open(kind, 'create table teams (id SERIAL, title varchar(20) not null)')
    const project = await projectOn(orm, session)
    await session.run("insert into teams (title) values ('old')")
    let fix = ''
    await project.use(async (app) => {
      const error = await app
        .keyMap('Teams')
        .resolve('T-1')
        .catch((thrown: unknown) => thrown)
      expect(error).toMatchObject({ code: 'INVALID_OPTION', entity: expect.stringMatching(/teams/i) })
      fix = error.message.split('\n').at(-1)
    })
    expect(fix).toBe(`keywright generate adopt teams --to 'hilo({ as: "number" })'`)

    await runFix(project.folder, session.database, { fix, fixKind: 'command' } as never)
    await project.migrate()
    expect((await project.drift?.()) ?? []).toEqual([])
    await project.use(async (app) => {
      const { key } = await app.keyMap('Teams').resolve('T-1')
      await app.insert('Teams', { id: key, title: 'imported' })
      expect(await app.find('Teams', { title: 'old' })).toMatchObject({ id: 1 })
      expect(await app.find('Teams', { title: 'imported' })).toMatchObject({ id: key })
      expect(key).toBeTypeOf('number')
    })
  })
})
