import { createHash } from 'node:crypto'
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { introspect, type Table } from '@keywright/migrate/internal'
import { tsid, uuidv7 } from 'keywright'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import {
  createDatabase,
  type Database,
  databaseKinds,
  orms,
  rejectionOf,
  sharedFolder,
} from '../harness/index.ts'
import { needs } from '../harness/needs.ts'
import { isCompatPass, isFloorPass, sampled } from '../harness/selection.ts'
import * as drizzle from './projects/drizzle.ts'
import * as prisma from './projects/prisma.ts'
import * as prisma8 from './projects/prisma8.ts'
import { type App, type OrmProject, pascal } from './projects/project.ts'
import * as typeorm from './projects/typeorm.ts'
import { json } from './run.ts'

const RIGS = { drizzle, prisma, prisma8, typeorm }
const isOtherPass = isCompatPass || isFloorPass
const olderOrms = orms.flatMap((orm) =>
  databaseKinds
    .filter((kind) => kind !== 'pglite' && !(isOtherPass && kind === 'mariadb'))
    .map((kind) => ({ orm, kind })),
)
const onPrisma8 = isOtherPass ? [] : prisma8.kinds.map((kind) => ({ orm: 'prisma8' as const, kind }))
const targets = sampled(
  [...olderOrms, ...onPrisma8].map((target) => ({ ...target, name: `${target.orm} on ${target.kind}` })),
  isOtherPass
    ? /drizzle on postgres|(typeorm|prisma) on sqlite/
    : /drizzle on sqlite|typeorm on mysql|prisma8? on postgres/,
)

describe.each(targets)('Chinook under $orm on $kind', needs('shared'), ({ orm, kind }) => {
  let database: Database
  let project: OrmProject
  let tables: readonly Table[]
  /** Chinook's names are in snake case on PostgreSQL only. */
  const named = (name: string) => (kind === 'postgres' ? name : pascal(name))
  const quoted = (name: string) => database.dialect.quote(name)
  const count = async (table: string) =>
    Number((await database.query(`select count(*) as n from ${quoted(table)}`))[0]!.n)

  beforeAll(async () => {
    database = await createDatabase(kind)
    const script = readFileSync(join(sharedFolder, 'chinook', `${database.dialect.name}.sql`), 'utf8')
    const id = {
      postgres: 'serial primary key',
      mysql: 'int auto_increment primary key',
      sqlite: 'integer primary key autoincrement not null',
    }[database.dialect.name]
    await database.exec(`${script.slice(0, script.indexOf('INSERT INTO'))}
      create table shipment (id ${id}, legacy varchar(20) not null, port varchar(20) not null);
      create table shelf (id ${id}, title varchar(20) not null);
      create table rack (id ${id}, title varchar(20) not null);
      create table crate (id ${id}, shelf_id integer not null, constraint crate_shelf_id_fkey foreign key (shelf_id) references shelf (id) on delete cascade on update no action);
      create table review (id ${id}, about integer not null, body varchar(20) not null,
        constraint review_about_fkey foreign key (about) references ${named('artist')} (${named('artist_id')}) on delete cascade on update no action)`)
    tables = (
      await introspect({ dialect: database.dialect.name, query: database.query, execute: database.query })
    ).tables
    project = await RIGS[orm].createProject(database, tables)
    await database.exec(`${script.slice(script.indexOf('INSERT INTO'))}
      insert into shipment (legacy, port) values ('A', 'Rotterdam'), ('B', 'Oslo'), ('A', 'Hamburg');
      insert into shelf (title) values ('top'), ('low');
      insert into rack (title) values ('left'), ('right');
      insert into crate (shelf_id) values (2), (1), (2);
      insert into review (about, body) values (1, 'loud'), (2, 'louder')`)
  })

  afterAll(async () => {
    await database?.drop()
    if (project) rmSync(project.folder, { recursive: true })
  })

  /** Each table's rows, alone and joined along each link, by the columns that are no keys. */
  async function state() {
    const payload = (table: Table, alias: string) =>
      table.columns
        .filter(
          ({ name }) => ![table.primaryKey!, ...table.foreignKeys].some((key) => key.columns.includes(name)),
        )
        .map(({ name }, at) => `, ${alias}.${quoted(name)} as ${alias}${at}`)
        .join('')
    const digests: Record<string, string> = {}
    for (const table of tables.filter(({ name }) => name !== 'shipment')) {
      const parents = table.foreignKeys.map((key, at) => ({
        key,
        alias: `p${at}_`,
        parent: tables.find(({ name }) => name === key.target.name)!,
      }))
      const joins = parents.map(
        ({ key, alias }) =>
          `left join ${quoted(key.target.name)} ${alias} on ${alias}.${quoted(key.targetColumns[0]!)} = c.${quoted(key.columns[0]!)}`,
      )
      const rows = await database.query(
        `select 1 as one ${payload(table, 'c')} ${parents.map(({ parent, alias }) => payload(parent, alias)).join('')} from ${quoted(table.name)} c ${joins.join(' ')}`,
      )
      digests[table.name] = `${rows.length} ${createHash('sha256')
        .update(
          rows
            .map((row) => JSON.stringify(row))
            .sort()
            .join(),
        )
        .digest('hex')}`
    }
    return digests
  }

  async function generate(change: string) {
    const { files, manual } = await json(project.folder, `generate ${change}`)
    expect(manual).toEqual([])
    expect(files.length).toBeGreaterThan(0)
  }

  async function migrateIntact() {
    const before = await state()
    await project.migrate()
    expect(await state()).toEqual(before)
  }

  async function expectNoDrift() {
    if (project.drift) expect(await project.drift()).toEqual([])
  }

  async function addCustomer(app: App, email: string) {
    await app.insert('Customer', { firstName: 'Ada', lastName: 'Lovelace', email })
    return app.find('Customer', { email })
  }

  it('adopts Keywright with every row and link, and goes on through the ORM', async () => {
    await generate('setup')
    await generate(`add-version ${named('customer')}`)
    await generate(`add-key ${named('customer')} --column public_id --to uuidv7`)
    await generate(
      `composite-key ${named('invoice')} --columns app_id,${named('invoice_id')} --fill app_id=0`,
    )
    await generate('key-map shipment --external legacy --to tsid')
    await generate('adopt shelf --to hilo')
    // SQLite's integers have 64 bits already.
    if (kind !== 'sqlite') await generate('widen rack')
    await migrateIntact()
    const counts = await Promise.all(
      tables
        .filter(({ name }) => !/^(shipment|review|shelf|rack|crate)$/.test(name))
        .map(({ name }) => count(name)),
    )
    expect(counts.reduce((sum, rows) => sum + rows)).toBe(15_607)
    // With Drizzle, the next generate refuses any drift.
    if (orm !== 'drizzle') await expectNoDrift()
    await project.use(async (app) => {
      const { publicId, version, customerId } = await addCustomer(app, 'ada@example.com')
      expect([uuidv7().parse(publicId), version]).toEqual([publicId, 1])
      await app.update('Customer', { customerId }, { city: 'London' })
      expect(await app.find('Customer', { customerId })).toMatchObject({ city: 'London', version: 2 })
      await database.exec(`update ${named('customer')} set version = 1 where version = 2`)
      expect(await app.find('Customer', { customerId })).toMatchObject({ version: 3 })
      if (orm !== 'drizzle') {
        const fromBeforeRawUpdate = app.update('Customer', { customerId }, { city: 'Paris', version: 2 })
        await expect(fromBeforeRawUpdate).rejects.toMatchObject({ code: 'STALE_VERSION' })
      }
      await app.insert('Shelf', { title: 'new' })
      expect(Number((await app.find('Shelf', { title: 'new' })).id)).toBeGreaterThan(2)
      await database.exec("insert into rack (id, title) values (5000000000, 'far')")
      await app.insert('Rack', { title: 'next' })
      expect(Number((await app.find('Rack', { title: 'far' })).id)).toBe(5_000_000_000)
      const invoiceDate = orm.startsWith('prisma') ? new Date(0) : '2024-01-01 00:00:00'
      await app.insert('Invoice', { appId: 7, invoiceId: 1000, customerId, invoiceDate, total: '1' })
      // On PostgreSQL, TypeORM 0.3 leaves a generated column to the database.
      const { invoiceId } = await app.find('Invoice', { appId: 7 })
      await app.insert('InvoiceLine', { appId: 7, invoiceId, trackId: 1, unitPrice: '1', quantity: 1 })
      const orphan = { appId: 8, invoiceId, trackId: 1, unitPrice: '1', quantity: 1 }
      expect(await rejectionOf(() => app.insert('InvoiceLine', orphan))).toMatch(/foreign key constraint/i)
    })
  })

  it('has moved external ids into a key map, and kept each row', async () => {
    const rows = await database.query('select * from shipment order by port')
    expect(rows.map(({ port, version }) => `${port} ${version}`)).toEqual([
      'Hamburg 2',
      'Oslo 1',
      'Rotterdam 1',
    ])
    expect(rows.map(({ id }) => id === rows[0]!.id)).toEqual([true, false, true])
    const mappings = await database.query("select 1 from keywright_key_maps where map not like 'maps-of:%'")
    expect(mappings).toHaveLength(5)
  })

  it.each([
    ['tsid', (key: unknown) => tsid().inspect(BigInt(String(key))).time],
    ['uuidv7', (key: unknown) => uuidv7().inspect(String(key)).time],
  ])('re-keys every table to %s, cascading children included', async (strategy, timeOf) => {
    // The invoice of application 7 makes the column a suspect, as 7 is also a key.
    await generate(`rekey --all --to ${strategy} --leave ${named('invoice')}.app_id`)
    await migrateIntact()
    expect(await count('review')).toBe(2)
    if (orm !== 'drizzle' || strategy === 'uuidv7') await expectNoDrift()
    await project.use(async (app) => {
      const added = await addCustomer(app, `${strategy}@example.com`)
      const old = await app.find('Customer', { email: 'ada@example.com' })
      for (const { customerId } of [added, old])
        expect(timeOf(customerId).getUTCFullYear()).toBeGreaterThan(2023)
    })
  })

  it('takes the last re-key back, with the row that came after it', async () => {
    const before = await state()
    await project.undo()
    expect(await state()).toEqual(before)
    const keys = await database.query(
      `select ${quoted(named('customer_id'))} as id from ${quoted(named('customer'))}`,
    )
    expect(keys.filter(({ id }) => /^\d+$/.test(String(id)))).toHaveLength(62)
  })
})
