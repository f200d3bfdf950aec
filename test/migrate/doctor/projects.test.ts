import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { type DatabaseKind, type OrmName, orms } from '../../harness/index.ts'
import { kinds, open } from '../support/session.ts'
import { doctor, nameOf, type Printed, project, runFix } from './support.ts'

const only = (...wanted: DatabaseKind[]) => kinds.filter((kind) => wanted.includes(kind))

/** A project with the tables `users` and `feeds`, saved as Windows editors do. The key of `feeds` is declared in a file apart. */
function declaring(orm: OrmName, kind: DatabaseKind, users: string, feeds = 'uuidv7()') {
  const name = { postgres: 'postgresql', sqlite: 'sqlite' }[kind as string] ?? 'mysql'
  const core = name === 'postgresql' ? 'pg' : name
  const head = `import * as kw from 'keywright'\nimport { feedIds } from './ids.js'\n`
  const files: Record<string, string> = {
    drizzle: {
      'drizzle.config.ts': `export default { dialect: '${name}', schema: './schema.ts' }`,
      'schema.ts': `${head}import { ${core}Table } from 'drizzle-orm/${core}-core'
import { key } from 'keywright/drizzle/${core}'
export const users = ${core}Table('users', { id: key(kw.${users}).primaryKey() })
export const feeds = ${core}Table('feeds', { feedId: key('id', feedIds).primaryKey() })`,
    },
    typeorm: {
      'entities.ts': `${head}import { Entity, EntitySchema } from 'typeorm'
import { Key, keyColumn } from 'keywright/typeorm'
abstract class Keyed { @Key(kw.${users}) id!: string }
@Entity('users') export class User extends Keyed {}
export const Feed = new EntitySchema({ name: 'Feed', tableName: 'feeds', columns: { id: keyColumn(feedIds) } })`,
    },
    prisma: {
      'schema.prisma': `datasource db {\n  provider = "${name}"\n}
model User {
  /// The key.
  /// @key(${users})
  id BigInt @id @default(dbgenerated())
  @@map("users")
}
model Feed {
  feedId String @id @map("id") /// @key(use("feeds"))
  @@map("feeds")
}`,
      'db.ts': `${head}export const keys = keywright(adapter, { strategies: { feeds: feedIds } })`,
    },
  }[orm]
  files['ids.ts'] = `import * as kw from 'keywright'\nexport const feedIds = kw.${feeds}`
  // Prisma itself rejects a byte-order mark.
  const mark = (path: string) => (path.endsWith('.prisma') ? '' : '\uFEFF')
  const saved = Object.entries(files).map(([path, text]) => [
    path,
    mark(path) + text.replaceAll('\n', '\r\n'),
  ])
  return project(Object.fromEntries(saved), [orm === 'drizzle' ? 'drizzle-orm' : orm])
}

function applyEdit(cwd: string, { fix }: Printed) {
  const [, file, line, old, text] = /^In (.+):(\d+), replace «(.*)» with «(.*)»$/s.exec(fix)!
  const lines = readFileSync(join(cwd, file!), 'utf8').split('\n')
  const rest = lines.splice(Number(line) - 1).join('\n')
  expect(rest).toContain(old)
  writeFileSync(join(cwd, file!), [...lines, rest.replace(old!, () => text!)].join('\n'))
}

const USERS = 'create table users (id bigint primary key)'

describe.each(orms)('a project with %s', (orm) => {
  // Reading a project is the same on each database, so the ORMs share them out.
  const shared = { drizzle: only('sqlite', 'mariadb'), typeorm: only('mysql'), prisma: only('postgres') }[orm]
  it.each(shared)('is NOT_SET_UP on %s only if it leases keys', async (kind) => {
    const { database } = await open(kind, USERS)
    expect(await doctor(declaring(orm, kind, 'identity()'), database.url)).toMatchObject({
      findings: [],
      unchecked: [],
    })
    const cwd = declaring(orm, kind, 'hilo({ blockSize: 50 })')

    const { findings } = await doctor(cwd, database.url)

    expect(findings).toMatchObject([
      { code: 'NOT_SET_UP', message: expect.stringContaining('users.id leases its hilo') },
    ])
    await runFix(cwd, database, findings[0]!)
    expect((await doctor(cwd, database.url)).findings).toEqual([])
  })

  it.each(only('postgres'))('needs a bytewise collation for derived keys on %s', async (kind) => {
    const { database, rows } = await open(
      kind,
      'create table feeds (id varchar(191) collate "en-x-icu" primary key)',
      'create table posts (id SERIAL, feed varchar(191) collate "en-x-icu" references feeds)',
      "insert into feeds values ('a_b'), ('a-b')",
    )
    const cwd = declaring(orm, kind, 'identity()', "derived('{user}_{day}')")

    const { findings } = await doctor(cwd, database.url)

    expect(findings.map(nameOf)).toEqual(['KEY_COLLATION feeds.id'])
    await runFix(cwd, database, findings[0]!)
    expect((await doctor(cwd, database.url)).findings).toEqual([])
    expect(await rows('select id from feeds order by id')).toEqual([['a-b'], ['a_b']])
  })
})

describe.each(only('sqlite'))('declarations on %s', (kind) => {
  it('ends an epoch through a migration, which also changes the declaration', async () => {
    const { database } = await open(kind, USERS, 'insert into users values (5)')
    await database.setUp()
    const layout = '{ fields: [["time", 37], ["node", 10], ["sequence", 12]] }'
    const cwd = declaring('prisma', kind, `snowflake({ epoch: ${Date.now() - 1e11}, layout: ${layout} })`)

    const { findings } = await doctor(cwd, database.url)

    expect(findings).toMatchObject([{ code: 'EPOCH_ENDING', severity: 'warning', table: 'users' }])
    await runFix(cwd, database, findings[0]!)
    const [folder] = readdirSync(join(cwd, 'migrations'))
    await database.exec(readFileSync(join(cwd, 'migrations', folder!, 'migration.sql'), 'utf8'))
    expect((await doctor(cwd, database.url)).findings).toEqual([])
  })

  it('knows that a fixed node needs no tables, and says what it cannot read', async () => {
    const { database } = await open(kind, USERS)
    const fixed = 'tsid({ node: Number(process.env.NODE), epoch: Date.UTC(2024, 0) })'
    const cwd = declaring('drizzle', kind, fixed, 'tsid({ ...options })')
    writeFileSync(join(cwd, 'broken.ts'), "import 'mysql2'; const = {")
    expect(await doctor(cwd, database.url)).toMatchObject({
      findings: [],
      unchecked: [expect.stringContaining('broken.ts'), expect.stringContaining('the strategy of feeds.id')],
    })
    writeFileSync(join(cwd, 'import.ts'), "export const legacy = handle.keyMap('legacy', users)")
    expect((await doctor(cwd, database.url)).findings[0]?.message).toMatch(/import.ts uses a key map/)
    expect((await doctor(cwd, database.url, '--no-project')).findings).toEqual([])
  })
})

const ROUNDING = {
  postgres: `import pg from 'pg'
pg.types.setTypeParser(pg.types.builtins.INT8, (text) => parseInt(text, 10))
pg.types.setTypeParser(1700, Number) // fine
// pg.types.setTypeParser(20, Number) is fine in a comment
pg.defaults.parseInt8 = true
export const options = { type: 'postgres', parseInt8: true }`,
  mysql: `import mysql from 'mysql2/promise'
export const pool = mysql.createPool(process.env.DATABASE_URL)
export const one = mysql.createConnection({ host: 'db' })
export const unknown = mysql.createPool({ ...settings }) // fine
export const adapter = new PrismaMariaDb({ bigIntAsNumber: true })`,
  sqlite: `import { createClient } from '@libsql/client'; import Database from 'better-sqlite3'
export const client = createClient({ url: 'file:app.db' })
export const other = createClient({ url: 'file:app.db', intMode: 'number' })
export const exact = createClient({ url: 'file:app.db', intMode: 'bigint' }) // fine
export const db = new Database('app.db')`,
}

describe.each(kinds)('UNSAFE_NUMBER on %s', (kind) => {
  it('names each setting that rounds, once a key is too large for it', async () => {
    const { database, dialect, run } = await open(kind, USERS, 'insert into users values (9007199254740991)')
    const name = dialect === 'postgres' ? 'postgresql' : dialect
    const cwd = project({
      'db.ts': ROUNDING[dialect],
      'drizzle.config.ts': `export default { dialect: '${name}', schema: './schema.ts' }`,
      'schema.ts':
        "export const users = pgTable('users', { id: bigint({ mode: 'number' }), age: bigint({ mode: 'number' }) })",
    })
    expect((await doctor(cwd, database.url)).findings).toEqual([])
    await run('insert into users values (9007199254740993)')

    const { findings } = await doctor(cwd, database.url)

    const lines = ROUNDING[dialect]
      .split('\n')
      .flatMap((line, at) => (at === 0 || line.includes('fine') ? [] : `db.ts:${at + 1}`))
    expect(findings.map(({ message }) => message.split(' ')[0]).sort()).toEqual([...lines, 'schema.ts:1'])
    expect(new Set(findings.map(nameOf))).toEqual(new Set(['UNSAFE_NUMBER users.id']))
    for (const finding of findings) applyEdit(cwd, finding)
    expect(await doctor(cwd, database.url)).toMatchObject({ findings: [], unchecked: [] })
  })
})
