import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { databaseKinds } from '../harness/index.ts'
import { contents, inProcess, json, read, testProject, writeFiles } from './run.ts'
import { openShop, PURCHASES, purchases, UUID, userKeys } from './shop.ts'

describe.each(databaseKinds.filter((kind) => kind !== 'pglite'))('--orm sql on %s', (kind) => {
  it('writes files that follow each other, run on another database, and have a way back', async () => {
    const [laptop, production] = [await openShop(kind), await openShop(kind)]
    await production.exec("insert into users (name) values ('Joan')")
    const folder = testProject({ '.env': `DATABASE_URL=${laptop.url}`, 'db/0041_old.sql': 'select 1;' })
    const generate = (change: string) => `generate ${change} --orm sql --out db`
    await json(folder, generate('add-version users --trigger'))
    await json(folder, generate('add-key users --column uid --to ulid'))
    const { files, notes } = await json(folder, generate('rekey users --to uuidv7'))
    expect(files).toEqual([
      'db/0044_keywright_rekey_users_to_uuidv7.sql',
      'db/0044_keywright_rekey_users_to_uuidv7.down.sql',
    ])
    expect(notes.join()).toMatch(/builds on 0042_.*builds on 0043_/)

    const written = contents(folder)
    expect(await inProcess(folder, generate('add-version orders'))).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/0044_\S+ concerns orders and has not run/),
    })
    expect(contents(folder)).toEqual(written)
    expect(Object.values(written).join()).not.toMatch(/Grace|delimiter/i)

    const names = readdirSync(join(folder, 'db')).sort()
    for (const name of names.filter((each) => !each.endsWith('.down.sql')))
      await production.exec(read(folder, `db/${name}`))
    expect(await purchases(production)).toEqual(PURCHASES)
    expect(await userKeys(production)).toEqual(Array(3).fill(expect.stringMatching(UUID)))
    await production.exec("update users set name = 'Mary' where name = 'Joan'")
    const versions = await production.query('select version from users order by uid')
    expect(versions.map(({ version }) => Number(version))).toEqual([1, 1, 2])
    await expect(production.exec("update users set uid = 'same'")).rejects.toThrow(/unique|duplicate/i)

    for (const name of names.filter((each) => each.endsWith('.down.sql')).reverse())
      await production.exec(read(folder, `db/${name}`))
    expect(await purchases(production)).toEqual(PURCHASES)
    expect(await production.query('select * from users order by id')).toEqual(
      ['Ada', 'Grace', 'Mary'].map((name, at) => ({ id: at + 1, name })),
    )
  })
})

describe.each(databaseKinds.filter((kind) => kind === 'sqlite'))('earlier migrations on %s', (kind) => {
  it('writes a change once, and refuses the migrations of a later release', async () => {
    const folder = testProject({ '.env': `DATABASE_URL=${(await openShop(kind)).url}` })
    for (const change of ['setup', 'add-version users']) {
      expect((await json(folder, `generate ${change} --orm sql`)).files).toHaveLength(2)
      expect((await json(folder, `generate ${change} --orm sql`)).files).toEqual([])
    }
    writeFiles(folder, { 'migrations/99990101000000_later.sql': '-- keywright-shapes v2:\n' })
    const { stdout } = await inProcess(folder, 'generate add-version orders --orm sql --json')
    expect(JSON.parse(stdout).error.code).toBe('FORMAT_TOO_NEW')
  })
})

describe.each(databaseKinds.filter((kind) => kind === 'mariadb'))('the mysql client on %s', (kind) => {
  it('is warned of where it would split a trigger', async () => {
    const shop = await openShop(kind)
    const warnings = async () =>
      (
        await json(testProject(), `generate rekey users --to tsid --orm sql --url ${shop.url}`)
      ).warnings.join()
    expect(await warnings()).not.toMatch(/--delimiter/)
    await shop.exec(
      'create trigger tidy before update on users for each row begin set @a = 1; set @b = 2; end',
    )
    expect(await warnings()).toMatch(/--delimiter/)
  })
})
