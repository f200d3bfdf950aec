import { execFile } from 'node:child_process'
import { createHash, randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { cacheFolder, root } from '../folders.ts'
import { isPrisma6 } from '../versions.ts'

const require = createRequire(join(root, 'package.json'))

/** Runs `prisma generate` without the native schema engine. Rejects with what it printed. */
export async function prismaGenerate(folder: string, schema = 'schema.prisma'): Promise<void> {
  const cli = join(root, 'node_modules/prisma/build/index.js')
  await promisify(execFile)(process.execPath, [cli, 'generate', '--schema', schema], {
    cwd: folder,
    env: {
      ...process.env,
      CHECKPOINT_DISABLE: '1',
      PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
      // Prisma 6 would download this one too, though its TypeScript engine does not use it.
      PRISMA_QUERY_ENGINE_LIBRARY: process.execPath,
      PATH: join(root, 'node_modules/.bin') + delimiter + process.env.PATH,
    },
  })
}

function generatorSource(): string {
  const files = ['generator', 'declaration'].flatMap((name) => {
    const folder = join(root, 'packages/prisma/dist', name)
    return readdirSync(folder).flatMap((file) => (file.endsWith('.js') ? join(folder, file) : []))
  })
  return files.map((file) => readFileSync(file, 'utf8')).join('') + require('prisma/package.json').version
}

/** Prisma 6 wants a URL in the datasource, even where a driver adapter connects. */
export const withUrl = (schema: string) =>
  !isPrisma6 || /^\s*url\s*=/m.test(schema)
    ? schema
    : schema.replace(/datasource \w+ \{/, '$&\n  url = env("DATABASE_URL")')

export interface Generated {
  readonly PrismaClient: any
  readonly Prisma: any
  readonly keywright: any
  /** Holds `client` and `keywright`. */
  readonly folder: string
}

const loaded = new Map<string, Promise<Generated>>()

/** The client and Keywright's code for a datasource and models. They are kept on disk between runs. */
export function generated(body: string, previewFeatures: string[] = []): Promise<Generated> {
  const schema = `generator client {
  provider        = "prisma-client-js"
  output          = "./client"
  previewFeatures = ${JSON.stringify(previewFeatures)}${isPrisma6 ? '\n  engineType = "client"' : ''}
}
generator keywright {
  provider     = "keywright-prisma"
  output       = "./keywright"
}
${withUrl(body)}`
  if (!loaded.has(schema)) loaded.set(schema, load(schema))
  return loaded.get(schema)!
}

async function load(schema: string): Promise<Generated> {
  const hash = createHash('sha256').update(schema).update(generatorSource()).digest('hex')
  const folder = join(cacheFolder('prisma'), hash.slice(0, 16))
  if (!existsSync(folder)) {
    const draft = `${folder}.${randomBytes(4).toString('hex')}`
    mkdirSync(draft)
    try {
      writeFileSync(join(draft, 'schema.prisma'), schema)
      await prismaGenerate(draft)
      renameSync(draft, folder)
    } catch (error) {
      // Another process may have finished first.
      if (!existsSync(folder)) throw error
    } finally {
      rmSync(draft, { recursive: true, force: true })
    }
  }
  const { PrismaClient, Prisma } = require(join(folder, 'client/index.js'))
  // Under tsx, `require` would recompile Keywright to slower code than users run.
  const { keywright } = await import(pathToFileURL(join(folder, 'keywright/index.js')).href)
  return { PrismaClient, Prisma, keywright, folder }
}
