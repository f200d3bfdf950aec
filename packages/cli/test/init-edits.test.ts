import { applyPatch } from 'diff'
import { describe, expect, it } from 'vitest'
import { type Files, manifest, type Orm, projectOf, tsconfig } from '../../../test/cli/init/projects.ts'
import { json } from '../../../test/cli/run.ts'
import { orms } from '../../../test/harness/index.ts'

/** In a case's files, `«…»` marks text that init adds, and `‹…›` text that it removes. */
interface Case {
  readonly name: string
  readonly files: Files
  /** The start of the reason for each edit that is left to the user. */
  readonly manual?: string[]
}

const before = (text: string) => text.replace(/«[^»]*»|[‹›]/g, '')
const after = (text: string) => text.replace(/‹[^›]*›|[«»]/g, '')
const mapped = (files: Files, change: (text: string) => string) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, change(text)]))

const DRIZZLE = `import { drizzle } from 'drizzle-orm/better-sqlite3'\n`
const MIGRATE = `import { migrate } from 'drizzle-orm/better-sqlite3/migrator'\n`
const WIRED = `«import { keywright } from 'keywright/drizzle'\nimport * as schema from './schema.js'\n»`
const SOURCE = `import { DataSource } from 'typeorm'\nexport default new DataSource({ migrations: ['src/migrations/*.ts'] })\n`
const TYPEORM = `«import { keywright } from 'keywright/typeorm'\n»`
const PRISMA = `import { PrismaClient } from './generated/prisma/client.js'\n`
const KEYS = `${PRISMA}«import { keywright } from './generated/keywright/index.js'\n»`

const CASES: Record<Orm, Case[]> = {
  drizzle: [
    {
      name: 'keeps a byte-order mark, CRLF, comments, quotes and semicolons',
      files: {
        'src/db.ts': `\uFEFF// The database.
import { drizzle } from "drizzle-orm/better-sqlite3"; // the driver
«import { keywright } from "keywright/drizzle";
import * as schema from "./schema.js";
»
export const db = drizzle("app.db"); // shared
«export const kw = await keywright(db, { schema });
»/* end */`.replaceAll('\n', '\r\n'),
      },
    },
    {
      name: 'avoids names that are taken, and names a default export',
      files: {
        'src/db.ts': `${DRIZZLE}«import { keywright } from 'keywright/drizzle'\nimport * as schema2 from './schema.js'\n»
export const [kw, schema] = [1, 2]
‹export default›«const db =» drizzle('app.db')
«export const kw2 = await keywright(db, { schema: schema2 })\nexport default db\n»`,
      },
    },
    {
      name: 'writes no top-level await where an inherited setting forbids it',
      files: {
        'tsconfig.json': '{\n  // "target": "es2022",\n  "extends": "./base",\n}\n',
        'base.json': tsconfig({ module: 'esnext', target: 'es2016' }),
        'src/db.ts': `${DRIZZLE}import * as schema from './schema'\n«import { keywright } from 'keywright/drizzle'\n»
export const db = cached ?? drizzle({ client, schema })\n«export const kwReady = keywright(db)\n»`,
      },
    },
    {
      name: 'requires and exports in plain CommonJS',
      files: {
        'package.json': manifest('drizzle', 'commonjs'),
        'src/db.js': `const { drizzle } = require('drizzle-orm/better-sqlite3')
«const { keywright } = require('keywright/drizzle')\nconst schema = require('./schema')\n»
const db = drizzle('app.db')
«const kwReady = keywright(db, { schema })\n»
module.exports = { db«, kwReady» }\n`,
      },
    },
    {
      name: 'waits for the migrations of a main function, and leaves a migration script alone',
      files: {
        'src/main.ts': `${DRIZZLE}${MIGRATE}${WIRED}
async function main() {
  const db = drizzle('app.db')
  migrate(db, { migrationsFolder: 'drizzle' })
«  await keywright(db, { schema })\n»  serve(db)
}
main().catch(console.error)\n`,
        'src/migrate.ts': `${DRIZZLE}${MIGRATE}const db = drizzle('app.db')\nmigrate(db, {})\ndb.$client.close()\n`,
      },
    },
    {
      name: "adds a provider beside NestJS's",
      files: {
        'src/db.module.ts': `${DRIZZLE}${WIRED}
@Module({
  providers: [
    { provide: 'DB', useFactory: () => drizzle('app.db') },
«    {
      provide: 'KEYWRIGHT',
      useFactory: (db: Parameters<typeof keywright>[0]): Promise<unknown> => keywright(db, { schema }),
      inject: ['DB'],
    },
»  ],
  exports: ['DB'«, 'KEYWRIGHT'»],
})
export class DbModule {}\n`,
      },
    },
    {
      name: 'wires a choice between two drivers once',
      files: {
        'src/db.ts': `${DRIZZLE}import * as schema from './schema.js'\n«import { keywright } from 'keywright/drizzle'\n»
export const db = local ? drizzle(file, { schema }) : drizzle(remote, { schema })
«export const kw = await keywright(db)\n»`,
      },
    },
    {
      name: 'passes the schema if one side of a choice lacks it',
      files: {
        'src/db.ts': `${DRIZZLE}import * as schema from './schema.js'\n«import { keywright } from 'keywright/drizzle'\n»
export const db = local ? drizzle(file, { schema }) : drizzle(remote)
«export const kw = await keywright(db, { schema })\n»`,
      },
    },
    {
      name: 'does not lease for each request',
      files: {
        'src/db.ts': `${DRIZZLE}export async function handle() {\n  const db = drizzle('app.db')\n}\n`,
      },
      manual: ['The database is made in a function'],
    },
    {
      name: 'does not stop a script from migrating an empty database',
      files: {
        'src/db/index.ts': `${DRIZZLE}export const db = drizzle('app.db')\n`,
        'src/migrate.ts': `${MIGRATE}import { db } from '@/db'\nmigrate(db, {})\n`,
      },
      manual: ['src/migrate.ts migrates through this database'],
    },
    {
      name: 'does not guess which of two databases holds the tables',
      files: {
        'src/db.ts': `${DRIZZLE}export const db = drizzle('app.db')\nexport const logs = drizzle('logs.db')\n`,
      },
      manual: ['The project makes several databases', 'The project makes several databases'],
    },
    {
      name: 'does not break a start without a database',
      files: { 'src/db.ts': `${DRIZZLE}export const db = url ? drizzle(url) : null\n` },
      manual: ['The database may be absent'],
    },
    {
      name: 'adds no export that a framework would refuse',
      files: { 'src/routes/+page.server.ts': `${DRIZZLE}const db = drizzle('app.db')\n` },
      manual: ['The framework allows no other export'],
    },
    {
      name: 'leaves an app alone that was wired by hand',
      files: {
        'src/db.ts': `${DRIZZLE}export const db = drizzle('app.db')\n`,
        'src/main.ts': `import { keywright as connect } from 'keywright/drizzle'\nawait connect(db, { schema })\n`,
      },
    },
  ],
  typeorm: [
    {
      name: "follows an imported data source, and no other object's initialize()",
      files: {
        'src/orm.ts': SOURCE,
        'src/main.ts': `import orm from './orm.js'\n${TYPEORM}
export async function start() {
\tapp.use(passport.initialize())
\tawait orm.initialize() // connects
«\tawait keywright(orm)\n»}\n`,
        'src/revert.ts': `import orm from './orm.js'\nawait orm.initialize()\nawait orm.undoLastMigration()\n`,
      },
    },
    {
      name: 'keeps a start that is guarded behind its guard',
      files: {
        'src/orm.ts': SOURCE,
        'src/main.ts': `import orm from './orm.js'\n${TYPEORM}
export async function handler() {
  if (!orm.isInitialized) await orm.initialize()«.then((source) => keywright(source).then(() => source))»
}\n`,
      },
    },
    {
      name: 'waits for migrations in a callback',
      files: {
        'src/orm.ts': SOURCE,
        'src/main.ts': `import orm from './orm.js'\n${TYPEORM}
orm.initialize().then(async () => {
  await orm.runMigrations()
«  await keywright(orm)\n»  listen()
})\n`,
      },
    },
    {
      name: 'does not guess when migrations elsewhere have run',
      files: {
        'src/orm.ts': SOURCE,
        'src/main.ts': `import orm from './orm.js'\nawait orm.initialize()\nif (fresh) {\n  await orm.runMigrations()\n}\n`,
      },
      manual: ['The file also runs migrations'],
    },
    {
      name: 'does not start before migrations in another file',
      files: {
        'src/orm.ts': SOURCE,
        'src/connect.ts': `import orm from './orm.js'\nexport const connect = () => orm.initialize()\n`,
        'src/main.ts': `const source = await connect()\nawait source.runMigrations()\n`,
      },
      manual: ['src/main.ts runs migrations'],
    },
    {
      name: "does not start in the file that TypeORM's command line loads",
      files: { 'src/orm.ts': `${SOURCE.replace('default', 'const orm =')}orm.initialize().then(listen)\n` },
      manual: ["TypeORM's command line"],
    },
    {
      name: 'does not wire a driver that Keywright would refuse at start-up',
      files: {
        'src/orm.ts': SOURCE,
        'src/logs.ts': `const logs = new DataSource({ type: 'mongodb' })\nawait logs.initialize()\n`,
      },
      manual: ['Keywright does not support the "mongodb" driver'],
    },
    {
      name: 'says what to write where nothing starts',
      files: { 'src/orm.ts': SOURCE },
      manual: ['No call of initialize()'],
    },
  ],
  prisma: [
    {
      name: 'goes after other extensions, and binds the final client',
      files: {
        '.gitignore': 'dist\r\n/src/generated/prisma\r\n«/src/generated/keywright\r\n».env\r\n',
        'src/db.ts': `${KEYS}
«const keys = keywright(new PrismaPg({\n  connectionString, // pooled\n}))\n»/** The only client. */
export const prisma = new PrismaClient({
  adapter: ‹new PrismaPg({\n    connectionString, // pooled\n  })›«keys.adapter»,
})
  .$extends(tenants)«\n  .$extends(keys.extension)\nexport const kw = keys.bind(prisma)»\n`,
      },
    },
    {
      name: 'gives a one-line factory a body',
      files: {
        'src/db.js': `${KEYS}
export const create = () =>« {\n  const keys = keywright(adapter)\n  return» new PrismaClient({ adapter«: keys.adapter» })«.$extends(keys.extension)\n}»\n`,
      },
    },
    {
      name: 'casts a client whose member is taken, and starts no statement with a bracket',
      files: {
        'tsconfig.json': tsconfig({ declaration: true }),
        'src/db.ts': `${KEYS}
«const keys = keywright(adapter)\n»export const notes = «(»new PrismaClient({ adapter«: keys.adapter» })«.$extends(keys.extension) as unknown as PrismaClient)».note\n`,
        'src/seed.ts': `${KEYS}
«const keys = keywright(adapter)\n»new PrismaClient({ adapter«: keys.adapter» })«.$extends(keys.extension)».note.deleteMany()\n`,
      },
    },
    {
      name: 'does not use an adapter above its declaration',
      files: { 'src/db.ts': `${PRISMA}const adapter = make(), prisma = new PrismaClient({ adapter })\n` },
      manual: ['no statement fits before it'],
    },
    {
      name: 'adds no export to a file of server actions',
      files: {
        'src/actions.js': `'use server'\n${KEYS}
«const keys = keywright(adapter)\n»const prisma = new PrismaClient({ adapter«: keys.adapter» })«.$extends(keys.extension)»\n`,
      },
    },
    {
      name: "leaves another schema's client alone",
      files: {
        'src/db.js': `${KEYS}
«const keys = keywright(adapter)\n»use(new PrismaClient({ adapter«: keys.adapter» })«.$extends(keys.extension)»)\n`,
        'src/logs.ts': `${PRISMA.replace('/prisma/', '/logs/')}export const logs = new PrismaClient({ adapter })\n`,
      },
      manual: ['This client may belong to another schema'],
    },
    {
      name: 'does not go after read replicas',
      files: {
        'src/db.ts': `${PRISMA}export const prisma = new PrismaClient({ adapter }).$extends(readReplicas({ replicas }))\n`,
      },
      manual: ['readReplicas()'],
    },
    {
      name: 'does not wrap an adapter that Keywright would refuse at start-up',
      files: {
        'src/db.ts': `${PRISMA}const adapter = edge ? new PrismaNeon(url) : null\nnew PrismaClient({ adapter })\n`,
        'src/worker.ts': `${PRISMA}import { PrismaD1 } from '@prisma/adapter-d1'\nnew PrismaClient({ adapter: new PrismaD1(db) })\n`,
      },
      manual: ['The adapter may be absent', 'Keywright cannot use @prisma/adapter-d1'],
    },
    {
      name: 'does not take $on away',
      files: {
        'src/db.ts': `${PRISMA}export const prisma = new PrismaClient({ adapter })\nprisma.$on('query', log)\n`,
      },
      manual: ['src/db.ts calls $on'],
    },
    {
      name: 'says what to write for a client without an adapter',
      files: { 'src/db.ts': `${PRISMA}export class PrismaService extends PrismaClient {}\n` },
      manual: ['No driver adapter'],
    },
  ],
}

describe.each(orms)('init with %s', (orm) => {
  it.each(CASES[orm])('$name', async ({ files, manual = [] }) => {
    const { home } = projectOf(orm, mapped(files, before))
    const planned = await json(home, 'init --dry-run --url file:app.db')
    const edited = Object.keys(files).map((name) => {
      const diff = planned.edits.find(({ file }: { file: string }) => file === name)?.diff ?? ''
      return [name, applyPatch(before(files[name]!), diff, { autoConvertLineEndings: false })]
    })
    expect(Object.fromEntries(edited)).toEqual(mapped(files, after))
    expect(planned.manual).toMatchObject(
      manual.map((reason) => ({
        reason: expect.stringContaining(reason),
        code: expect.stringContaining('keywright('),
      })),
    )
  })
})
