import { expect, it } from 'vitest'
import type { DatabaseKind } from '../harness/index.ts'
import type { Blog, RelationMode } from './blog.ts'

const RACERS = 50
const raise = { increment: 1 }

type Write = (client: any, post: any, title: string) => Promise<boolean>
const counted = async (write: Promise<any>) => (await write).count === 1
const done = (write: Promise<unknown>) => write.then(() => true)
const where = ({ id }: any) => ({ id, version: 1 })
const nested = (client: any, post: any, posts: object) =>
  client.author.update({ where: { id: post.authorId }, data: { posts }, include: { posts: true } })

/** Each resolves to whether the caller was told that it had won. */
const WRITES: Record<string, Write> = {
  update: (client, post, title) =>
    done(client.post.update({ where: where(post), data: { title, version: raise } })),
  'update with a relation filter': (client, post, title) =>
    done(
      client.post.update({
        where: { ...where(post), author: { name: null } },
        data: { title, version: raise },
      }),
    ),
  'delete with include': (client, post) =>
    done(client.post.delete({ where: where(post), include: { author: true } })),
  'nested update': (client, post, title) =>
    done(nested(client, post, { update: { where: where(post), data: { title, version: raise } } })),
  updateMany: (client, post, title) =>
    counted(client.post.updateMany({ where: where(post), data: { title, version: raise } })),
  'updateMany with a relation filter': (client, post, title) =>
    counted(
      client.post.updateMany({
        where: { ...where(post), author: { name: null } },
        data: { title, version: raise },
      }),
    ),
  updateManyAndReturn: async (client, post, title) =>
    (await client.post.updateManyAndReturn({ where: where(post), data: { title, version: raise } }))
      .length === 1,
  'updateMany with a limit': (client, post, title) =>
    counted(client.post.updateMany({ where: where(post), data: { title, version: raise }, limit: 1 })),
  'nested updateMany with the version in its data': (client, post, title) =>
    done(nested(client, post, { updateMany: { where: { id: post.id }, data: { title, version: 1 } } })),
  'nested updateMany': async (client, post, title) =>
    (await nested(client, post, { updateMany: { where: where(post), data: { title, version: raise } } }))
      .posts[0].title === title,
}

export function raceCases(blog: () => Blog, kind: DatabaseKind, mode: RelationMode): void {
  /** Holds the row until several racers wait for it or for each other, and counts the winners. */
  async function winners(client: any, write: Write): Promise<number> {
    const { database, prisma } = blog()
    const post = await prisma.post.create({ data: { author: { create: {} } } })
    const gate = await database.connect()
    await gate.exec('begin')
    await gate.query(`select 1 from ${database.dialect.quote('Post')} where id = ? for update`, [post.id])
    const waiting =
      kind === 'postgres'
        ? `select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`
        : `select 1 from information_schema.processlist
           where db = database() and id <> connection_id() and lower(info) regexp '^(update|delete)|for update'`
    let settled = false
    const racers = Array.from({ length: RACERS }, (_, racer) => write(client, post, `racer ${racer}`))
    const outcomes = Promise.allSettled(racers).finally(() => {
      settled = true
    })
    while (!settled && (await database.query(waiting)).length < 3) await new Promise(setImmediate)
    await gate.exec('commit')
    await gate.close()
    const results = await outcomes
    if (client === prisma) {
      const codes = results.flatMap((result) => (result.status === 'rejected' ? result.reason.code : []))
      expect(
        codes.filter((code) => !['STALE_VERSION', 'NOT_FOUND', 'RETRY_TRANSACTION'].includes(code)),
      ).toEqual([])
    }
    return results.filter((result) => result.status === 'fulfilled' && result.value).length
  }

  const names = Object.keys(WRITES).filter((name) => kind === 'postgres' || name !== 'updateManyAndReturn')
  it.each(names)(`lets one of ${RACERS} racers win through %s`, async (name) => {
    expect(await winners(blog().prisma, WRITES[name]!)).toBe(1)
  })

  const lostByStock = [
    'delete with include',
    'nested update',
    'nested updateMany',
    ...(kind !== 'postgres' ? ['update'] : mode === 'foreignKeys' ? ['updateMany with a limit'] : []),
    ...(mode === 'prisma' ? ['updateMany'] : []),
  ]
  it.each(lostByStock)('shows that the stock client tells several that they won through %s', async (name) => {
    expect(await winners(blog().stock, WRITES[name]!)).toBeGreaterThan(1)
  })
}
