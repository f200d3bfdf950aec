import { drizzle } from 'drizzle-orm/better-sqlite3'
import { sqliteTable, text } from 'drizzle-orm/sqlite-core'
import { hilo, tsid, uuidv7 } from 'keywright'
import { keywright } from 'keywright/drizzle'
import { key } from 'keywright/drizzle/sqlite'
import { describe, expect, it, onTestFinished } from 'vitest'
import { json, kindsFor } from '../cli/run.ts'
import { projectOn, restore } from './fixtures.ts'

const users = sqliteTable('users', { id: key(tsid({ nodeBits: 2 })).primaryKey(), name: text() })
const items = sqliteTable('items', { id: key(hilo()).primaryKey() })
const ADA = 924388724798652414n

describe.each(kindsFor('drizzle', 'sqlite'))('what format 1 stored in %s', (kind) => {
  const restored = () => restore(kind, 'adopted')

  it('keeps its mappings, old keys and leases', async () => {
    const db = drizzle((await restored()).url.replace('file:', ''))
    const kw = await keywright(db, { schema: { users, items } })
    onTestFinished(() => void db.$client.close())
    onTestFinished(kw.close)
    expect(await kw.keyMap('legacy', uuidv7()).resolveMany(['LGCY-A', ['crm', 'é']])).toEqual([
      { key: '01a2aec1-7f7c-71b4-b1ac-a28b69169aa9', created: false },
      { key: '01a2aec1-7f7b-720d-9d7f-0bbd03f72d42', created: false },
    ])
    expect(await kw.keyMap('rekey:users', users).find('1')).toBe(ADA)
    // The block that ends here may still be in another process's hands.
    expect(await kw.next(items)).toBe(1008n)
    expect(await db.$client.prepare('select count(*) from keywright_nodes').pluck().get()).toBe(1)
  })

  it('knows its last change, and does not re-key again', async () => {
    const folder = projectOn(await restored())
    const again = await json(folder, 'apply rekey users --to tsid({nodeBits:2}) --yes')
    expect(again.outcome).toBe('unchanged')
  })
})
