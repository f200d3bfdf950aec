import { execFile } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { drizzle } from 'drizzle-orm/libsql'
import { build } from 'esbuild'
import { Hono } from 'hono'
import { keywright } from 'keywright/drizzle'
import { idFactory } from 'keywright/offline'
import { fields, isList } from './lists.ts'
import { createTables, tables } from './schema.ts'

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url))

/** The page, the id factory and a route that lists contacts, on a SQLite file. */
export async function contactsApp(file: string): Promise<{ app: Hono; close(): Promise<void> }> {
  const url = `file:${file}`
  const db = drizzle({ connection: { url, intMode: 'bigint' }, schema: tables })
  await db.$client.executeMultiple(createTables)
  const setup = [here('../../entry/keywright.js'), 'apply', 'setup', '--url', url, '--orm', 'sql', '--yes']
  await promisify(execFile)(process.execPath, setup, { cwd: here('.') })
  const kw = await keywright(db)

  const factory = idFactory(kw, {
    entities: Object.fromEntries(Object.entries(tables).map(([name, entity]) => [name, { entity, fields }])),
    // Anyone who reaches this demonstration is trusted. A real application checks a session here.
    authenticate: (request) => request.headers.get('x-device'),
    authorize: () => true,
  })

  const app = new Hono()
  app.mount('/keywright', factory)
  app.get('/contacts/:list', async (c) => {
    const list = c.req.param('list')
    if (!isList(list)) return c.notFound()
    const rows = await db.select().from(tables[list])
    return c.json(rows.map((row) => ({ ...row, id: String(row.id), addedAtMs: row.addedAtMs ?? undefined })))
  })
  for (const [path, type, text] of await pageFiles()) {
    app.get(path, (c) => c.body(text, 200, { 'content-type': `${type}; charset=utf-8` }))
  }
  return { app, close: () => kw.close().finally(() => db.$client.close()) }
}

async function pageFiles(): Promise<[path: string, type: string, text: string][]> {
  const script = async (name: string): Promise<string> => {
    const { outputFiles } = await build({
      entryPoints: [here(name)],
      bundle: true,
      format: 'esm',
      write: false,
    })
    return outputFiles[0]?.text ?? ''
  }
  return [
    ['/', 'text/html', await readFile(here('page/index.html'), 'utf8')],
    ['/style.css', 'text/css', await readFile(here('page/style.css'), 'utf8')],
    ['/page.js', 'text/javascript', await script('page/page.ts')],
    ['/service-worker.js', 'text/javascript', await script('page/service-worker.ts')],
  ]
}
