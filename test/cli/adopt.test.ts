import { nanoid, ulid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { orms } from '../harness/index.ts'
import { doctor } from '../migrate/doctor/support.ts'
import { adoptingApps } from './adopt-apps.ts'
import { contents, inProcess, json, kindsFor, read, testDatabase, testProject, windows } from './run.ts'

const SAMPLE = { drizzle: ['sqlite'], typeorm: ['mariadb', 'postgres'], prisma: ['postgres'] } as const
const ALL = ['postgres', 'mariadb', 'mysql', 'sqlite'] as const
const NANO_ID = 'V1StGXR8_Z5jdHi6B-myT'
const CUID = 'cjld2cjxh0000qzrmn831i7rn'
const UUID = '0190a1b2-c3d4-4e5f-8a6b-7c8d9e0f1a2b'

describe.each(orms)('adopt in an application with %s', (orm) => {
  const kinds = kindsFor(orm, ...(process.env.KEYWRIGHT_TEST_SAMPLE ? SAMPLE[orm] : ALL))

  it.each(kinds)('takes over the keys that the ORM or the application made, on %s', async (kind) => {
    const database = await testDatabase(kind)
    const project = await adoptingApps[orm](database)
    const { folder } = project
    await database.exec(`insert into task (id, title) values ('${NANO_ID}', 'old');
      insert into note (${database.dialect.quote('taskId')}, title) values ('${NANO_ID}', 'old');
      insert into tag (id, title) values ('${CUID}', 'old');
      insert into device (id, title) values ('${UUID}', 'old')`)

    const ulids = await json(folder, 'generate adopt task --to ulid')
    expect(ulids).toMatchObject({ typeChanges: [], manual: [], edits: [{ file: project.schemaFile }] })
    // MySQL gets a trigger that refuses an insert without a key.
    if (database.dialect.name !== 'mysql') expect(ulids.files).toEqual([])
    await json(folder, 'generate adopt tag device --to uuidv7')
    await project.migrate()
    expect((await project.drift?.()) ?? []).toEqual([])
    expect(read(folder, project.schemaFile)).not.toMatch(/nanoid|cuid|uuid\(|randomUUID|defaultRandom/)
    expect((await inProcess(folder, 'generate adopt task --to ulid')).stdout).toContain('already in place')

    await project.use(async (app) => {
      for (const [model, ids, old] of [
        ['Task', ulid(), NANO_ID],
        ['Tag', uuidv7(), CUID],
        ['Device', uuidv7(), UUID],
      ] as const) {
        await app.insert(model, { title: 'new' })
        const { id } = await app.find(model, { title: 'new' })
        expect(ids.inspect(id).time.getFullYear()).toBe(new Date().getFullYear())
        await app.update(model, { id: old }, { title: 'edited' })
        expect(await app.find(model, { id: old })).toMatchObject({ id: old, title: 'edited' })
      }
      await app.insert('Note', { taskId: NANO_ID, title: 'new' })
      expect(await app.find('Note', { title: 'new' })).toMatchObject({ taskId: NANO_ID })
    })
    if (database.dialect.name !== 'mysql') return

    await json(folder, 'generate adopt task --to nanoid')
    await project.migrate()
    expect((await project.drift?.()) ?? []).toEqual([])
    await project.use(async (app) => {
      await app.insert('Task', { id: NANO_ID.toLowerCase(), title: 'twin' })
      await app.insert('Task', { title: 'nano' })
      expect(await app.find('Task', { id: NANO_ID.toLowerCase() })).toMatchObject({ title: 'twin' })
      expect(
        nanoid().schema['~standard'].validate((await app.find('Task', { title: 'nano' })).id),
      ).toHaveProperty('value')
    })
  })

  it.each(kindsFor(orm, 'postgres'))(
    'keeps defaults for other writers, and the type of keys, on %s',
    async (kind) => {
      const database = await testDatabase(kind)
      const project = await adoptingApps[orm](database)
      const { folder } = project

      const to = orm === 'typeorm' ? 'string' : 'bigint'
      const change = {
        table: 'team',
        column: 'id',
        from: 'number',
        to,
        keptBy: expect.arrayContaining(['flake53']),
      }
      expect((await json(folder, 'plan adopt team --to tsid')).typeChanges).toMatchObject([change])
      expect((await inProcess(folder, 'plan adopt team --to tsid')).stdout).toMatch(
        new RegExp(
          `^adopt team to tsid .*\n\nWhat changes\n  The JavaScript type of team.id changes from number to ${to}.*\n.*JSON.*\n.*\n.*--to flake53`,
        ),
      )
      // Drizzle's editor keeps a widened column a number.
      expect((await json(folder, 'plan widen team')).typeChanges).toMatchObject(
        orm === 'drizzle' ? [] : [change],
      )

      expect((await json(folder, 'generate adopt team --to flake53 --keep-default')).typeChanges).toEqual([])
      await json(folder, 'generate adopt device --to uuidv7 --keep-default')
      await project.migrate()
      expect((await project.drift?.()) ?? []).toEqual([])
      await project.use(async (app) => {
        for (const model of ['Team', 'Device']) {
          await app.insert(model, { title: 'ours' })
          await database.exec(`insert into ${model.toLowerCase()} (title) values ('raw')`)
        }
        const idOf = async (model: string, title: string) => (await app.find(model, { title })).id
        expect(JSON.stringify(await idOf('Team', 'ours'))).toMatch(/^\d{15,16}$/)
        expect(await idOf('Team', 'raw')).toBe(1)
        expect([(await idOf('Device', 'ours'))[14], (await idOf('Device', 'raw'))[14]]).toEqual(['7', '4'])
      })
      expect(
        (await doctor(folder, database.url)).findings.filter(({ severity }) => severity !== 'info'),
      ).toEqual([])

      const { edits } = await json(folder, 'plan adopt device --to uuidv7')
      expect(edits[0].diff).toMatch(/^-.*keepDefault/m)
      expect(edits[0].diff).not.toMatch(/^\+.*(keepDefault|gen_random_uuid)/m)
    },
  )
})

describe.each(kindsFor('drizzle', 'sqlite'))('an adopt that the database does not notice, on %s', (kind) => {
  const TABLE = 'create table task (id text not null primary key)'

  it('is not called in place where the schema cannot be edited, or none was read', async () => {
    const { url } = await testDatabase(kind, TABLE)
    const schema = `import { sqliteTable } from 'drizzle-orm/sqlite-core'
import { taskColumns } from 'company-columns'
export const task = sqliteTable('task', taskColumns)
`
    const folder = testProject({ '.env': `DATABASE_URL=${url}`, 'db.ts': schema }, ['drizzle-orm'])
    const before = contents(folder)
    const { status, stderr } = await inProcess(folder, 'generate adopt task --to ulid')
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/Declare id as .* a Keywright key of ulid\(\)/),
    ])
    const { stdout } = await inProcess(folder, 'generate adopt task --to ulid --orm sql')
    expect(stdout).toMatch(/No ORM's schema was read/)
    expect(contents(folder)).toEqual(before)
  })

  it('shows its schema edits in plan and apply', async () => {
    const { url } = await testDatabase(kind, TABLE)
    const schema = `import { sqliteTable, text } from 'drizzle-orm/sqlite-core'
export const task = sqliteTable('task', { id: text().primaryKey() })
`
    const folder = testProject({ '.env': `DATABASE_URL=${url}`, 'db.ts': schema }, ['drizzle-orm'])
    for (const command of ['plan adopt task --to uuidv7', 'apply adopt task --to uuidv7 --yes'])
      expect((await inProcess(folder, command)).stdout).toContain("key('id', uuidv7(), { column: 'text' })")
  })

  const drizzleFile = (columns: string) =>
    `import { sqliteTable, text } from 'drizzle-orm/sqlite-core'\n${columns.includes('nanoid') ? "import { nanoid } from 'nanoid'\n" : ''}import { base, id } from './shared'\nexport const task = sqliteTable('task', { ${columns} })\n`
  const DRIZZLE_KEY = "id: key('id', nanoid(), { column: 'text' }).primaryKey()"
  const typeormFile = (members: string) =>
    `import { nanoid } from 'nanoid'\nimport { BeforeInsert, Entity, PrimaryColumn } from 'typeorm'\n@Entity('task')\nexport class Task {\n  @PrimaryColumn('text') ${members}\n}\n`

  it.each([
    ['drizzle', drizzleFile('id: text().primaryKey().$default(nanoid)'), `{ ${DRIZZLE_KEY} }`],
    [
      'drizzle',
      drizzleFile('id: text().$type<TaskId>().primaryKey()'),
      "{ column: 'text' }).$type<TaskId>().primaryKey()",
    ],
    ['drizzle', drizzleFile('id: id()'), `{ ${DRIZZLE_KEY} }`],
    ['drizzle', drizzleFile('id'), `{ ${DRIZZLE_KEY} }`],
    ['drizzle', drizzleFile('...base'), `{ ...base, ${DRIZZLE_KEY} }`],
    ['typeorm', typeormFile('id = nanoid()'), '@Key(nanoid()) id!: string\n}'],
    [
      'typeorm',
      typeormFile('id!: string\n  constructor() {\n    this.id = nanoid()\n  }'),
      'constructor() {\n  }',
    ],
    [
      'typeorm',
      typeormFile('id!: string\n  @BeforeInsert() fill() {\n    this.id ??= nanoid(21)\n    log()\n  }'),
      'fill() {\n    log()\n  }',
    ],
  ])('replaces what made the key with %s, form %#', async (orm, source, expected) => {
    const { url } = await testDatabase(kind, TABLE)
    const folder = testProject({ '.env': `DATABASE_URL=${url}`, 'db.ts': source }, ['drizzle-orm', 'typeorm'])
    await json(folder, `generate adopt task --to nanoid --orm ${orm}`)
    expect(read(folder, 'db.ts')).toContain(expected)
    expect(read(folder, 'db.ts')).toContain("import { nanoid } from 'keywright'")
  })

  const prismaFile = (models: string) => `datasource db {\n  provider = "sqlite"\n}\n${models}\n`

  it.each(['cuid()', 'cuid(2)', 'uuid()', 'uuid(7)', 'nanoid(12)', 'ulid()', 'dbgenerated()'])(
    "replaces Prisma's @default(%s)",
    async (call) => {
      const { url } = await testDatabase(kind, TABLE)
      const schema = (field: string) => prismaFile(`model task {\n  ${field}\n}`)
      const folder = testProject({
        '.env': `DATABASE_URL=${url}`,
        'schema.prisma': schema(`id String @id @default(${call})`),
      })
      expect((await inProcess(folder, 'generate adopt task --to cuid2')).stdout).toContain(
        'Next: npx prisma generate',
      )
      expect(read(folder, 'schema.prisma')).toBe(
        schema('/// @key(cuid2())\n  id String @id @default(dbgenerated())'),
      )
    },
  )

  it('keeps a Prisma field a number where no relation links it to its key', async () => {
    const { url } = await testDatabase(
      kind,
      'create table task (id integer primary key); create table log (id text primary key, done integer)',
    )
    const schema = prismaFile('model task {\n  id Int @id\n}\nmodel log {\n  id String @id\n  done Int?\n}')
    const folder = testProject({ '.env': `DATABASE_URL=${url}`, 'schema.prisma': schema })
    const { edits } = await json(folder, 'plan adopt task --to flake53 --also log.done')
    expect(edits[0].diff).toContain('+  /// @keyRef(flake53())\n+  done BigInt?')
  })

  it('edits an entity that was saved on Windows as it does any other', async () => {
    const { url } = await testDatabase(kind, TABLE)
    const source = typeormFile(
      "id = '' // Filled below.\n\n  @BeforeInsert()\n  fill() {\n    this.id = nanoid()\n  }",
    )
    const edited = async (text: string) => {
      const folder = testProject({ '.env': `DATABASE_URL=${url}`, 'db.ts': text }, ['typeorm'])
      await json(folder, 'generate adopt task --to ulid')
      return read(folder, 'db.ts')
    }
    const plain = await edited(source)
    expect(plain).toContain('@Key(ulid()) id!: string // Filled below.\n}')
    expect(await edited(windows(source))).toBe(windows(plain))
  })

  it("leaves a hook that may set a caller's key to the user", async () => {
    const { url } = await testDatabase(kind, TABLE)
    const source = typeormFile(
      'id!: string\n  @BeforeInsert() fill() {\n    this.id = this.slug ?? nanoid()\n  }',
    )
    const folder = testProject({ '.env': `DATABASE_URL=${url}`, 'db.ts': source }, ['typeorm'])
    expect(await inProcess(folder, 'generate adopt task --to ulid')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('its method fill still sets id'),
    })
    expect(read(folder, 'db.ts')).toBe(source)
  })
})
