import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { snowflake, uuidv7 } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import { json, testProject } from '../cli/run.ts'
import { PURCHASES, purchases, userKeys } from '../cli/shop.ts'
import { orms, targets } from '../harness/index.ts'
import { driverAdapter } from '../harness/orms/prisma.ts'
import { generated } from '../harness/orms/prisma-generate.ts'
import { publicIds, spec } from './application.ts'
import { projectOn, restoreInUse, storedJson, storedKinds } from './fixtures.ts'

const keyText = ({ app = '', id }: Record<string, unknown>) => `${app}/${id}`

describe.each(targets.filter(({ kind }) => storedKinds.includes(kind)))('format 1 with $name', (target) => {
  async function open() {
    const { database, facts } = await restoreInUse(target.kind)
    // Before the handle takes a lease of its own.
    const [lease] = await database.query('select reserved_until_ms from keywright_nodes where node = 600')
    const app = await target.open(database, spec)
    onTestFinished(app.close)
    return { app, database, facts, lease }
  }

  it('issues no key that a running process has leased', async () => {
    const { app, database, facts, lease } = await open()
    const flake = await app.kw.put(app.entity('Flake'), {})
    const stampedAt = snowflake().inspect(BigInt(flake.id)).time.getTime()
    expect(stampedAt).toBeGreaterThanOrEqual(lease!.reserved_until_ms)

    const grants = await database.query('select name, range_end from keywright_offline_grants')
    for (const [name, held] of Object.entries<Record<string, unknown>[]>(facts.held)) {
      const taken = [...held, ...(await app.find(name))].map(keyText)
      const row = await app.kw.put(app.entity(name), {})
      expect(taken).not.toContain(keyText(row))
      for (const grant of grants.filter((each) => String(each.name) === `${name.toLowerCase()}.id`))
        expect(Number(row.id)).toBeGreaterThanOrEqual(grant.range_end)
    }
  })

  it('finds every mapping, link and old key', async () => {
    const { app, database, facts } = await open()
    const [ada, edsger, grace] = (await userKeys(database)).map(target.int64)
    const legacy: [unknown, string][] = facts.legacy
    expect(await app.kw.keyMap('legacy', uuidv7()).resolveMany(legacy.map(([id]) => id))).toEqual(
      legacy.map(([, key]) => ({ key, created: false })),
    )
    const crm = app.kw.keyMap('crm', app.entity('User'))
    expect(await crm.externalIds(edsger)).toEqual(['C-1', ['erp', 'é']])
    expect(await crm.resolve('C-2')).toEqual({ key: target.int64(facts.unborn), created: false })
    expect(await crm.resolve('C-3')).toMatchObject({ created: true })
    const oldKeys = app.kw.keyMap('rekey:users', app.entity('User'))
    expect([await oldKeys.find('1'), await oldKeys.find('2')]).toEqual([ada, grace])
  })
})

describe.each(storedKinds)('format 1 on %s', (kind) => {
  it('knows its finished re-key, and does not repeat it', async () => {
    const { database } = await restoreInUse(kind)
    const folder = projectOn(database)
    const keys = await userKeys(database)
    const { changes } = await json(folder, 'status')
    expect(changes).toMatchObject([{ title: 'rekey users to tsid', state: 'done' }])
    expect(await json(folder, 'apply rekey users --to tsid --yes')).toMatchObject({ outcome: 'unchanged' })
    expect(await json(folder, 'verify')).toMatchObject({ ok: true })
    expect([await userKeys(database), await purchases(database)]).toEqual([keys, PURCHASES])
  })
})

describe.each(orms.includes('prisma') ? storedKinds : [])('a Prisma module of format 1 on %s', (kind) => {
  it('fills in keys and checks versions', async () => {
    const { database } = await restoreInUse(kind)
    const { models, files } = storedJson(`${kind}/prisma-module.json`)
    const { keywright } = await import(pathToFileURL(join(testProject(files), 'index.js')).href)
    const { PrismaClient } = await generated(models)
    const keys = keywright(await driverAdapter(database, 3))
    const prisma = new PrismaClient({ adapter: keys.adapter }).$extends(keys.extension)
    const kw = keys.bind(prisma)
    onTestFinished(() => kw.close().then(() => prisma.$disconnect()))

    const { id, version } = await prisma.block.create({ data: { name: 'new' } })
    // The running process holds two blocks of ten.
    expect([id, version]).toEqual([21n, 1])
    const write = () => prisma.block.update({ where: { id, version }, data: { name: 'changed' } })
    expect(await write()).toMatchObject({ version: 2 })
    await expect(write()).rejects.toMatchObject({ code: 'STALE_VERSION' })
  })
})

it.each(Object.entries(publicIds))('reads and writes the public ids of format 1: %s', (name, codec: any) => {
  for (const { key, text } of storedJson('public-ids.json')[name]) {
    const decoded = codec.decode(text)
    expect(typeof decoded === 'bigint' ? String(decoded) : decoded).toEqual(key)
    expect(codec.encode(decoded)).toBe(text)
  }
})
