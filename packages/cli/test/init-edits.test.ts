import { applyPatch } from 'diff'
import { describe, expect, it } from 'vitest'
import {
  type Files,
  manifest,
  type Orm,
  projectOf,
  SCHEMAS,
  tsconfig,
} from '../../../test/cli/init/projects.ts'
import { json } from '../../../test/cli/run.ts'
import { orms } from '../../../test/harness/index.ts'

/** In a case's files, `«…»` marks text that init adds, and `‹…›` text that it removes. */
interface Case {
  readonly name: string
  readonly files: Files
  /** The start of the reason for each edit that is left to the user. */
  readonly manual?: string[]
  /** A part of each note that must be there. */
  readonly notes?: string[]
}

const before = (text: string) => text.replace(/«[^»]*»|[‹›]/g, '')
const after = (text: string) => text.replace(/‹[^›]*›|[«»]/g, '')
const mapped = (files: Files, change: (text: string) => string) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, change(text)]))

const DRIZZLE = `import { drizzle } from 'drizzle-orm/better-sqlite3'\n`
const MIGRATE = `import { migrate } from 'drizzle-orm/better-sqlite3/migrator'\n`
const WRAP = `«import { withKeywright } from 'keywright/drizzle'\n»`
const SHARE = `«import { withKeywright, keywrightOf } from 'keywright/drizzle'\n»`
const SCHEMA = `«import * as schema from './schema.js'\n»`
const KW = '«export const kw = keywrightOf(db)\n»'
const wrapped = (call = "drizzle('app.db')") => `«withKeywright(»${call}«, { schema })»`
const SOURCE = `import { DataSource } from 'typeorm'\nexport default new DataSource({ migrations: ['src/migrations/*.ts'] })\n`
const TYPEORM = `«import { keywright } from 'keywright/typeorm'\n»`
const LAZY = '«.then((source) => keywright(source, { lazy: true }).then(() => source))»'
const PRISMA = `import { PrismaClient } from './generated/prisma/client.js'\n`
const KEYS = `${PRISMA}«import { keywright } from './generated/keywright/index.js'\n»`

const PRISMA_6 = {
  'node_modules/@prisma/client/package.json': '{ "version": "6.16.0" }',
  'node_modules/@prisma/adapter-better-sqlite3/package.json': '{ "version": "6.16.0" }',
}
const successor = (url: string) =>
  `new PrismaBetterSQLite3({ url: String(${url}).replace(/^file:(?!\\/|\\w:)/, 'file:prisma/').replace(/\\?.*/, '') }, { timestampFormat: 'unixepoch-ms' })`

const CASES: Record<Orm, Case[]> = {
  drizzle: [
    {
      name: 'keeps a byte-order mark, CRLF, comments, quotes and semicolons',
      files: {
        'src/db.ts': `\uFEFF// The database.
import { drizzle } from "drizzle-orm/better-sqlite3"; // the driver
«import { withKeywright, keywrightOf } from "keywright/drizzle";
import * as schema from "./schema.js";
»
export const db = ${wrapped('drizzle("app.db")')}; // shared
«export const kw = keywrightOf(db);
»/* end */`.replaceAll('\n', '\r\n'),
      },
    },
    {
      name: 'avoids names that are taken',
      files: {
        'src/db.ts': `${DRIZZLE}${SHARE}«import * as schema2 from './schema.js'\n»
export const [kw, schema] = [1, 2]
const db = «withKeywright(»drizzle('app.db')«, { schema: schema2 })\nexport const kw2 = keywrightOf(db)»
export default db\n`,
      },
    },
    {
      name: 'requires and exports in plain CommonJS',
      files: {
        'package.json': manifest('drizzle', 'commonjs'),
        'src/db.js': `const { drizzle } = require('drizzle-orm/better-sqlite3')
«const { withKeywright, keywrightOf } = require('keywright/drizzle')\nconst schema = require('./schema')\n»
const db = ${wrapped()}
«const kw = keywrightOf(db)\n»
module.exports = { db«, kw» }\n`,
      },
    },
    {
      name: 'wires a database that is made lazily, or may be absent, and leaves a migration script alone',
      files: {
        'src/lazy.ts': `${DRIZZLE}${WRAP}${SCHEMA}\nexport const getDb = () => (globalThis.db ??= ${wrapped()})\n`,
        'src/maybe.ts': `${DRIZZLE}${WRAP}${SCHEMA}\nexport const db = url ? ${wrapped()} : null\n`,
        'src/migrate.ts': `${DRIZZLE}${MIGRATE}const db = drizzle('app.db')\nmigrate(db, {})\ndb.$client.close()\n`,
      },
    },
    {
      name: 'passes the schema only to the side of a choice that lacks it',
      files: {
        'src/db.ts': `${DRIZZLE}import * as schema from './schema.js'\n${SHARE}
export const db = local ? «withKeywright(»drizzle(file, { schema })«)» : ${wrapped('drizzle(remote)')}\n${KW}`,
      },
    },
    {
      name: 'leaves the database of another dialect alone',
      files: {
        'src/db.ts': `${DRIZZLE}import { drizzle as pg } from 'drizzle-orm/node-postgres'\n${WRAP}${SCHEMA}
export const db = hosted ? pg(url) : ${wrapped()}\n`,
      },
    },
    {
      name: 'adds no export that a framework would refuse',
      files: {
        'src/actions.ts': `'use server'\n${DRIZZLE}${WRAP}${SCHEMA}\nexport const db = ${wrapped()}\n`,
      },
    },
    {
      name: 'does not make the schema import itself',
      files: {
        'src/schema.ts': `${DRIZZLE}export const db = drizzle('app.db')\n«\nexport * from './keywright-tables.js'\n»`,
      },
      manual: ['The schema needs this file'],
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
      name: 'goes behind migrations that run under a condition',
      files: {
        'src/orm.ts': SOURCE,
        'src/main.ts': `import orm from './orm.js'\n${TYPEORM}
app.prepare().then(async () => {
  const source = await orm.initialize()
  if (production) {
    await source.runMigrations()
  }
«  await keywright(source)\n»  listen()
})\n`,
      },
    },
    {
      name: 'is lazy before migrations in a callback',
      files: {
        'src/orm.ts': SOURCE,
        'src/main.ts': `import orm from './orm.js'\n${TYPEORM}\norm.initialize()${LAZY}.then(() => orm.runMigrations())\n`,
      },
    },
    {
      name: 'is lazy before migrations in another file',
      files: {
        'src/orm.ts': SOURCE,
        'src/connect.ts': `import orm from './orm.js'\n${TYPEORM}export const connect = () => orm.initialize()${LAZY}\n`,
        'src/main.ts': `const source = await connect()\nawait source.runMigrations()\n`,
      },
    },
    {
      name: "is lazy in the file that TypeORM's command line loads",
      files: {
        'src/orm.ts': `${SOURCE.replace('\nexport default', `\n${TYPEORM}export const orm =`)}orm.initialize()${LAZY}.then(listen)\n`,
      },
    },
    {
      name: 'leaves a data source alone whose driver Keywright would refuse',
      files: {
        'src/orm.ts': SOURCE,
        'src/logs.ts': `const logs = new DataSource({ type: 'mongodb' })\nawait logs.initialize()\n`,
        'src/main.ts': `import orm from './orm.js'\n${TYPEORM}await orm.initialize()\n«export const kw = await keywright(orm)\n»`,
      },
    },
    {
      name: "imports one module into each of NestJS's roots, also through a constant",
      files: {
        'src/app.module.ts': `«import { KeywrightModule } from './keywright.module.js'\n»const database = isMongo ? mongo : TypeOrmModule.forRootAsync({ useClass: Options })
@Module({ imports: [database«, KeywrightModule»] })\nclass App {}\n`,
        'src/seeds/seed.module.ts': `«import { KeywrightModule } from '../keywright.module.js'\n»@Module({ imports: [TypeOrmModule.forRoot(options)«, KeywrightModule»] })\nclass Seeds {}\n`,
      },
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
      name: 'keeps the type of a client where declarations are written',
      files: {
        'tsconfig.json': tsconfig({ declaration: true }),
        'src/db.ts': `${KEYS}
«const keys = keywright(adapter)\n»export const notes = «keys.extend(»new PrismaClient({ adapter«: keys.adapter» })«)».note\n`,
        'src/seed.ts': `${KEYS}
«const keys = keywright(adapter)\nkeys.extend(»new PrismaClient({ adapter«: keys.adapter» })«)».note.deleteMany()\n`,
      },
    },
    {
      name: "makes room in a class's field, and finds an adapter in a constant",
      files: {
        'src/db.js': `${KEYS}const options = { adapter }
class Store {
  client = «(() => {\n    const keys = keywright(options.adapter)\n    return »new PrismaClient(«{ ...»options«, adapter: keys.adapter }»)«.$extends(keys.extension)\n  })()»
}\n`,
      },
    },
    {
      name: 'adds no export to a file of server actions',
      files: {
        'src/actions.js': `'use server'\n${KEYS}
«const keys = keywright(adapter)\n»const prisma = new PrismaClient({ adapter«: keys.adapter» })«.$extends(keys.extension)»\n`,
      },
    },
    {
      name: "leaves another schema's client alone, and a plain script's bundled copy",
      files: {
        'logs/schema.prisma': 'generator client {\n}\n',
        'check.js': `${PRISMA}new PrismaClient({ adapter })\n`,
        'src/db.js': `${KEYS}
«const keys = keywright(adapter)\n»use(new PrismaClient({ adapter«: keys.adapter» })«.$extends(keys.extension)»)\n`,
        'src/logs.ts': `${PRISMA.replace('/prisma/', '/logs/')}export const logs = new PrismaClient({ adapter })\n`,
      },
    },
    {
      name: 'goes before read replicas, and leaves their clients alone',
      files: {
        'src/db.ts': `${KEYS}const replica = new PrismaClient({ adapter: other })
«const keys = keywright(adapter)\n»const prisma = new PrismaClient({ adapter«: keys.adapter» })«.$extends(keys.extension)».$extends(readReplicas({ replicas: [replica] }))\n`,
      },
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
      name: "moves every client off Prisma 6's Rust engine",
      notes: ["from the package's root", 'Change the code that reads it, in src/errors.ts.'],
      files: {
        ...PRISMA_6,
        'src/errors.ts': "export const taken = (error) => error.code === 'P2002' && error.meta?.target\n",
        'src/db.ts': `${PRISMA}«import { PrismaBetterSQLite3 } from '@prisma/adapter-better-sqlite3'\nimport { keywright } from './generated/keywright/index.js'\n»
export class PrismaService extends PrismaClient {«
  constructor() {
    const keys = keywright(${successor('process.env.DB')})
    super({ adapter: keys.adapter })
    return keys.extend(this)
  }
»}\n`,
        'src/db.test.ts': `${PRISMA}«import { PrismaBetterSQLite3 } from '@prisma/adapter-better-sqlite3'\nimport { keywright } from './generated/keywright/index.js'\n»
«const keys = keywright(${successor('testUrl')})\n»use(«keys.extend(»new PrismaClient({ ‹datasourceUrl: testUrl›«adapter: keys.adapter» })«)»)\n`,
      },
    },
    ...['.ts', '.js', ''].map((ending) => ({
      name: `takes the ending "${ending}" from other files, where the client's has no relative import`,
      files: {
        'tsconfig.json': '{ "extends": "@company/tsconfig" }',
        'src/app.ts': `import look from './look.css'\nimport { prisma } from './db${ending}'\n`,
        'src/db.ts': `import { PrismaClient } from '#prisma'\n«import { keywright } from './generated/keywright/index${ending}'\n»
«const keys = keywright(adapter)\n»use(«keys.extend(»new PrismaClient({ adapter«: keys.adapter» })«)»)\n`,
      },
    })),
    {
      name: 'moves none where a library makes the client',
      files: {
        ...PRISMA_6,
        'src/app.module.ts': "import { PrismaModule } from 'nestjs-prisma'\n",
        'src/seed.ts': `${PRISMA}const prisma = new PrismaClient()\n`,
      },
      manual: ['nestjs-prisma makes the client'],
    },
    {
      name: 'moves none where one needs the Rust engine',
      files: {
        ...PRISMA_6,
        'src/db.ts': `${PRISMA}const prisma = new PrismaClient()\nprisma.$metrics.json()\n`,
      },
      manual: ['src/db.ts uses $metrics'],
    },
    {
      name: 'says what to write for a client without an adapter',
      files: { 'src/db.ts': `${PRISMA}export class PrismaService extends PrismaClient {}\n` },
      manual: ['No driver adapter'],
    },
  ],
}

describe.each(orms)('init with %s', (orm) => {
  it.each(CASES[orm])('$name', async ({ files, manual = [], notes = [] }) => {
    const schema = SCHEMAS.prisma['prisma/schema.prisma']!.replace(
      '"sqlite"',
      '"sqlite"\n  url      = env("DB")',
    )
    const { home } = projectOf(orm, {
      ...(orm === 'prisma' && { 'prisma/schema.prisma': schema }),
      ...mapped(files, before),
    })
    const planned = await json(home, 'init --dry-run --url file:app.db')
    const edited = Object.keys(files).map((name) => {
      const diff = planned.edits.find(({ file }: { file: string }) => file === name)?.diff ?? ''
      return [name, applyPatch(before(files[name]!), diff, { autoConvertLineEndings: false })]
    })
    expect(Object.fromEntries(edited)).toEqual(mapped(files, after))
    for (const note of notes) expect(planned.notes).toContainEqual(expect.stringContaining(note))
    expect(planned.manual).toMatchObject(
      manual.map((reason) => ({
        reason: expect.stringContaining(reason),
        code: expect.stringMatching(/keywright\(/i),
      })),
    )
  })
})
