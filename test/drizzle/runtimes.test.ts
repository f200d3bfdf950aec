import { execFile } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { build } from 'esbuild'
import { describe, expect, it, onTestFinished } from 'vitest'
import { root } from '../harness/index.ts'
import { isCompatPass } from '../harness/selection.ts'

async function bundle(contents: string): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    format: 'esm',
    platform: 'browser',
    external: ['node:*'],
    write: false,
  })
  return outputFiles[0]!.text
}

/** Defines `tryOut(db, strategy)`, which reports what a row's life gives, or the refusal at start-up. */
const PROGRAM = `
  import { eq, sql } from 'drizzle-orm'
  import { sqliteTable } from 'drizzle-orm/sqlite-core'
  import { flake53, tsid } from 'keywright'
  import { keywright } from 'keywright/drizzle'
  import { key, version } from 'keywright/drizzle/sqlite'

  async function tryOut(db, strategy, column = 'bigint') {
    const items = sqliteTable('items', { id: key(strategy, { column }).primaryKey(), version: version() })
    await db.run(sql\`drop table if exists items\`)
    await db.run(sql.raw('create table items (id ' + column + ' primary key, version int not null default 1)'))
    const refusal = await keywright(db, { schema: { items } }).then(() => {}, (error) => error)
    if (refusal) return refusal.code + ': ' + refusal.message
    const id = strategy.next()
    const inserted = await db.insert(items).values([{ id }, ...Array(150).fill({})]).returning()
    const [row] = await db.select().from(items).where(eq(items.id, id))
    const save = () => db.update(items).set(row).where(eq(items.id, id))
    await save()
    const stale = await (async () => (db.batch ? db.batch([save()]) : save()))().catch((error) => error.code)
    return { exact: row.id === id && inserted[0].id === id, rows: Number(await db.$count(items)), stale }
  }`

const WORKS = { exact: true, rows: 151, stale: 'STALE_VERSION' }

it('bundles a schema with no more of Node than Buffer', async () => {
  const code = await bundle(`export { key, keyRef, version } from 'keywright/drizzle/pg'`)
  expect([...new Set(code.match(/(?<=from ")node:\w+/g))]).toEqual(['node:buffer'])
})

// Only the pass on other versions installs these runtimes.
if (isCompatPass) {
  describe('64-bit keys', () => {
    it('are refused at start-up on D1, unless they are kept as text', async () => {
      const { Miniflare } = await import('miniflare' as string)
      const script = await bundle(`${PROGRAM}
        import { drizzle } from 'drizzle-orm/d1'
        export default {
          fetch: async (_request, { DB }) => Response.json([
            await tryOut(drizzle(DB), tsid({ node: 1 })),
            await tryOut(drizzle(DB), tsid({ node: 1 }), 'varchar(20)'),
            await tryOut(drizzle(DB), flake53({ node: 1 })),
          ]),
        }`)
      const worker = new Miniflare({
        modules: [{ type: 'ESModule', path: 'worker.js', contents: script }],
        compatibilityDate: '2026-01-01',
        compatibilityFlags: ['nodejs_compat'],
        d1Databases: ['DB'],
        // Else it downloads a description of the request's origin.
        cf: false,
      })
      onTestFinished(() => worker.dispose())
      const answer = await (await worker.dispatchFetch('http://localhost/')).text()
      expect(answer).toMatch(/^\[/)
      expect(JSON.parse(answer)).toEqual([expect.stringMatching(/^UNSAFE_NUMBER.*flake53/), WORKS, WORKS])
    })

    it('are exact on bun:sqlite, with or without safe integers', async () => {
      const builds = join(root, 'node_modules/@oven')
      const bun = join(builds, readdirSync(builds).sort()[0]!, 'bin/bun')
      const program = `${PROGRAM}
        import { Database } from 'bun:sqlite'
        import { drizzle } from 'drizzle-orm/bun-sqlite'
        const open = (safeIntegers) => drizzle({ client: new Database(':memory:', { safeIntegers }) })
        console.log(JSON.stringify([await tryOut(open(false), tsid({ node: 1 })), await tryOut(open(true), tsid({ node: 1 }))]))`
      const env = { ...process.env, DO_NOT_TRACK: '1' }
      const { stdout } = await promisify(execFile)(bun, ['--no-install', '-e', program], { cwd: root, env })
      expect(JSON.parse(stdout)).toEqual([WORKS, WORKS])
    })
  })
}
