import { randomBytes } from 'node:crypto'
import { applyChange } from '@keywright/migrate/internal'
import { uuidv7 } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import { connectTo } from '../harness/databases/database.ts'
import { createTables, type Database, type Target, targets } from '../harness/index.ts'
import { connectionOf } from '../migrate/support/session.ts'
import { importsSpec as spec } from './imports-schema.ts'
import { errorOf } from './versions-rules.ts'

/** A role that may use the application's tables, and none of Keywright's. */
async function applicationRole(target: Target) {
  const database = await createTables(target.kind, spec)
  const role = `kw_${randomBytes(6).toString('hex')}`
  // MySQL takes a password only over TLS.
  const password = target.kind === 'mysql' ? '' : randomBytes(9).toString('hex')
  const postgres = target.kind === 'postgres'
  onTestFinished(async () => {
    await database.exec(postgres ? `drop owned by ${role}; drop role ${role}` : `drop user ${role}`)
    await database.drop()
  })
  await database.exec(`create user ${role} ${postgres ? 'password' : 'identified by'} '${password}'`)
  for (const table of ['shipment', 'reading', 'ticket'])
    await database.exec(`grant all on ${table} to ${role}`)
  const url = Object.assign(new URL(database.url), { username: role, password })
  return { database, role, password, address: { ...database, url: url.href } as Database }
}

describe.each(targets.filter(({ server }) => server))('a role without grants, with $name', (target) => {
  async function importTicket(address: Database): Promise<unknown> {
    const app = await target.open(address, spec)
    try {
      await app.insert('Ticket', {})
      return await app.kw.keyMap('legacy', uuidv7()).resolve('A')
    } finally {
      await app.close()
    }
  }

  it('is told of each missing grant, and works once it has them', async () => {
    const { database, role, password, address } = await applicationRole(target)
    for (const table of [
      'keywright_format',
      'keywright_layouts',
      'keywright_counters',
      'keywright_key_maps',
    ]) {
      const { code, message } = await errorOf(() => importTicket(address))
      expect(code, message).toBe('NOT_SET_UP')
      if (password) expect(message).not.toContain(password)
      expect(message).toContain('"keywright apply setup --grant <role>"')
      const [, needed = ''] = /It needs ([a-z, ]+ on \w+)/.exec(message) ?? []
      expect(needed).toContain(table)
      await database.exec(`grant ${needed} to ${role}`)
    }
    expect(await importTicket(address)).toMatchObject({ created: true })
  })

  it('works after "setup --grant", and still cannot read the journal or delete a counter', async () => {
    const { database, role, address } = await applicationRole(target)
    await applyChange(connectionOf(database), { kind: 'setup', grant: [role] })
    expect(await importTicket(address)).toMatchObject({ created: true })
    const own = await connectTo(address)
    onTestFinished(own.close)
    for (const sql of ['select * from keywright_changes', 'delete from keywright_counters'])
      await expect(own.query(sql)).rejects.toThrow(/denied/)
  })

  if (target.kind !== 'postgres') return

  it('is told that its connections are read-only', async () => {
    const { database, role, address } = await applicationRole(target)
    await database.exec(`grant all on all tables in schema public to ${role};
      alter role ${role} set default_transaction_read_only = on`)
    expect(await errorOf(() => importTicket(address))).toMatchObject({
      code: 'NOT_CONNECTED',
      message: expect.stringContaining('is read-only'),
    })
  })
})
