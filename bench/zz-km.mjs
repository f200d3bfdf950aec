import { drizzle } from 'drizzle-orm/node-postgres'
import { uuidv7 } from 'keywright'
import { keywright } from 'keywright/drizzle'
import pg from 'pg'
const c = new pg.Client('postgres://root@127.0.0.1:5432/kwdev'); await c.connect(); await c.query('set synchronous_commit=on')
await c.query('create table if not exists guarded (external text primary key, key uuid not null unique)')
const q = c.query.bind(c); let t = {}
c.query = async (a, b) => { const s = performance.now(); const r = await q(a, b); const k = (a.text ?? a).trim().slice(0, 6); t[k] = (t[k] ?? 0) + performance.now() - s; return r }
const kw = await keywright(drizzle(c), { schema: {} }); const keys = uuidv7()
const ids = Array.from({ length: 10000 }, (_, at) => `LGCY-${at}`)
for (let r = 0; r < 30; r++) { await q('truncate guarded, keywright_key_maps'); t = {}; let s = performance.now(); await kw.keyMap('bulk-' + r, keys).resolveMany(ids); const ours = performance.now() - s
 s = performance.now(); await q(`insert into guarded select * from unnest($1::text[], $2::uuid[]) on conflict (external) do update set external = excluded.external returning external, key`, [ids, ids.map(() => keys.next())])
 console.log(ours.toFixed(0), JSON.stringify(t, (k, v) => typeof v == 'number' ? +v.toFixed(0) : v), (performance.now() - s).toFixed(0)) }
await c.end()
