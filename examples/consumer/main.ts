import { type ChildProcess, execFileSync, fork } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { sql } from 'drizzle-orm'
import { keywright } from 'keywright/drizzle'
import { connect, type Message, shipments } from './schema.ts'

const feed: readonly Message[] = [
  { externalId: 'LGCY-A', route: 'Chennai to Rotterdam' },
  { externalId: 'LGCY-B', route: 'Santos to Antwerp' },
  { externalId: 'LGCY-C', route: 'Busan to Oakland' },
  { externalId: 'LGCY-A', route: 'Chennai to Hamburg' },
]

async function reply(worker: ChildProcess): Promise<string> {
  const [answer] = await Promise.race([once(worker, 'message'), once(worker, 'exit')])
  if (typeof answer !== 'string') throw new Error('A worker ended before it answered.')
  return answer
}

const folder = mkdtempSync(join(tmpdir(), 'keywright-consumer-'))
const url = `file:${join(folder, 'shipments.db')}`
const workers: ChildProcess[] = []
try {
  const db = connect(url)
  await db.run(sql`create table shipments (
    id text not null, version integer not null, route text not null, primary key (id, version))`)
  const command = fileURLToPath(new URL('../../entry/keywright.js', import.meta.url))
  execFileSync(process.execPath, [command, 'apply', 'setup', '--url', url, '--yes'], {
    cwd: folder,
    stdio: 'pipe',
  })

  workers.push(...feed.map(() => fork(new URL('./worker.ts', import.meta.url), [url])))
  await Promise.all(workers.map(reply))

  console.log(`${workers.length} workers each receive one message at the same instant:`)
  await Promise.all(
    workers.map(async (worker, index) => {
      worker.send(feed[index] as Message)
      console.log(`  worker ${index + 1}: ${await reply(worker)}`)
    }),
  )

  const kw = await keywright(db, { schema: { shipments } })
  console.log('\nStored:')
  for (const externalId of new Set(feed.map((message) => message.externalId))) {
    const { key } = await kw.keyMap('legacy', shipments).resolve(externalId)
    for (const { version, route } of await kw.revisions(shipments).history(key)) {
      console.log(`  ${externalId}  ${key}  v${version}  ${route}`)
    }
  }
  await kw.close()
} finally {
  for (const worker of workers) worker.kill()
  rmSync(folder, { recursive: true, force: true })
}
