import { on } from 'node:events'
import { keywright } from 'keywright/drizzle'
import { connect, type Message, shipments } from './schema.ts'

const db = connect(process.argv[2] as string)
const kw = await keywright(db, { schema: { shipments } })
const legacy = kw.keyMap('legacy', shipments)
const log = kw.revisions(shipments)

/** Stores a message under the one key of its external id, as that key's next version. */
function consume({ externalId, route }: Message): Promise<string> {
  return db.transaction(async (tx) => {
    const { key, created } = await legacy.resolve(externalId, { tx })
    const { version } = await log.append({ id: key, route }, { tx })
    return `${externalId} -> ${key} (${created ? 'new' : 'known'}), version ${version}`
  })
}

const messages = on(process, 'message')
process.send?.('ready')
for await (const [message] of messages) process.send?.(await consume(message))
