import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { tsid } from 'keywright'
import { describe, expect, it } from 'vitest'
import { isSample, sampled } from '../../harness/selection.ts'
import {
  BUILDER_CONFIG,
  configText,
  DEPENDENCIES,
  drift,
  HEAD,
  kinds,
  prisma,
  projectFiles,
  tryPrisma,
  withClient,
} from '../projects/prisma8.ts'
import { contents, inProcess, json, read, testDatabase, testProject, writeFiles } from '../run.ts'
import { BUILDER, PSL, ROWS } from './contracts.ts'

const LANGUAGES = [
  { name: 'the schema language', files: { 'src/contract.prisma': PSL.replaceAll('\n', '\r\n') } },
  { name: 'the builder', files: { 'src/contract.ts': BUILDER, 'prisma.config.ts': BUILDER_CONFIG } },
]
const AUTHORS = 'select title, email from posts join users on users.id = author_id order by title'
const LINKED = [
  { title: 'one', email: 'bob' },
  { title: 'two', email: 'ada' },
]

describe.each(kinds)('a Prisma 8 project on %s', (kind) => {
  /** A project that has a first migration and rows, and has not met Keywright. */
  async function shop(files: Record<string, string> = { 'src/contract.prisma': PSL }) {
    const database = await testDatabase(kind)
    const folder = testProject(projectFiles(database, files), DEPENDENCIES)
    await prisma(folder, 'contract emit')
    await prisma(folder, 'migration plan --name start')
    await prisma(folder, 'db migrate')
    await database.exec(ROWS)
    return { database, folder }
  }

  it.each(sampled(LANGUAGES, /schema language/))(
    'in $name goes from init to new keys, also where those leave the storage as it was',
    async ({ files }) => {
      const database = await testDatabase(kind)
      const folder = testProject(projectFiles(database, files as Record<string, string>), DEPENDENCIES)
      expect(await json(folder, 'init --yes')).toMatchObject({ manual: [], next: 'npx prisma db migrate' })
      expect(read(folder, 'src/db.ts')).toContain('export const kw = keywright(db);')
      await prisma(folder, 'db migrate')
      await database.exec(ROWS)
      expect(await database.query('select version from keywright_format')).toEqual([{ version: 1 }])

      const ids = async () =>
        (await database.query('select id::text from users order by email')).map(({ id }) => id)
      const seen = [await ids()]
      for (const strategy of ['tsid', 'snowflake']) {
        await json(folder, `generate rekey User --to ${strategy}`)
        await prisma(folder, 'db migrate')
        expect(await database.query(AUTHORS)).toEqual(LINKED)
        expect(seen).not.toContainEqual(await ids())
        seen.push(await ids())
      }
      expect(
        tsid()
          .inspect(BigInt(seen[1]![0] as string))
          .time.getUTCFullYear(),
      ).toBeGreaterThan(2023)
      expect(read(folder, Object.keys(files)[0]!)).toContain('keywright_changes_pkey_')
      expect(await drift(folder)).toEqual([])
      await prisma(folder, 'migration check')
      await withClient(folder, async ({ db }) => {
        expect((await db.orm.public.User.create({ email: 'eve' })).id).toBeTypeOf('bigint')
      })
    },
  )

  it("shows a guard's reason, and passes over a change that apply has made", async () => {
    const { database, folder } = await shop()
    const change = 'composite-key Shipment --columns legacy'
    await database.exec('delete from shipments where id = 3')
    await json(folder, `generate ${change}`)
    await database.exec("insert into shipments (legacy) values ('A')")
    const refused = await tryPrisma(folder, 'db migrate')
    expect(refused.error.why).toMatch(/shipments.*legacy/)

    await database.exec('delete from shipments where id > 2')
    expect(await json(folder, `apply ${change} --yes`)).toMatchObject({ outcome: 'applied' })
    const index = "select 'shipments_pkey'::regclass::oid as oid"
    const before = await database.query(index)
    await prisma(folder, 'db migrate')
    expect(await database.query(index)).toEqual(before)
    await prisma(folder, 'db verify')
  })

  it('changes no file if the contract has edits that no migration makes', async () => {
    const { folder } = await shop()
    writeFiles(folder, { 'src/contract.prisma': PSL.replace('note String', 'note String\n    seen Int?') })
    const before = contents(folder)
    const { status, stderr } = await inProcess(folder, 'generate add-version User')
    expect([status, stderr]).toEqual([1, expect.stringMatching(/events has changed[\s\S]*migration plan/)])
    expect(contents(folder)).toEqual(before)
  })

  describe.each(isSample ? [] : ['in the full run'])('%s', () => {
    it('writes the migration of an online change, which then only signs the database', async () => {
      const { database, folder } = await shop()
      const change = 'rekey User --to uuidv7 --online --suffix _v2'
      await json(folder, `generate ${change}`)
      expect(await json(folder, `apply ${change} --yes`)).toMatchObject({ edits: [], manual: [] })
      await json(folder, 'finish --yes')
      const keys = await database.query('select id_v2 from users order by email')
      await prisma(folder, 'db migrate')
      expect(await database.query('select id_v2 from users order by email')).toEqual(keys)
      expect(await drift(folder)).toEqual([])
    })

    it('changes no file if a mixin holds the key of other models too', async () => {
      const contract = `${HEAD}model mixin Keyed {\n  id Int @id @default(autoincrement())\n}
model A {\n  +Keyed\n}\nmodel B {\n  +Keyed\n}\n`
      const database = await testDatabase(kind)
      const folder = testProject(projectFiles(database, { 'src/contract.prisma': contract }), DEPENDENCIES)
      await prisma(folder, 'contract emit')
      await prisma(folder, 'db init')
      const before = contents(folder)
      const { stderr } = await inProcess(folder, 'generate rekey A --to tsid')
      expect(stderr).toMatch(/id is in the mixin Keyed, which B includes too/)
      expect(contents(folder)).toEqual(before)
      await json(folder, 'generate rekey A B --to tsid')
      await prisma(folder, 'db migrate')
      expect(await drift(folder)).toEqual([])
    })

    it('only emits the contract for a change that leaves its storage alone', async () => {
      const { folder } = await shop()
      await json(folder, 'init --yes')
      await prisma(folder, 'db migrate')
      expect(await json(folder, 'init --yes')).toMatchObject({ status: 'unchanged' })
      expect(await json(folder, 'generate adopt Profile --to uuidv7')).toMatchObject({ files: [] })
      expect(read(folder, 'src/contract.json')).toContain('uuidv7()')
      expect(await drift(folder)).toEqual([])
    })

    it('follows --config to its contract, migrations and password', async () => {
      const database = await testDatabase(kind)
      const config = configText("'../src/contract.prisma'")
        .replace('db: {', "migrations: { dir: 'history' },\n    db: {")
        .replace(
          'process.env.PRISMA8_URL',
          "{ url: process.env.PRISMA8_URL, password: async () => 'p@ss/word' }",
        )
      const { 'prisma.config.ts': _, ...files } = projectFiles(database, { 'src/contract.prisma': PSL })
      const folder = testProject({ ...files, 'db/shop.config.ts': config }, DEPENDENCIES)
      const { status, stdout } = await inProcess(folder, 'init --yes --config db/shop.config.ts')
      expect([status, stdout]).toEqual([0, expect.stringContaining('db migrate --config db/shop.config.ts')])
      expect(stdout).not.toContain('p%40ss')
      expect(existsSync(join(folder, 'db/history/app'))).toBe(true)
      await prisma(folder, 'db migrate --config db/shop.config.ts')
      const doctor = await json(folder, 'doctor --config db/shop.config.ts')
      expect(doctor.unchecked).toEqual([])
      expect(JSON.stringify(doctor)).not.toContain('prisma.ledger')
    })
  })
})
