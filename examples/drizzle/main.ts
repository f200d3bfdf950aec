// A small wiki: two people edit one page, and neither edit is lost. Run it with `npx tsx examples/drizzle/main.ts`.
import { PGlite } from '@electric-sql/pglite'
import { drizzle } from 'drizzle-orm/pglite'
import { KeywrightError } from 'keywright'
import { keywright } from 'keywright/drizzle'
import { authors, pages } from './schema.ts'

const client: PGlite = new PGlite()
await client.exec(`
  create table authors (id varchar(33) primary key, name text not null);
  create table pages (
    id uuid primary key,
    author_id varchar(33) not null references authors,
    body text not null,
    version integer not null default 1
  )`)
const db = drizzle(client, { schema: { authors, pages } })
const kw = await keywright(db)

const [ada] = await db.insert(authors).values({ name: 'Ada' }).returning()
if (!ada) throw new Error('The insert returned no row.')
console.log(`Ada is ${ada.id}`)

// Both editors open version 1.
const opened = await kw.put(pages, { authorId: ada.id, body: 'Draft.' })
await kw.update(pages, opened, { body: 'First edit.' })
try {
  await kw.update(pages, opened, { body: 'Second edit.' })
} catch (error) {
  if (!(error instanceof KeywrightError) || error.code !== 'STALE_VERSION') throw error
  console.log(`Refused: ${error.code}`)
  await kw.modify(pages, { id: opened.id }, (page) => ({ body: `${page.body} Second edit.` }))
}

for (const page of await db.select().from(pages)) console.log(`Version ${page.version}: ${page.body}`)
await kw.close()
await client.close()
