import { cpSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { introspect } from '@keywright/migrate/internal'
import * as drizzle from '../cli/projects/drizzle.ts'
import * as prisma from '../cli/projects/prisma.ts'
import * as typeorm from '../cli/projects/typeorm.ts'
import { type Database, sharedFolder } from '../harness/index.ts'
import { Project } from '../packaging/project.ts'

/** Each page's app before Keywright: its own files besides the schema, and the packages that it has. */
export const APPS = {
  drizzle: {
    rig: drizzle,
    packages: ['drizzle-orm', 'drizzle-kit', '.bin/drizzle-kit'],
    files: {
      'drizzle.config.ts': `export default {
  dialect: 'postgresql',
  schema: './src/schema.ts',
  dbCredentials: { url: process.env.DATABASE_URL },
}
`,
      'src/db.ts': `import { drizzle } from 'drizzle-orm/node-postgres'

export const db = drizzle(process.env.DATABASE_URL!)
`,
    },
  },
  prisma: {
    rig: prisma,
    packages: ['prisma', '@prisma/client', '@prisma/adapter-pg', '.bin/prisma'],
    files: {
      'src/db.ts': `import { PrismaPg } from '@prisma/adapter-pg'
import { PrismaClient } from './generated/prisma/client.js'

const adapter = new PrismaPg({ connectionString: process.env.DATABASE_URL })
export const prisma = new PrismaClient({ adapter })
`,
    },
  },
  typeorm: {
    rig: typeorm,
    packages: ['typeorm'],
    files: {
      'src/data-source.ts': `import { DataSource } from 'typeorm'
import * as entities from './entities.js'

export const dataSource = new DataSource({
  type: 'postgres',
  url: process.env.DATABASE_URL,
  entities: Object.values(entities),
  migrations: ['src/migrations/*.ts'],
})
`,
      'src/db.ts': `import { dataSource } from './data-source.js'

await dataSource.initialize()
export { dataSource }
`,
    },
  },
}

export const TOOLS = ['pg', 'tsx', '@types/node', '@types/pg', '.bin/tsx']

const PRISMA_CLIENT = `generator client {\n  provider = "prisma-client"\n  output   = "../src/generated/prisma"\n}\n\n`

/** Loads Chinook, and gives a project outside the repository whose schema and migrations match it. */
export async function chinookApp(orm: keyof typeof APPS, database: Database): Promise<Project> {
  const script = readFileSync(join(sharedFolder, 'chinook/postgres.sql'), 'utf8')
  const firstRow = script.indexOf('INSERT INTO')
  await database.exec(script.slice(0, firstRow))
  const { tables } = await introspect({ dialect: 'postgres', query: database.query, execute: database.query })
  const { folder } = await APPS[orm].rig.createProject(database, tables)
  await database.exec(script.slice(firstRow))

  const project = new Project()
  cpSync(folder, project.folder, { recursive: true, filter: (path) => !/[/\\](dist|\.env)$/.test(path) })
  rmSync(folder, { recursive: true })
  const compilerOptions = {
    ...{ module: 'nodenext', target: 'es2022', types: ['node'], noEmit: true, skipLibCheck: true },
    ...{ strict: true, experimentalDecorators: true, useDefineForClassFields: false },
  }
  project.write('tsconfig.json', JSON.stringify({ compilerOptions, include: ['src'] }))
  project.write('package.json', JSON.stringify({ name: 'store', private: true, type: 'module' }))
  for (const [name, text] of Object.entries(APPS[orm].files)) project.write(name, text)
  if (orm === 'prisma') {
    const schema = 'prisma/schema.prisma'
    project.write(schema, PRISMA_CLIENT + readFileSync(join(project.folder, schema), 'utf8'))
  }
  return project
}
