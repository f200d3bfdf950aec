// A shop with auto-increment keys adopts Keywright, on a temporary SQLite file. Run it with `npm start`.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type Client, createClient } from '@libsql/client'
import { drizzle } from 'drizzle-orm/libsql'
import { KeywrightError, uuidv7 } from 'keywright'
import { keywright } from 'keywright/drizzle'
import { customers, OLD_SHOP, orders } from './schema.ts'

const COMMAND: string = fileURLToPath(new URL('../../entry/keywright.js', import.meta.url))
const folder: string = mkdtempSync(join(tmpdir(), 'keywright-tour-'))
const url: string = `file:${join(folder, 'shop.db')}`

function heading(text: string): void {
  console.log(`\n${process.stdout.isTTY && !process.env.NO_COLOR ? `\x1b[1m${text}\x1b[0m` : text}`)
}

function say(text: string): void {
  console.log(`   ${text}`)
}

/** Runs the real command, and shows the tables that it names and its verdict. */
function apply(change: string): void {
  say(`$ keywright apply ${change}`)
  const output = execFileSync(
    process.execPath,
    [COMMAND, 'apply', ...change.split(' '), '--url', url, '--yes'],
    { cwd: folder, encoding: 'utf8', stdio: 'pipe' },
  )
  for (const line of output.match(/^( {2}[ │├└─]*\w+ \(.*\)|Verified .*)$/gm) ?? []) say(line)
}

async function showOrders(client: Client): Promise<void> {
  const { rows } = await client.execute(
    'select c.id as customer, c.name, o.item from orders o join customers c on c.id = o.customer_id order by o.id',
  )
  for (const { customer, name, item } of rows) say(`customer ${customer}  ${name} ordered ${item}`)
}

async function tour(client: Client): Promise<void> {
  heading('1. A shop with auto-increment keys')
  await client.executeMultiple(OLD_SHOP)
  await showOrders(client)

  heading('2. Add a version, and give every row a new key. Foreign keys follow')
  apply('add-version orders --trigger')
  apply('rekey --all --to uuidv7')
  await showOrders(client)

  const db = drizzle(client)
  const kw = await keywright(db, { schema: { customers, orders } })
  say(`Old links still work: customer 1 is ${await kw.keyMap('rekey:customers', uuidv7()).find('1')}`)

  heading('3. Insert through the ORM, which now generates the keys')
  const edsger = await db.insert(customers).values({ name: 'Edsger' }).returning().get()
  const order = await db.insert(orders).values({ customerId: edsger.id, item: 'pens' }).returning().get()
  say(`customer ${edsger.id}  ${edsger.name} ordered ${order.item}`)

  heading(`4. Two people edit version ${order.version} of that order`)
  const { version } = await kw.update(orders, order, { item: 'fountain pens' })
  say(`The first saves version ${version}.`)
  try {
    await kw.update(orders, order, { item: 'pencils' })
  } catch (error) {
    if (!(error instanceof KeywrightError)) throw error
    say(`The second is refused: ${error.code}`)
  }

  heading('5. One external id arrives twice, and gets one key')
  const legacy = kw.keyMap('legacy', orders)
  for (const id of ['LGCY-A', 'LGCY-A']) {
    const { key, created } = await legacy.resolve(id)
    say(`${id} -> ${key} (${created ? 'created' : 'found'})`)
  }
  await kw.close()
  console.log('\nThe code is in examples/tour. For your own project, see README.md.')
}

const client: Client = createClient({ url })
try {
  await tour(client)
} finally {
  client.close()
  rmSync(folder, { recursive: true, force: true })
}
