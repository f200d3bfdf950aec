import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Collection } from '@prisma/orm-postgres/orm-client'
import postgres from '@prisma/orm-postgres/runtime'
import postgresServerless from '@prisma/orm-postgres/serverless'
import { keywright, keywrightExtension, withKeywright } from 'keywright/prisma8'
import pg from 'pg'
import { expect, it, onTestFinished, vi } from 'vitest'
import { expectRefusal } from '../contract/versions-rules.ts'
import { rejectionOf, root } from '../harness/index.ts'
import { type Project, strategies } from './project.ts'

const invalid = (text: string) => ({ code: 'INVALID_OPTION', message: expect.stringContaining(text) })

export function wiringCases(project: Project): void {
  const { open } = project

  it('cannot be used by a client without Keywright', async () => {
    const { contract, database } = project
    expect(() => postgres({ contract, url: database.url })).toThrow("requires extension pack(s) 'keywright'")
    await expectRefusal(() => keywright({ contract }), invalid('withKeywright(postgres)'))
    const listed = { contract, url: database.url, extensions: [keywrightExtension as never] }
    await expectRefusal(() => postgres(listed), invalid('withKeywright(postgres)'))
  })

  it('has the emitted types import it by the name that the project has', () => {
    expect(readFileSync(join(project.folder, 'contract.d.ts'), 'utf8')).toContain("from 'keywright/prisma8'")
    const folder = mkdtempSync(join(tmpdir(), 'keywright-parts-'))
    onTestFinished(() => rmSync(folder, { recursive: true }))
    mkdirSync(join(folder, 'node_modules/@keywright'), { recursive: true })
    symlinkSync(join(root, 'packages/prisma8'), join(folder, 'node_modules/@keywright/prisma8'), 'junction')
    const cwd = vi.spyOn(process, 'cwd').mockReturnValue(folder)
    const imported = (keywrightExtension as any).types.codecTypes.import
    cwd.mockRestore()
    expect(imported.package).toBe('@keywright/prisma8')
  })

  it('stores no placeholder from a statement that goes round the middleware', async () => {
    const { db } = open()
    const { contract, database } = project
    const half: any = postgres({ contract, url: database.url, extensions: db.stack.extensions })
    onTestFinished(() => half.close())
    const insert = db.sql.archive.Cart.insert([{ note: 'round' }]).build()
    expect(await rejectionOf(() => half.execute(insert))).toMatch(/encode|still lacks a key/i)
    const cart = await db.orm.public.Cart.create({})
    const label = db.sql.public.Label.insert([{ text: 'round', cartId: cart.id }]).build()
    expect(await rejectionOf(() => half.execute(label))).toMatch(/encode|still lacks a key/i)
    const { sql, params } = db.toSql(label)
    const client = new pg.Client(database.url)
    await client.connect()
    onTestFinished(() => client.end())
    await expect(client.query(sql, params)).rejects.toThrow('still lacks a key')
    expect(await db.orm.public.Label.where({ text: 'round' }).all()).toEqual([])
  })

  it('names what is wrong with its options', async () => {
    await expectRefusal(
      () => open({}, { strategies: {} }),
      invalid('Keys.named: there is no strategy for use("named")'),
    )
    await expectRefusal(() => open({}, { strategy: {} }), invalid('"strategy" is not one of its options'))
    await expectRefusal(
      () => open({ extensions: [keywrightExtension] }),
      invalid('Leave keywrightExtension out'),
    )
    await expectRefusal(() => withKeywright({} as never), invalid('withKeywright(postgres)({'))
  })

  it('refuses a single connection, whose open transaction its statements would join', async () => {
    await expectRefusal(() => open({ url: undefined, pg: new pg.Client() }), { code: 'UNSUPPORTED' })
    const serverless = withKeywright(postgresServerless as never, { strategies })
    await expectRefusal(() => serverless({ contract: project.contract }), { code: 'UNSUPPORTED' })
  })

  it("takes only a transaction of kw's own client", async () => {
    const [{ db, kw }, other] = [open(), open()]
    await expectRefusal(() => kw.put('Shop', {}, { tx: db }), invalid('tx must be'))
    await other.db.transaction((tx: unknown) =>
      expectRefusal(() => kw.put('Shop', {}, { tx }), invalid('tx must be')),
    )
  })

  it("leases beside the application's own pool, with that pool's set-up", async () => {
    const pool = new pg.Pool({ connectionString: project.database.url, max: 1 })
    onTestFinished(() => pool.end())
    const connections = new Set()
    pool.on('connect', (client) => connections.add(client))
    const { db } = open({ url: undefined, pg: pool })
    const rows = await db.transaction(async (tx: any) => tx.orm.public.Keys.createAll([{}, {}, {}]))
    expect(new Set(rows.map((row: any) => row.number)).size).toBe(3)
    expect(connections.size).toBeGreaterThan(1)
  })

  it('leases from the database that db.connect names, and from no later one that Prisma refuses', async () => {
    const { db, kw } = open({ url: undefined })
    expect(await rejectionOf(() => kw.next('Shop'))).toContain('This client has no database')
    await db.connect({ url: project.database.url })
    await expect(db.connect({ url: `${project.database.url}_other` })).rejects.toThrow('already bound')
    await kw.close()
    expect(await db.orm.public.Shop.create({})).toMatchObject({ version: 1 })
  })

  it('leases through leaseConnection', async () => {
    const { kw } = open({}, { leaseConnection: `${project.database.url}_missing` })
    expect(await rejectionOf(() => kw.next('Shop'))).toContain('_missing')
  })

  it('leaves a model that it does not manage to Prisma', async () => {
    const { orm } = open()
    expect(Object.getPrototypeOf(orm.Plain)).toBe(Collection.prototype)
    expect(await orm.Plain.create({ id: 1 })).toEqual({ id: 1 })
  })
}
