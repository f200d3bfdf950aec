import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { onTestFinished } from 'vitest'
import { newProject, writeFiles } from '../run.ts'

export type Orm = 'drizzle' | 'prisma' | 'typeorm'
export type Files = Record<string, string>

/** Each schema has a leased key already, so an insert works only once Keywright is wired in. */
export const SCHEMAS: Record<Orm, Files> = {
  drizzle: {
    'drizzle.config.ts': `export default { dialect: 'sqlite', schema: './src/schema.ts' }\n`,
    'src/schema.ts': `import { sqliteTable, text } from 'drizzle-orm/sqlite-core'
import { tsid } from 'keywright'
import { key } from 'keywright/drizzle/sqlite'

export const notes = sqliteTable('notes', { id: key(tsid()).primaryKey(), body: text() })
`,
  },
  prisma: {
    'prisma/schema.prisma': `generator client {
  provider = "prisma-client"
  output   = "../src/generated/prisma"
}

datasource db {
  provider = "sqlite"
}

model Note {
  /// @key(tsid())
  id   BigInt  @id @default(dbgenerated())
  body String?

  @@map("notes")
}
`,
  },
  typeorm: {
    'src/note.ts': `import { tsid } from 'keywright'
import { Key } from 'keywright/typeorm'
import { Column, Entity } from 'typeorm'

@Entity('notes')
export class Note {
  @Key(tsid()) id!: string
  @Column('text') body!: string
}
`,
  },
}

const PACKAGES = { drizzle: 'drizzle-orm', prisma: 'prisma', typeorm: 'typeorm' }

export const manifest = (orm: Orm, type = 'module') =>
  JSON.stringify({ type, dependencies: { [PACKAGES[orm]]: '*', 'better-sqlite3': '*', keywright: '*' } })

export function tsconfig(options: object = {}) {
  const compilerOptions = {
    ...{ module: 'nodenext', target: 'es2022', rootDir: 'src', outDir: 'dist', types: ['node'] },
    ...{ strict: true, noUnusedLocals: true, skipLibCheck: true, experimentalDecorators: true },
    ...options,
  }
  return JSON.stringify({ compilerOptions, include: ['src'] })
}

export function withSqlite<T>(path: string, work: (database: Sqlite.Database) => T): T {
  const database = new Sqlite(path)
  try {
    return work(database)
  } finally {
    database.close()
  }
}

/** A project on a SQLite file, which is removed after the test. `folder` holds the package, in a monorepo. */
export function projectOf(orm: Orm, files: Files, folder = '.') {
  const root = newProject()
  onTestFinished(() => rmSync(root, { recursive: true }))
  const home = join(root, folder)
  const base = {
    'package.json': manifest(orm),
    'tsconfig.json': tsconfig(),
    '.env': 'DATABASE_URL=file:app.db\n',
  }
  writeFiles(home, { ...base, ...SCHEMAS[orm], ...files })
  withSqlite(join(home, 'app.db'), (database) =>
    database.exec('create table notes (id bigint primary key, body text)'),
  )
  return { root, home, read: (file: string) => readFileSync(join(home, file), 'utf8') }
}
