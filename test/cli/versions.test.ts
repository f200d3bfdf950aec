import { rmSync } from 'node:fs'
import { introspect } from '@keywright/migrate/internal'
import { describe, expect, it, onTestFinished } from 'vitest'
import { doctor, nameOf, runFix } from '../doctor/support.ts'
import { orms } from '../harness/index.ts'
import { asLimitedAccount } from '../migrate/support/accounts.ts'
import { open } from '../migrate/support/session.ts'
import type { CreateProject } from './projects/project.ts'
import { json, kindsFor } from './run.ts'

const SAMPLE = { drizzle: ['sqlite'], typeorm: ['mariadb'], prisma: ['postgres'] } as const
const ALL = ['postgres', 'mariadb', 'mysql', 'sqlite'] as const

describe.each(orms)('versions in a project with %s', (orm) => {
  const kinds = kindsFor(orm, ...(process.env.KEYWRIGHT_TEST_SAMPLE ? SAMPLE[orm] : ALL))

  it.each(kinds)('a checked write notices raw SQL after a default add-version on %s', async (kind) => {
    const session = await open(
      kind,
      'create table notes (id SERIAL, title varchar(20) not null)',
      'create table tags (code varchar(20) not null, title varchar(20) not null, primary key (code))',
      'create table teams (id SERIAL, title varchar(20) not null)',
    )
    const { database, run, connection } = session
    const { createProject }: { createProject: CreateProject } = await import(`./projects/${orm}.ts`)
    const project = await createProject(database, (await introspect(connection)).tables)
    const { folder } = project
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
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
