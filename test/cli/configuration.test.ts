// Which database a command reaches, and how: the ORM's configuration, env files and the project's driver.
import { describe, expect, it } from 'vitest'
import { type Database, type DatabaseKind, databaseKinds } from '../harness/index.ts'
import { projectAt } from './projects/typeorm.ts'
import {
  contents,
  inProcess,
  json,
  keywright,
  kindsFor,
  read,
  testDatabase,
  testProject,
  writeFiles,
} from './run.ts'

const among = (...kinds: DatabaseKind[]) => databaseKinds.filter((kind) => kinds.includes(kind))

const dataSource = (options: string, imports = '') =>
  `import { DataSource } from 'typeorm'\n${imports}\nexport const source = new DataSource({ ${options} })\n`

const drizzleConfig = (dialect: string, credentials: string) =>
  `export default { dialect: '${dialect}', schema: './schema.ts', dbCredentials: ${credentials} }\n`

/** Host, user and database as options, with the user under the name that the ORM has for it. */
function fieldsOf({ url, name }: Database, user: string) {
  const { hostname, username, password } = new URL(url)
  return `host: '${hostname}', ${user}: '${username}', password: '${decodeURIComponent(password)}', database: '${name}'`
}

const refused = (status: number, message: RegExp) => ({ status, stderr: expect.stringMatching(message) })

describe.each(among('postgres'))('env files on %s', (kind) => {
  it('are refused where they name different databases, without the passwords', async () => {
    const [one, other] = [await testDatabase(kind), await testDatabase(kind)]
    const secret = ({ url }: Database) => Object.assign(new URL(url), { password: 'hunter2' }).href
    const folder = testProject({
      '.env': `DATABASE_URL=${secret(one)}`,
      '.env.local': `DATABASE_URL=${secret(other)}`,
    })
    const result = await inProcess(folder, 'apply setup --yes')
    expect(result).toMatchObject(
      refused(2, RegExp(`\\.env: .*${one.name}\n  \\.env\\.local: .*${other.name}`)),
    )
    expect(result.stderr).not.toContain('hunter2')
    expect((await json(folder, `status --url ${one.url}`)).setUp).toBe(false)
  })

  it("give the driver its variables, and may differ in what is not the database's", async () => {
    const database = await testDatabase(kind)
    const { hostname, port, username, password } = new URL(database.url)
    const folder = testProject({
      '.env': `PGDATABASE=${database.name}\nPGUSER=${username}\nPGPASSWORD=${password}\nTHEME=dark`,
      '.env.local': `DATABASE_URL=postgres://${hostname}:${port}\nTHEME=light`,
    })
    const reached = `postgres://${username}@${hostname}:${port}/${database.name} (schema public)`
    expect((await json(folder, 'apply setup --yes')).database).toBe(reached)
    for (const command of ['verify', 'advance', 'finish --yes', 'abort --yes'])
      expect((await inProcess(folder, command)).stdout, command).toContain(reached)
    writeFiles(folder, { '.env.local': `DATABASE_URL=postgres://${hostname}:${port}\nPGDATABASE=other` })
    expect(await inProcess(folder, 'status')).toMatchObject(refused(2, /\.env\.local: .*\/other/))
  })
})

describe.each(among('postgres'))('a URL on %s', (kind) => {
  it('means what it means to postgres.js', async () => {
    const database = await testDatabase(kind, 'create schema staging')
    const folder = testProject({ '.env': `DATABASE_URL=${database.url}?search_path=staging` }, ['postgres'])
    expect((await json(folder, 'apply setup --yes')).database).toContain('(schema staging)')
    expect(await database.query('select 1 as one from staging.keywright_format')).toHaveLength(1)
  })

  it('means what it means to pg, for which sslmode=prefer demands TLS that can be checked', async () => {
    const { url } = await testDatabase(kind)
    const result = await inProcess(testProject(), `status --url ${url}?sslmode=prefer`)
    expect(result).toMatchObject(refused(1, /SSL|certificate/))
  })
})

describe.each(among('mariadb'))('a URL on %s', (kind) => {
  it('is refused where the driver would ignore its request for TLS', async () => {
    const { url } = await testDatabase(kind)
    const result = await inProcess(testProject(), `status --url ${url}?sslaccept=strict`)
    expect(result).toMatchObject(refused(2, /"sslaccept", which the driver does not read/))
  })
})

describe.each(kindsFor('prisma', 'postgres'))("Prisma's configuration on %s", (kind) => {
  it("leads to DIRECT_URL, and is refused against the caller's DATABASE_URL", async () => {
    const [pooled, direct] = [await testDatabase(kind), await testDatabase(kind)]
    const folder = testProject({
      '.env': `DATABASE_URL=${pooled.url}\nDIRECT_URL=${direct.url}`,
      'prisma.config.ts': 'export default { datasource: { url: process.env.DIRECT_URL as string } }',
    })
    expect((await json(folder, 'status')).database).toContain(direct.name)
    expect(await keywright(folder, 'status', { DATABASE_URL: pooled.url })).toMatchObject(
      refused(2, RegExp(`DATABASE_URL: .*${pooled.name}\n  prisma.config.ts: .*${direct.name}`)),
    )
    expect((await json(folder, `status --url ${pooled.url}`)).database).toContain(pooled.name)
  })

  it("takes the env file that it loads itself, and a schema's directUrl", async () => {
    const [usual, staging] = [await testDatabase(kind), await testDatabase(kind)]
    const folder = testProject({
      '.env': `DATABASE_URL=${usual.url}`,
      '.env.staging': `DATABASE_URL=${staging.url}`,
      'staging.ts': `import { config } from 'dotenv'
        config({ path: '.env.staging' })
        export default { datasource: { url: process.env.DATABASE_URL } }`,
      'prisma/schema.prisma': `datasource db {\n  url = env("DATABASE_URL")\n  directUrl = "${staging.url}"\n}`,
    })
    expect((await json(folder, 'status --config staging.ts')).database).toContain(staging.name)
    expect((await json(folder, 'status')).database).toContain(staging.name)
  })
})

describe.each(kindsFor('drizzle', 'postgres', 'mariadb'))("Drizzle's configuration on %s", (kind) => {
  it('gives its credentials to the driver, TLS included', async () => {
    const database = await testDatabase(kind)
    const config = (ssl: string) =>
      drizzleConfig(
        kind === 'postgres' ? 'postgresql' : 'mysql',
        `{ ${fieldsOf(database, 'user')}, port: Number(process.env.DB_PORT ?? -1), ssl: ${ssl} }`,
      )
    const folder = testProject({
      '.env': `DB_PORT=${new URL(database.url).port}`,
      'drizzle.config.ts': config('false'),
      'configs/tls.ts': config(kind === 'postgres' ? 'true' : '{ rejectUnauthorized: true }'),
    })
    expect((await json(folder, 'status')).database).toContain(database.name)
    expect(await inProcess(folder, 'status --config configs/tls.ts')).toMatchObject(
      refused(1, /SSL|secure|certificate/),
    )
  })
})

describe.each(kindsFor('drizzle', 'sqlite'))('a configuration that cannot be loaded, on %s', (kind) => {
  it('stops every command, but one for which --url settles all', async () => {
    const { url } = await testDatabase(kind, 'create table notes (id integer primary key)')
    const folder = testProject({
      '.env': `DATABASE_URL=${url}`,
      'drizzle.config.ts': "import 'not-installed'",
    })
    expect(await inProcess(folder, 'status')).toMatchObject(
      refused(1, /^error: drizzle.config.ts cannot be loaded: .*not-installed.*pass --url/),
    )
    expect(await inProcess(folder, `status --url ${url}`)).toMatchObject({ status: 0, stderr: '' })
    const rekey = `apply rekey notes --to uuidv7 --yes --url ${url}`
    expect(await inProcess(folder, rekey)).toMatchObject(refused(1, /cannot be loaded.*pass --orm sql/))
    expect(await inProcess(folder, `${rekey} --orm sql`)).toMatchObject({ status: 0 })
    expect(await inProcess(folder, 'status --config missing.ts')).toMatchObject(refused(2, /is no file/))
  })

  it('gets the DATABASE_URL that it demands from --url, and gives paths that it computes', async () => {
    const { url } = await testDatabase(kind, 'create table notes (id integer primary key)')
    const folder = testProject({
      'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
      'src/env.ts': `if (!process.env.DATABASE_URL) throw new Error('DATABASE_URL is missing')
        export const home = ['src', 'db'].join('/')`,
      'src/db/tables.ts': `import { integer, sqliteTable } from 'drizzle-orm/sqlite-core'
        export const notes = sqliteTable('notes', { id: integer().primaryKey() })`,
      'drizzle.config.ts': `import { home } from '@/env'
        export default { dialect: 'sqlite', schema: [home + '/*.ts'], out: home + '/history' }`,
    })
    expect(await inProcess(folder, 'status')).toMatchObject(refused(1, /DATABASE_URL is missing/))
    const { files } = await json(folder, `generate add-version notes --url ${url}`)
    expect(files).toContainEqual(expect.stringMatching(/^src\/db\/history\/.*add_version/))
    expect(read(folder, 'src/db/tables.ts')).toContain('version')
  })
})

describe.each(kindsFor('prisma', 'sqlite'))("Prisma's paths on %s", (kind) => {
  it('are those that its configuration computes', async () => {
    const { url } = await testDatabase(kind, 'create table Note (id integer primary key)')
    const folder = testProject(
      {
        '.config/prisma.ts': `const inData = (name: string) => '../data/' + name
        export default {
          schema: inData('models'), migrations: { path: inData('history') }, datasource: { url: '${url}' } }`,
        'data/models/all.prisma':
          'datasource db {\n  provider = "sqlite"\n}\n\nmodel Note {\n  id Int @id\n}\n',
      },
      ['prisma'],
    )
    const { files } = await json(folder, 'generate setup')
    expect(files[0]).toMatch(/^data\/history\//)
    expect(read(folder, 'data/models/all.prisma')).toContain('keywright_counters')
  })
})

const ENTITIES = `import { Column, Entity, ManyToOne, PrimaryGeneratedColumn } from 'typeorm'

@Entity()
export class Note {
  @PrimaryGeneratedColumn() id!: number
  @ManyToOne(() => Author, { createForeignKeyConstraints: false }) writer!: Author
}

@Entity()
export class Author {
  @PrimaryGeneratedColumn() id!: number
  @Column('text') name!: string
}
`

describe.each(kindsFor('typeorm', 'postgres', 'mariadb'))("TypeORM's data source on %s", (kind) => {
  it('is asked for its computed port, and never started', async () => {
    const database = await testDatabase(kind)
    const options = `type: '${kind}', ${fieldsOf(database, 'username')}, port: env.PORT ? parseInt(env.PORT) : -1,
      entities: ['src/entities.ts'], synchronize: true`
    const folder = testProject(
      {
        '.env': `PORT=${new URL(database.url).port}`,
        'src/entities.ts': ENTITIES,
        'src/db.ts': `${dataSource(options, "import { env } from 'node:process'")}await source.initialize()\n`,
      },
      ['typeorm'],
    )
    const report = JSON.parse((await inProcess(folder, 'doctor --json')).stdout)
    expect(report).toMatchObject({ database: expect.stringContaining(database.name), tables: 0 })
  })
})

describe.each(kindsFor('typeorm', 'postgres'))("TypeORM's schema on %s", (kind) => {
  it("gets Keywright's tables and the counter, from a migration and from apply", async () => {
    const database = await testDatabase(
      kind,
      `create schema north; create table north.author (id serial primary key, name text not null);
      insert into north.author (name) values ('Ada')`,
    )
    const options = `type: 'postgres', url: '${database.url}', schema: 'north', migrations: ['src/migrations/*.ts']`
    const folder = testProject({ 'src/entities.ts': '', 'src/db.ts': dataSource(options) }, ['typeorm'])
    await json(folder, 'generate setup')
    const project = await projectAt(folder, database, { createTables: false })
    await project.migrate()
    await json(folder, `apply adopt author --to hilo --yes --url ${database.url}`)
    expect(
      await database.query("select distinct schemaname from pg_tables where tablename like 'keywright%'"),
    ).toEqual([{ schemaname: 'north' }])
    expect(await database.query('select name from north.keywright_counters')).toHaveLength(1)

    await json(folder, 'generate rekey author --to uuidv7')
    await project.migrate()
    expect(await database.query('select length(id::text) as size from north.author')).toEqual([{ size: 36 }])
  })

  it('comes from a NestJS module, whose options a class makes from ConfigService', async () => {
    const { url, name } = await testDatabase(kind, 'create schema north')
    const folder = testProject(
      {
        '.env': `DATABASE_URL=${(await testDatabase(kind)).url}\nSHOP_URL=${url}`,
        'tsconfig.json': '{ "compilerOptions": { "baseUrl": "." } }',
        'src/options.ts': `import { Injectable } from '@nestjs/common'
          import { ConfigService } from '@nestjs/config'
          @Injectable() export class Options {
            constructor(private readonly config: ConfigService) {}
            createTypeOrmOptions() { return { type: 'postgres', url: this.config.get('SHOP_URL'), synchronize: true } }
          }`,
        'src/app.module.ts': `import { Module } from '@nestjs/common'
          import { ConfigModule } from '@nestjs/config'
          import { TypeOrmModule } from '@nestjs/typeorm'
          import { DataSource } from 'typeorm'
          import { Options } from 'src/options'
          @Module({
            imports: [
              ConfigModule.forRoot({ isGlobal: true }),
              TypeOrmModule.forRootAsync({
                useClass: Options,
                dataSourceFactory: (options) => new DataSource({ ...options, schema: 'north' }).initialize(),
              }),
            ],
            providers: [{ provide: 'MAIL', useFactory: () => process.exit(3) }],
          })
          export class AppModule {}`,
      },
      ['typeorm'],
    )
    expect((await json(folder, 'status')).database).toContain(`${name} (schema north)`)
  })

  it("names new keys as the data source's naming strategy does", async () => {
    const database = await testDatabase(
      kind,
      `create table author (id int constraint author_id_pk primary key, shop int not null);
      create table note (id int primary key, shop int not null, author int constraint note_author_to_author references author)`,
    )
    const naming = `import { DefaultNamingStrategy } from 'typeorm'
      class Naming extends DefaultNamingStrategy {
        primaryKeyName(table, columns) { return [table, ...columns, 'pk'].join('_') }
        foreignKeyName(table, columns, target) { return [table, ...columns, 'to', target].join('_') }
      }`
    const options = `type: 'postgres', url: '${database.url}', namingStrategy: new Naming()`
    const folder = testProject({ 'src/db.ts': dataSource(options, naming) }, ['typeorm'])
    await json(folder, 'apply composite-key author --columns shop,id --yes')
    const names = await database.query(
      "select conname from pg_constraint where conname like '%shop%' order by 1",
    )
    expect(names.map(({ conname }) => conname)).toEqual(['author_shop_id_pk', 'note_shop_author_to_author'])
  })

  it('is asked for where only a NestJS module that cannot be loaded names it', async () => {
    const { url } = await testDatabase(kind, 'create schema north')
    const module = "TypeOrmModule.forRoot({ type: 'postgres', schema: 'north' })"
    const folder = testProject({ '.env': `DATABASE_URL=${url}`, 'src/app.module.ts': module }, ['typeorm'])
    expect(await inProcess(folder, 'status')).toMatchObject(
      refused(1, /app.module.ts cannot be loaded.*--config/),
    )
    expect(await inProcess(folder, `plan setup --url ${url}`)).toMatchObject(refused(1, /Add \?schema=north/))
    expect((await json(folder, `plan setup --url ${url}?schema=north`)).database).toContain('(schema north)')
  })
})

describe.each(kindsFor('typeorm', 'sqlite'))('a TypeORM project on %s', (kind) => {
  const TABLES = `create table app_author (id integer primary key autoincrement, name text not null);
    create table app_note (id integer primary key autoincrement, made_by integer);
    insert into app_author (name) values ('Ada'); insert into app_note (made_by) values (1)`
  const NAMING = `import { DefaultNamingStrategy } from 'typeorm'
    import { Author, Note } from './entities.js'
    class Naming extends DefaultNamingStrategy { joinColumnName() { return 'made_by' } }`

  async function open() {
    const database = await testDatabase(kind, TABLES)
    const source = (options: string) =>
      dataSource(
        `type: 'better-sqlite3', database: '${database.file}', entities: [Author, Note],
        entityPrefix: 'app_', namingStrategy: new Naming(), ${options}`,
        NAMING,
      )
    const files = { '.env': `DATABASE_URL=${database.url}`, 'src/entities.ts': ENTITIES }
    return { database, source, folder: testProject(files, ['typeorm']) }
  }

  it('is refused where synchronize depends on NODE_ENV, in a data source or in a module', async () => {
    const { database, folder, source } = await open()
    const rekey = `generate rekey app_note --to uuidv7 --leave app_note.made_by --url ${database.url}`
    const setting = "synchronize: process.env.NODE_ENV !== 'production'"
    for (const text of [source(setting), `TypeOrmModule.forRoot({ ${setting} })`]) {
      writeFiles(folder, { 'src/db.ts': text })
      const before = contents(folder)
      const result = await inProcess(folder, rekey)
      expect(result).toMatchObject(refused(1, /src\/db.ts .*"synchronize/))
      expect(contents(folder)).toEqual(before)
    }
  })

  it('has the entities that a pattern finds, where they import each other', async () => {
    const { database, folder } = await open()
    const entity = (name: string, other: string, field: string) =>
      `import 'reflect-metadata'
      import { Column, Entity, ManyToOne, OneToMany, PrimaryGeneratedColumn } from 'typeorm'
      import { ${other} } from './${other}.entity'
      @Entity() export class ${name} { @PrimaryGeneratedColumn() id: number; ${field} }`
    writeFiles(folder, {
      'src/entities.ts': '',
      'src/Author.entity.ts': entity(
        'Author',
        'Note',
        '@Column() name: string; @OneToMany(() => Note, (note) => note.writer) notes: Note[]',
      ),
      'src/Note.entity.ts': entity('Note', 'Author', '@ManyToOne(() => Author) writer: Author'),
      'src/db.ts': dataSource(
        `type: 'better-sqlite3', database: '${database.file}', entityPrefix: 'app_', entities: ['src/*.entity.ts']`,
      ),
    })
    const { edits } = await json(folder, 'plan add-version Author')
    expect(edits).toMatchObject([{ file: 'src/Author.entity.ts' }])
  })

  it('has the names, relations and migrations of the chosen data source alone', async () => {
    const { database, folder, source } = await open()
    writeFiles(folder, {
      'src/main.ts': source('migrations: []'),
      'src/other.ts': source("synchronize: true, migrations: ['src/other/*.ts']"),
      'src/other/first.ts': 'export class First1700000000000 { async up(queryRunner) {} }',
    })
    expect((await inProcess(folder, 'status')).stderr).toContain('src/main.ts, src/other.ts. Choose one')
    const { files, manual } = await json(folder, 'generate rekey Author --to uuidv7 --config src/main.ts')
    expect(manual).toEqual([])
    expect(files).toEqual([expect.stringMatching(/^src\/migrations\//), 'src/main.ts'])
    expect(read(folder, 'src/entities.ts')).toContain('@Key(uuidv7()')
    await json(folder, 'apply rekey Author --to uuidv7 --yes --config src/main.ts')
    expect(await database.query('select name from app_note join app_author a on a.id = made_by')).toEqual([
      { name: 'Ada' },
    ])
  })
})
