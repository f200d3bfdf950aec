import { KeywrightError } from 'keywright'
import { db, kw } from './db.js'

const { List } = db.orm.public

const list = await List.create({ title: 'Trip', items: (items) => items.create([{ text: 'Tickets' }]) })
console.log(`Created ${list.id} at version ${list.version}`)

/** Adds an item to the list as it was read above. */
async function add(text: string): Promise<void> {
  try {
    const seen = List.where({ id: list.id, version: list.version })
    const saved = await seen.updateFirst({ items: (items) => items.create([{ text }]) })
    console.log(`Added ${text}: version ${saved?.version}`)
  } catch (error) {
    if (!(error instanceof KeywrightError)) throw error
    console.log(`Did not add ${text}: ${error.code}`)
  }
}

await add('Maps')
await add('Boots')

// kw.modify reads the row, and starts over if another writer came between.
await kw.modify('List', { id: list.id }, ({ title }) => ({ title: `${title} to Oslo` }))

const stored = await List.include('items', (items) => items.orderBy((item) => item.id.asc())).firstOrThrow({
  id: list.id,
})
console.log(`${stored.title}, version ${stored.version}: ${stored.items.map((item) => item.text).join(', ')}`)

await kw.close()
await db.close()
