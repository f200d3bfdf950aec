import { type Files, manifest, type Orm, SCHEMAS, tsconfig } from './projects.ts'

const commonJs = (orm: Orm, options: object = {}) => ({
  'package.json': manifest(orm, 'commonjs'),
  'tsconfig.json': tsconfig({
    declaration: true,
    emitDecoratorMetadata: true,
    isolatedModules: true,
    ...options,
  }),
})

const nestMain = (imports: string, work: string) => `import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module';
${imports}

async function bootstrap() {
  const app = await NestFactory.createApplicationContext(AppModule, { logger: ['error'] });
  ${work}
  await app.close();
}
void bootstrap();
`

const DATA_SOURCE = `import { DataSource } from 'typeorm'
import { Note } from './note.js'

export const AppDataSource = new DataSource({
  type: 'better-sqlite3',
  database: 'app.db',
  entities: [Note],
})
`

const ADAPTER = `import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3'`

/** Applications as people write them. Each inserts one note. `setup` is false where the app migrates itself. */
export const APPS: { name: string; orm: Orm; files: Files; setup?: false }[] = [
  {
    name: 'Drizzle as a module that writes declarations',
    orm: 'drizzle',
    files: {
      'tsconfig.json': tsconfig({ declaration: true, verbatimModuleSyntax: true }),
      'src/db.ts': `import { drizzle } from 'drizzle-orm/better-sqlite3'\n\nexport const db = drizzle('app.db')\n`,
      'src/main.ts': `import { db } from './db.js'
import { notes } from './schema.js'

await db.insert(notes).values({ body: 'one' })
`,
    },
  },
  {
    name: 'Drizzle in CommonJS, whose seed inserts at once',
    orm: 'drizzle',
    files: {
      ...commonJs('drizzle'),
      'src/db.ts': `import { drizzle } from 'drizzle-orm/better-sqlite3'
import * as schema from './schema'

export const db = drizzle('app.db', { schema })
`,
      'src/main.ts': `import { db } from './db'
import { notes } from './schema'

db.transaction((tx) => tx.insert(notes).values({ body: 'one' }).run())
`,
    },
  },
  {
    name: 'Drizzle in NestJS',
    orm: 'drizzle',
    files: {
      ...commonJs('drizzle'),
      'src/drizzle.provider.ts': `import { drizzle } from 'drizzle-orm/better-sqlite3';

export const DB = Symbol('db');

export const drizzleProvider = {
  provide: DB,
  useFactory: (): unknown => drizzle('app.db'),
};
`,
      'src/app.module.ts': `import { Module } from '@nestjs/common';
import { DB, drizzleProvider } from './drizzle.provider';

@Module({ providers: [drizzleProvider], exports: [DB] })
export class AppModule {}
`,
      'src/main.ts': nestMain(
        `import { DB } from './drizzle.provider';\nimport { notes } from './schema';`,
        `await app.get(DB).insert(notes).values({ body: 'one' });`,
      ),
    },
  },
  {
    name: 'TypeORM as a module that migrates at start-up',
    orm: 'typeorm',
    setup: false,
    files: {
      'tsconfig.json': tsconfig({ declaration: true }),
      'src/data-source.ts': DATA_SOURCE,
      'src/main.ts': `import { AppDataSource } from './data-source.js'
import { Note } from './note.js'

await AppDataSource.initialize()
await AppDataSource.runMigrations()
await AppDataSource.getRepository(Note).save({ body: 'one' })
`,
    },
  },
  {
    name: 'TypeORM in CommonJS, which migrates in a callback',
    orm: 'typeorm',
    setup: false,
    files: {
      ...commonJs('typeorm'),
      'src/data-source.ts': DATA_SOURCE,
      'src/main.ts': `import { throws } from 'node:assert'
import { keywrightOf } from 'keywright/typeorm'
import { AppDataSource } from './data-source'
import { Note } from './note'

throws(() => keywrightOf(AppDataSource), { code: 'NOT_CONNECTED' })
AppDataSource.initialize()
  .then(async () => {
    await AppDataSource.runMigrations()
    await keywrightOf(AppDataSource).next(Note)
    await AppDataSource.getRepository(Note).save({ body: 'one' })
  })
  .catch((error) => console.error(error))
`,
    },
  },
  {
    name: 'TypeORM in NestJS, with a class of options and a factory',
    orm: 'typeorm',
    files: {
      ...commonJs('typeorm'),
      'src/app.module.ts': `import { Module } from '@nestjs/common';
import { TypeOrmModule, type TypeOrmModuleOptions } from '@nestjs/typeorm';
import { DataSource } from 'typeorm';
import { Note } from './note';

class Options {
  createTypeOrmOptions(): TypeOrmModuleOptions {
    return { type: 'better-sqlite3', database: 'app.db', autoLoadEntities: true };
  }
}

const database = process.env.USE_DOCUMENTS
  ? { module: class Documents {} }
  : TypeOrmModule.forRootAsync({
      useClass: Options,
      dataSourceFactory: (options) => new DataSource(options!).initialize(),
    });

@Module({ imports: [database, TypeOrmModule.forFeature([Note])] })
export class AppModule {}
`,
      'src/main.ts': nestMain(
        `import { getRepositoryToken } from '@nestjs/typeorm';\nimport { Note } from './note';`,
        `await app.get(getRepositoryToken(Note)).save({ body: 'one' });`,
      ),
    },
  },
  {
    name: 'Prisma with a cached client, and code that asks for its types',
    orm: 'prisma',
    files: {
      'src/db.ts': `${ADAPTER}
import { PrismaClient } from './generated/prisma/client.js'

const cache = globalThis as unknown as { prisma?: PrismaClient }

export const prisma = cache.prisma ?? new PrismaClient({ adapter: new PrismaBetterSqlite3({ url: 'file:app.db' }) })
cache.prisma = prisma
`,
      'src/main.ts': `import { prisma } from './db.js'
import type { Prisma } from './generated/prisma/client.js'

const add = (tx: Prisma.TransactionClient) => tx.note.create({ data: { body: 'one' } })
await prisma.$transaction((tx) => add(tx))
`,
    },
  },
  {
    name: 'Prisma with $on and a read replica',
    orm: 'prisma',
    files: {
      'src/db.ts': `${ADAPTER}
import { readReplicas } from '@prisma/extension-read-replicas'
import { PrismaClient } from './generated/prisma/client.js'

export const heard: string[] = []

export function connect(url: string) {
  const log = [{ level: 'query', emit: 'event' }] as [{ level: 'query'; emit: 'event' }]
  const primary = new PrismaClient({ adapter: new PrismaBetterSqlite3({ url }, { timestampFormat: 'iso8601' }), log })
  primary.$on('query', ({ query }) => heard.push(\`primary \${query}\`))
  const replica = new PrismaClient({ adapter: new PrismaBetterSqlite3({ url }), log })
  replica.$on('query', ({ query }) => heard.push(\`replica \${query}\`))
  return primary.$extends(readReplicas({ replicas: [replica] }))
}
`,
      'src/main.ts': `import assert from 'node:assert'
import { connect, heard } from './db.js'

const prisma = connect('file:app.db')
const { id } = await prisma.note.create({ data: { body: 'one' } })
assert.deepEqual(await prisma.note.findMany(), [{ id, body: 'one' }])
assert.match(heard.join('\\n'), /^primary INSERT.*^replica SELECT/ms)
`,
    },
  },
  {
    name: 'Prisma in NestJS, with prisma-client-js',
    orm: 'prisma',
    files: {
      ...commonJs('prisma'),
      'prisma/schema.prisma': SCHEMAS.prisma['prisma/schema.prisma']!.replace(
        '"prisma-client"',
        '"prisma-client-js"',
      ).replace('../src/generated/prisma', '../client'),
      'src/prisma.service.ts': `import { Injectable, type OnModuleInit } from '@nestjs/common';
${ADAPTER};
import { PrismaClient } from '../client';

@Injectable()
export class PrismaService extends PrismaClient implements OnModuleInit {
  private body = 'not started';

  constructor() {
    const adapter = new PrismaBetterSqlite3({ url: 'file:app.db' });
    super({ adapter });
  }

  async onModuleInit() {
    await this.$connect();
    this.body = this.body.replace('not started', 'one');
  }

  async add() {
    await this.note.create({ data: { body: this.body } });
  }
}
`,
      'src/app.module.ts': `import { Module } from '@nestjs/common';
import { PrismaService } from './prisma.service';

@Module({ providers: [PrismaService] })
export class AppModule {}
`,
      'src/main.ts': nestMain(
        `import { PrismaService } from './prisma.service';`,
        'await app.get(PrismaService).add();',
      ),
    },
  },
]
