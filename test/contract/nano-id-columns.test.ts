import { mysqlTable } from 'drizzle-orm/mysql-core'
import { drizzle } from 'drizzle-orm/mysql2'
import { nanoid } from 'keywright'
import * as forDrizzle from 'keywright/drizzle'
import { key } from 'keywright/drizzle/mysql'
import * as forTypeOrm from 'keywright/typeorm'
import { DataSource, EntitySchema } from 'typeorm'
import { describe, expect, it, onTestFinished } from 'vitest'
import { kindsFor, testDatabase } from '../cli/run.ts'
import { connectionOptions } from '../harness/orms/typeorm.ts'

const TWINS = ['V1StGXR8_Z5jdHi6B-myT', 'v1stgxr8_z5jdhi6b-myt']

describe("a new table's Nano IDs may differ only in letter case", () => {
  it.each(kindsFor('drizzle', 'mariadb', 'mysql'))('with drizzle on %s', async (kind) => {
    const links = mysqlTable('links', { id: key(nanoid()).primaryKey() })
    const database = await testDatabase(kind, `create table links (id ${links.id.getSQLType()} primary key)`)
    const db = drizzle(database.url)
    const kw = await forDrizzle.keywright(db, { schema: { links } })
    onTestFinished(() => kw.close().then(() => db.$client.end()))
    await db.insert(links).values(TWINS.map((id) => ({ id })))
    expect((await db.select().from(links)).map(({ id }) => id).sort()).toEqual(TWINS)
  })

  it.each(kindsFor('typeorm', 'mariadb', 'mysql'))('with typeorm on %s', async (kind) => {
    const links = new EntitySchema<{ id: string }>({
      name: 'links',
      columns: { id: forTypeOrm.keyColumn(nanoid()) },
    })
    const options = connectionOptions(await testDatabase(kind), 2)
    const source = await new DataSource({
      ...options,
      entities: [links],
      synchronize: true,
    } as any).initialize()
    const kw = await forTypeOrm.keywright(source)
    onTestFinished(() => kw.close().then(() => source.destroy()))
    await source.manager.insert(
      links,
      TWINS.map((id) => ({ id })),
    )
    expect((await source.manager.find(links)).map(({ id }) => id).sort()).toEqual(TWINS)
    expect((await source.driver.createSchemaBuilder().log()).upQueries).toEqual([])
  })
})
