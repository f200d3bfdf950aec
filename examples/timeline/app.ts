import { and, eq, gt } from 'drizzle-orm'
import type { LibSQLDatabase } from 'drizzle-orm/libsql'
import { Hono } from 'hono'
import { httpStatus, publicId, readBuckets } from 'keywright'
import { keywright } from 'keywright/drizzle'
import { buckets, createTweets, positions, tweets } from './schema.ts'

type Tweet = typeof tweets.$inferSelect

const PAGE_SIZE = 20
const MAX_BODY = 280
/** Paging ends here: a page reads back through empty months until it is full. */
const LAUNCH = new Date('2024-01-01')

export async function timeline(
  db: LibSQLDatabase,
  secret: string | undefined,
  now: () => Date = () => new Date(),
): Promise<Hono> {
  const tweetId = publicId({ bucket: buckets, position: positions }, { prefix: 'tweet', secrets: [secret] })
  await db.run(createTweets)
  const kw = await keywright(db, { schema: { tweets } })

  const show = ({ bucket, position, ...rest }: Tweet): object => ({
    id: tweetId.encode({ bucket, position }),
    ...rest,
  })

  /** A user's tweets that are older than the one at `after`, newest first. */
  async function page(userId: string, after: string | undefined): Promise<Tweet[]> {
    const newest = after ? positions.inspect(after).time : now()
    const months = buckets.between({ userId }, LAUNCH, new Date(newest.getTime() + 1))
    const read = (bucket: string, { limit = PAGE_SIZE }): Promise<Tweet[]> =>
      db
        .select()
        .from(tweets)
        .where(and(eq(tweets.bucket, bucket), after ? gt(tweets.position, after) : undefined))
        .orderBy(tweets.position)
        .limit(limit)
    const found: Tweet[] = []
    for await (const tweet of readBuckets(months, read, { limit: PAGE_SIZE })) found.push(tweet)
    return found
  }

  const app = new Hono()

  app.post('/users/:userId/tweets', async (c) => {
    const body = await c.req.text()
    if (!body || body.length > MAX_BODY) return c.json({ error: `Send 1 to ${MAX_BODY} characters.` }, 400)
    const at = now()
    const rows = await kw.withKeys(tweets, [
      { userId: c.req.param('userId'), at, body, position: positions.at(at) },
    ])
    const [tweet] = await db.insert(tweets).values(rows).returning()
    return c.json(show(tweet as Tweet), 201)
  })

  app.get('/users/:userId/tweets', async (c) => {
    const after = c.req.query('after')
    const found = await page(c.req.param('userId'), after && tweetId.decode(after).position)
    return c.json(found.map(show))
  })

  app.get('/tweets/:id', async (c) => {
    const { bucket, position } = tweetId.decode(c.req.param('id'))
    const [tweet] = await db
      .select()
      .from(tweets)
      .where(and(eq(tweets.bucket, bucket), eq(tweets.position, position)))
    return tweet ? c.json(show(tweet)) : c.notFound()
  })

  app.onError((error, c) => {
    const status = httpStatus(error)
    if (status) return c.json({ error: error.message }, status)
    console.error(error)
    return c.json({ error: 'Internal error.' }, 500)
  })

  return app
}
