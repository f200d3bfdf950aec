import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { cacheFolder, orms, root } from '../harness/index.ts'
import { prismaGenerate } from '../harness/orms/prisma-generate.ts'

const GENERATOR = 'generator keywright {\n provider = "keywright-prisma"\n output = "./keywright"\n}\n'
const KEY = '@id @default(dbgenerated())'

/** An annotation, the rest of its field, and what the error must say. */
const WRONG: [string, string, string][] = [
  ['@key(tsid())', `String ${KEY}`, 'Make the field BigInt'],
  ['@key(uuidv7())', `BigInt ${KEY}`, 'Make the field String'],
  ['@key(hilo())', `Int ${KEY}`, 'as: "number"'],
  ['@key(ulid())', `String ${KEY} @db.Uuid`, 'not UUIDs'],
  ['@key(uuidv7())', `String ${KEY} @db.VarChar(20)`, 'too short'],
  ['@key(tsid())', 'BigInt @id @default(autoincrement())', 'dbgenerated()'],
  ['@key(tsid())', 'BigInt @id @default(0)', 'dbgenerated()'],
  ['@key(uuidv7())', 'String @id @default(dbgenerated("gen_random_uuid()"))', 'no argument'],
  ['@key(uuidv7())', 'String @id', 'dbgenerated()'],
  ['@key(identity())', `Int ${KEY}`, 'autoincrement()'],
  ['@key(uuidv7())', 'String? @unique\n n Int @id', 'required'],
  ['@key(tsid({ node: 5 }))', `BigInt ${KEY}`, 'every replica'],
  ['@key(tsdi())', `BigInt ${KEY}`, 'tsdi'],
  ['@key(hilo({ blocksize: 5 }))', `BigInt ${KEY}`, 'blocksize'],
  ['@key(process.exit(1))', `BigInt ${KEY}`, 'Cannot read the strategy'],
  ['@key(derived("{nmae}-x"))', `String ${KEY}`, '"nmae"'],
  ['@key(use())', `String ${KEY}`, 'name of a strategy'],
  ['@key(tsid()', `BigInt ${KEY}`, 'never closed'],
  ['@key', `BigInt ${KEY}`, 'needs a strategy'],
  ['@Key(tsid())', `BigInt ${KEY}`, 'Did you mean @key'],
  ['@kye(tsid())', `BigInt ${KEY}`, 'Did you mean @key'],
  ['The id. @key(tsid())', `BigInt ${KEY}`, 'start its line'],
  ['@verison', 'Int @default(1)\n n Int @id', 'Did you mean @version'],
  ['@version', 'Int @default(0)\n n Int @id', '@default(1)'],
  ['@version', 'BigInt @default(1)\n n Int @id', 'plain, required Int'],
  ['@version', 'Int @id @default(1)', 'primary key'],
  ['@version({ require: true })', 'Int @default(1)\n n Int @id', 'required: true'],
  ['@version({ errors: "P2025" })', 'Int @default(1)\n n Int @id', 'errors: "prisma"'],
  ['@key(use("a", { as: "int" }))', `BigInt ${KEY}`, 'only option of use'],
  ['@keyRef(flake53())', 'String @id', 'must be BigInt or Int'],
  ['@keyRef', 'BigInt @id', 'needs a strategy'],
  ['@keyref(flake53())', 'BigInt @id', 'Did you mean @keyRef'],
  ['@brand', 'Int @id', 'beside @key'],
]

const folders: string[] = []
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true })
})

function project(files: Record<string, string>): string {
  const folder = mkdtempSync(join(cacheFolder('prisma-projects'), 'project-'))
  folders.push(folder)
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(folder, name, '..'), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
  return folder
}

function node(folder: string, ...args: string[]): string {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' })
  expect(status, stdout + stderr).toBe(0)
  return stdout.trim()
}

const tsc = join(root, 'node_modules/typescript/bin/tsc')
const NOTE = `datasource db {\n provider = "sqlite"\n}
model Note {\n /// @key( typeid('note') )\n id String ${KEY}\n ///@version\n version Int @default(1)\n}\n`

if (orms.includes('prisma')) {
  describe('wrong annotations', () => {
    let lines: string[]
    let folder: string
    beforeAll(async () => {
      const models = WRONG.map(
        ([annotation, field], at) => `model M${at} {\n /// ${annotation}\n f ${field}\n}\n`,
      )
      const misplaced = '/// @key(tsid())\nmodel Above {\n id BigInt @id\n}\n'
      folder = project({
        'schema.prisma': `${GENERATOR}datasource db {\n provider = "postgresql"\n}\n${models.join('')}${misplaced}`,
      })
      lines = (
        await prismaGenerate(folder).then(
          () => '',
          (error) => error.stderr,
        )
      ).split('\n')
    })

    it.each(WRONG.map((wrong, at) => [...wrong, at] as const))('refuses %s on %s', (_, __, remedy, at) => {
      expect(lines.find((line) => line.includes(`M${at}.f: `))).toContain(remedy)
    })

    it('refuses one above a model, and writes nothing', () => {
      expect(lines.join('\n')).toContain('Above: @key and @version belong')
      expect(existsSync(join(folder, 'keywright'))).toBe(false)
    })
  })

  describe('generated code', () => {
    const app = (client: string) => `
      import { PrismaLibSql } from '@prisma/adapter-libsql'
      import { PrismaClient } from '${client}'
      import { keywright } from './keywright/index.js'
      async function main(): Promise<void> {
        const keys = keywright(new PrismaLibSql({ url: 'file:app.db' }))
        const prisma = new PrismaClient({ adapter: keys.adapter }).$extends(keys.extension)
        await prisma.$executeRawUnsafe('create table Note (id text primary key, version integer not null)')
        const { id, version } = await keys.bind(prisma).update('Note', await prisma.note.create({ data: {} }), {})
        console.log(id.slice(0, 5), version)
      }
      main()`

    it.each([
      ['prisma-client', 'module'],
      ['prisma-client', 'commonjs'],
      ['prisma-client-js', 'module'],
      ['prisma-client-js', 'commonjs'],
    ])('compiles and runs beside %s in a package of type %s', async (provider, type) => {
      const source = provider === 'prisma-client'
      const format = `moduleFormat = "${type === 'module' ? 'esm' : 'cjs'}"\n importFileExtension = "js"\n`
      const client = `generator client {\n provider = "${provider}"\n output = "./client"\n ${source ? format : ''}}\n`
      const compilerOptions = {
        strict: true,
        module: 'nodenext',
        target: 'es2023',
        skipLibCheck: true,
        types: ['node'],
      }
      const folder = project({
        'package.json': JSON.stringify({ type }),
        'tsconfig.json': JSON.stringify({
          compilerOptions: { ...compilerOptions, ...(source && { outDir: 'out', rootDir: '.' }) },
          files: ['app.ts'],
        }),
        // As an editor on Windows saves it.
        'schema.prisma': (client + GENERATOR + NOTE).replaceAll('\n', '\r\n'),
        'app.ts': app(source ? './client/client.js' : './client/index.js'),
      })
      await prismaGenerate(folder)
      expect(readdirSync(join(folder, 'keywright')).sort()).toEqual(
        source ? ['index.js', 'index.ts'] : ['index.d.ts', 'index.js'],
      )
      node(folder, tsc)
      expect(node(folder, source ? 'out/app.js' : 'app.js')).toBe('note_ 2')
    })

    it('types the client and the handle, brands included', async () => {
      const folder = join(root, 'test/prisma/types')
      await prismaGenerate(folder)
      expect(node(folder, tsc)).toBe('')
    })

    it("leaves someone else's file in the output folder alone", async () => {
      const folder = project({ 'schema.prisma': GENERATOR + NOTE, 'keywright/index.ts': 'export {}' })
      await expect(prismaGenerate(folder)).rejects.toThrow('output folder of its own')
      expect(readFileSync(join(folder, 'keywright/index.ts'), 'utf8')).toBe('export {}')
    })

    it('is refused by an older runtime', () => {
      const { defineKeywright } = createRequire(import.meta.url)('keywright/prisma')
      expect(() => defineKeywright({ format: 3, models: [] })).toThrow(
        expect.objectContaining({ code: 'FORMAT_TOO_NEW' }),
      )
    })
  })
}
