import { describe, expect, it } from 'vitest'
import * as drizzle from '../cli/projects/drizzle.ts'
import * as prisma from '../cli/projects/prisma.ts'
import * as typeorm from '../cli/projects/typeorm.ts'
import { contents, inProcess, json } from '../cli/run.ts'
import { PURCHASES, purchases, userKeys } from '../cli/shop.ts'
import { type Database, type OrmName, orms } from '../harness/index.ts'
import { projectOn, restore, storedJson, storedKinds } from './fixtures.ts'

async function openProject(orm: OrmName, folder: string, database: Database) {
  if (orm === 'drizzle') return drizzle.projectAt(folder, database)
  if (orm === 'typeorm') return typeorm.projectAt(folder, database, { createTables: false })
  // The harness makes this table, and records the baseline in it again.
  await database.exec('drop table _prisma_migrations')
  return prisma.projectAt(folder, database)
}

const cases = orms.flatMap((orm) => storedKinds.map((kind) => ({ orm, kind })))

describe.each(cases)('a migration of format 1 for $orm on $kind', ({ orm, kind }) => {
  it('is recognised, runs, serves the edited schema and is taken back', async () => {
    const database = await restore(kind, `${orm}-project`)
    const folder = projectOn(database, storedJson(`${kind}/${orm}-project.json`))
    const [oldKeys, files] = [await userKeys(database), contents(folder)]

    const again = await inProcess(folder, 'generate rekey users --to tsid')
    expect(again.stderr).toMatch(/has not run/)
    expect(contents(folder)).toEqual(files)

    const project = await openProject(orm, folder, database)
    await project.migrate()
    expect(await purchases(database)).toEqual(PURCHASES)
    const mappings = await database.query('select * from keywright_key_maps order by external_id')
    expect(mappings.map(({ external_id }) => String(external_id))).toEqual(oldKeys)
    expect(mappings.map(({ internal_key }) => String(internal_key))).toEqual(await userKeys(database))
    // These two take their column types from today's Keywright.
    if (orm !== 'prisma') expect(await project.drift!()).toEqual([])

    await project.use((app) => app.insert('Users', { name: 'Linus' }))
    expect(await userKeys(database)).toEqual(Array(3).fill(expect.stringMatching(/^\d{15,}$/)))
    expect(await json(folder, 'plan add-version users')).toMatchObject({ title: 'add-version users' })

    await project.undo()
    expect((await userKeys(database)).slice(0, 2)).toEqual(oldKeys)
    expect(await purchases(database)).toEqual(PURCHASES)
  })
})
