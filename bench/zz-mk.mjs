import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { drizzle } from 'drizzle-orm/better-sqlite3'
import { sqliteTable, text } from 'drizzle-orm/sqlite-core'
import { hilo, tsid, uuidv7, appId, localId } from 'keywright'
import { keywright } from 'keywright/drizzle'
import { key } from 'keywright/drizzle/sqlite'
const f = '/tmp/dev/f1.db'; rmSync(f, { force: true })
const db = drizzle(f)
db.$client.exec(`create table users (id integer primary key, name text); insert into users values (1, 'Ada'), (2, 'Grace'); create table items (id integer primary key autoincrement); insert into items values (7);`)
for (const c of ['adopt items --to hilo', 'rekey users --to tsid({nodeBits:2})']) console.log(execFileSync('node', ['/tmp/kw/lead/packages/cli/bin/keywright.js', 'apply', ...c.split(' '), '--yes', '--url', 'file:' + f, '--orm', 'sql'], { cwd: '/tmp/dev' }).toString().slice(-200))
const users = sqliteTable('users', { id: key(tsid({ nodeBits: 2 })).primaryKey(), name: text() }), items = sqliteTable('items', { id: key(hilo()).primaryKey() })
const kw = await keywright(db, { schema: { users, items } })
await db.insert(items).values({})
console.log(await kw.keyMap('legacy', uuidv7()).resolveMany(['LGCY-A', ['crm', 'é']]))
await kw.close()
