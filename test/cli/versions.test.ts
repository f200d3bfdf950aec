import { rmSync } from 'node:fs'
import { introspect } from '@keywright/migrate/internal'
import { describe, expect, it, onTestFinished } from 'vitest'
import { orms } from '../harness/index.ts'
import { doctor, nameOf, runFix } from '../migrate/doctor/support.ts'
import { asLimitedAccount } from '../migrate/support/accounts.ts'
import { open, type Session } from '../migrate/support/session.ts'
import type { CreateProject } from './projects/project.ts'
import { json, kindsFor } from './run.ts'

const SAMPLE = { drizzle: ['sqlite'], typeorm: ['mariadb'], prisma: ['postgres'] } as const
const ALL = ['postgres', 'mariadb', 'mysql', 'sqlite'] as const

describe.each(orms)('versions in a project with %s', (orm) => {
  const kinds = kindsFor(orm, ...(process.env.KEYWRIGHT_TEST_SAMPLE ? SAMPLE[orm] : ALL))

  async function projectOn({ database, connection }: Session) {
    const { createProject }: { createProject: CreateProject } = await import(`./projects/${orm}.ts`)
    const project = await createProject(database, (await introspect(connection)).tables)
    onTestFinished(() => rmSync(project.folder, { recursive: true, force: true }))
    return project
  }

  it.each(kindsFor(orm, 'sqlite'))(
    'the copy of a deleted last row fails against the next row, which has its number, on %s',
    async (kind) => {
      const notes = 'create table notes (id integer primary key not null, title varchar(20) not null)'
      const session = await open(kind, notes)
      const project = await projectOn(session)
      // TypeORM has made the table anew, with AUTOINCREMENT.
      await session.run('drop table notes', notes, "insert into notes (title) values ('first')")
      await json(project.folder, 'generate add-version notes')
      await project.migrate()

      await project.use(async (app) => {
        const byOrm = () => app.insert('Notes', { title: 'next' })
        const byRawSql = () => session.run("insert into notes (title) values ('next')")
        for (const insert of [byOrm, byOrm, byRawSql, byRawSql]) {
          const { version } = await app.find('Notes', { id: 1 })
          await session.run('delete from notes')
          await insert()
          const late = app.update('Notes', { id: 1 }, { title: 'late', version })
          await expect(late).rejects.toMatchObject({ code: 'STALE_VERSION' })
        }
        const { version } = await app.find('Notes', { title: 'next' })
        await app.update('Notes', { id: 1 }, { title: 'in time', version })
        expect(await app.find('Notes', { title: 'in time' })).toMatchObject({ version: version + 1 })
      })
    },
  )

  it.each(kinds)('a checked write notices raw SQL after a default add-version on %s', async (kind) => {
    const session = await open(
      kind,
      'create table notes (id SERIAL, title varchar(20) not null)',
      'create table tags (code varchar(20) not null, title varchar(20) not null, primary key (code))',
      'create table teams (id SERIAL, title varchar(20) not null)',
    )
    const { database, run } = session
    const project = await projectOn(session)
    const { folder } = project
    await json(folder, 'generate add-version notes tags')
    await json(folder, 'generate adopt teams --to hilo({as:"number"})')
    await project.migrate()
    expect((await project.drift?.()) ?? []).toEqual([])
    await expect(run("insert into teams (title) values ('keyless')")).rejects.toThrow(/null|default/i)

    await project.use(async (app) => {
      const stale = { code: 'STALE_VERSION' }
      await app.insert('Teams', { title: 'keyed' })
      await app.insert('Notes', { title: 'read' })
      const note = await app.find('Notes', { title: 'read' })
      await run("update notes set title = 'raw'")
      await expect(
        app.update('Notes', { id: note.id }, { title: 'late', version: note.version }),
      ).rejects.toMatchObject(stale)

      await run("insert into tags (code, title) values ('a', 'first')")
      const { version } = await app.find('Tags', { code: 'a' })
      await run('delete from tags', "insert into tags (code, title) values ('a', 'second')")
      await expect(app.update('Tags', { code: 'a' }, { title: 'late', version })).rejects.toMatchObject(stale)
    })

    expect((await doctor(folder, database.url)).findings).toEqual([])
    const drop = (name: string, table: string) =>
      run(`drop trigger ${name}${kind === 'postgres' ? ` on ${table}` : ''}`)
    await drop('keywright_first_version_tags', 'tags')
    expect((await doctor(folder, database.url)).findings).toMatchObject([
      { code: 'VERSION_UNGUARDED', severity: 'info' },
    ])
    if (kind === 'postgres') await run('alter table notes disable trigger keywright_version_notes')
    else await drop('keywright_version_notes', 'notes')
    const { findings } = await doctor(folder, database.url)
    expect(findings.map((finding) => `${finding.severity} ${nameOf(finding)}`)).toEqual([
      'warning VERSION_UNGUARDED notes.version',
      'info VERSION_UNGUARDED tags.version',
    ])
    for (const finding of findings) await runFix(folder, database, finding)
    expect((await doctor(folder, database.url)).findings).toEqual([])

    if (session.dialect !== 'mysql') return
    const reader = await asLimitedAccount(session, 'select')
    expect(await doctor(folder, reader.url)).toMatchObject({
      findings: [],
      unchecked: [expect.stringContaining('may not see whether a trigger')],
    })
  })
})
