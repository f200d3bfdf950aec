import { rmSync } from 'node:fs'
import { introspect } from '@keywright/migrate/internal'
import { describe, expect, it, onTestFinished } from 'vitest'
import { databaseKinds } from '../harness/index.ts'
import { open } from '../migrate/support/session.ts'
import type { CreateProject } from './projects/project.ts'
import { projectAt } from './projects/typeorm.ts'
import { inProcess, json, kindsFor, read, testDatabase, testProject } from './run.ts'
import { openShop, PURCHASES, purchases, UUID, userKeys } from './shop.ts'

const ENTITIES = `import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm'

@Entity('users')
export class User {
  @PrimaryGeneratedColumn() id!: number
  @Column('varchar') name!: string
}
`

describe.each(kindsFor('typeorm', 'postgres', 'mariadb', 'sqlite'))('TypeORM on %s', (kind) => {
  it('passes over a migration whose change apply has made, which only --again repeats', async () => {
    const database = await testDatabase(kind)
    const files = {
      '.env': `DATABASE_URL=${database.url}`,
      'src/entities.ts': ENTITIES,
      'src/migrations/.gitkeep': '',
      'src/data-source.ts':
        "import { DataSource } from 'typeorm'\nexport default new DataSource({ migrations: [] })\n",
    }
    const folder = testProject(files, ['typeorm'])
    const project = await projectAt(folder, database)
    await database.exec("insert into users (name) values ('Ada')")
    const apply = 'apply rekey users --to tsid --yes'
    await json(folder, 'generate rekey users --to tsid')
    await json(folder, apply)
    const keys = await userKeys(database)
    await project.migrate()
    expect((await inProcess(folder, apply)).stdout).toMatch(/had "rekey users to tsid" at .* --again/)
    expect(await userKeys(database)).toEqual(keys)
    await json(folder, `${apply} --again`)
    expect(await userKeys(database)).not.toEqual(keys)
  })
})

const KINDS = { drizzle: ['mysql'], prisma: ['sqlite'] } as const

describe.each(['drizzle', 'prisma'] as const)('the migrator of %s', (orm) => {
  it.each(kindsFor(orm, ...KINDS[orm]))(
    'passes over what apply has made, by any name, on %s',
    async (kind) => {
      const { database, connection } = await open(
        kind,
        'create table users (id SERIAL, name varchar(9))',
        "insert into users values (1, 'Ada')",
      )
      const { createProject }: { createProject: CreateProject } = await import(`./projects/${orm}.ts`)
      const project = await createProject(database, (await introspect(connection)).tables)
      onTestFinished(() => rmSync(project.folder, { recursive: true, force: true }))
      await json(project.folder, 'generate rekey USERS --to uuidv7')
      await json(project.folder, 'apply rekey --all --to uuidv7 --yes')
      const keys = await userKeys(database)
      await project.migrate()
      expect(await userKeys(database)).toEqual(keys)
    },
  )
})

describe.each(databaseKinds.filter((kind) => kind === 'mariadb'))('half a migration on %s', (kind) => {
  it('is seen by status and doctor, and completed by finish', async () => {
    const database = await openShop(kind)
    const folder = testProject({ '.env': `DATABASE_URL=${database.url}` })
    const { files } = await json(folder, 'generate rekey users --to uuidv7 --orm sql')
    const script = read(folder, files[0])
    const raw = await database.connect()
    for (const sql of script.slice(0, script.indexOf(';\n\n-- Restores the foreign keys')).split(';\n'))
      await raw.query(sql)
    await raw.close()

    expect((await inProcess(folder, 'status')).stdout).toMatch(/unfinished after .* "keywright finish"/)
    expect((await inProcess(folder, 'doctor --json')).stdout).toContain('UNFINISHED_CHANGE')
    expect(await json(folder, 'finish --yes')).toMatchObject({ verification: { ok: true } })
    expect(await userKeys(database)).toEqual(Array(2).fill(expect.stringMatching(UUID)))
    expect(await purchases(database)).toEqual(PURCHASES)
  })
})
