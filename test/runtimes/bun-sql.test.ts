import { describe, expect, it, onTestFinished } from 'vitest'
import { createTables, type DatabaseKind, databaseKinds, orms, type SchemaSpec } from '../harness/index.ts'
import { load } from './runtimes.ts'

const spec: SchemaSpec = { Item: { columns: { id: { kind: 'key', strategy: 'hilo()' } } } }

const FAMILY: Partial<Record<DatabaseKind, string>> = { postgres: 'pg', mariadb: 'mysql', sqlite: 'sqlite' }

/** Runs `body` in Bun, with `client` and `kw` for a client of these options. */
async function withClient(kind: DatabaseKind, options: object, body: string): Promise<unknown> {
  const family = FAMILY[kind]
  const call = await load(
    'bun',
    `import { drizzle } from 'drizzle-orm/bun-sql'
    import { ${family}Table } from 'drizzle-orm/${family}-core'
    import { hilo } from 'keywright'
    import { keywright } from 'keywright/drizzle'
    import { key } from 'keywright/drizzle/${family}'
    async function main(options) {
      const item = ${family}Table('item', { id: key(hilo({ as: 'number' })).primaryKey() })
      const client = new Bun.SQL(options)
      const kw = await keywright(drizzle.${kind === 'mariadb' ? 'mysql' : kind}({ client }), { schema: { item } })
      ${body}
    }`,
  )
  return call(options)
}

if (orms.includes('drizzle')) {
  describe('Bun.sql', () => {
    it.each(databaseKinds.filter((kind) => FAMILY[kind]))('notices a bare begin on %s', async (kind) => {
      const database = await createTables(kind, spec)
      onTestFinished(database.drop)
      const body = `
        const map = kw.keyMap('legacy', item)
        await client.unsafe('begin')
        const inside = await map.resolve('A').catch((error) => error.code)
        await client.unsafe('rollback')
        return [inside, (await map.resolve('A')).created]`
      expect(await withClient(kind, { url: database.url, max: 1, safeIntegers: true }, body)).toEqual([
        'UNSUPPORTED',
        true,
      ])
    })

    if (databaseKinds.includes('postgres')) {
      it("leases in the schema that the client's URL names", async () => {
        const database = await createTables('postgres', spec)
        onTestFinished(database.drop)
        await database.exec('alter schema public rename to north')
        const url = `${database.url}?search_path=north`
        expect(await withClient('postgres', { url }, 'return kw.next(item)')).toBe(1)
      })
    }
  })
}
