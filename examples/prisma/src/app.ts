import { type Context, Hono } from 'hono'
import { HTTPException } from 'hono/http-exception'
import { etag, httpStatus, ifMatch, typeid } from 'keywright'
import { z } from 'zod'
import { prisma } from './database.js'

const listIds = typeid('list')
const listBody = z.object({ title: z.string(), items: z.array(z.string()) })
const include = { items: { orderBy: { id: 'asc' } } } as const

async function readList(context: Context): Promise<{ title: string; items: { text: string }[] }> {
  const { data } = listBody.safeParse(await context.req.json().catch(() => undefined))
  if (!data) throw new HTTPException(400, { message: 'Send { "title": "...", "items": ["..."] }.' })
  return { title: data.title, items: data.items.map((text) => ({ text })) }
}

/** The list in the path, at the version that the client last saw. */
function expected(context: Context): { id: string; version: number } {
  return { id: listIds.parse(context.req.param('id')), version: ifMatch(context.req.header('If-Match')) }
}

export const app: Hono = new Hono()

app.post('/lists', async (context) => {
  const { title, items } = await readList(context)
  const list = await prisma.list.create({ data: { title, items: { create: items } }, include })
  return context.json(list, 201, { ETag: etag(list.version) })
})

app.get('/lists/:id', async (context) => {
  const list = await prisma.list.findUnique({
    where: { id: listIds.parse(context.req.param('id')) },
    include,
  })
  return list ? context.json(list, 200, { ETag: etag(list.version) }) : context.notFound()
})

// Of two people who edit one list, the second gets 412, and the items stay as the first left them.
app.put('/lists/:id', async (context) => {
  const { title, items } = await readList(context)
  const data = { title, items: { deleteMany: {}, create: items } }
  const list = await prisma.list.update({ where: expected(context), data, include })
  return context.json(list, 200, { ETag: etag(list.version) })
})

app.delete('/lists/:id', async (context) => {
  await prisma.list.delete({ where: expected(context) })
  return context.body(null, 204)
})

app.onError((error, context) => {
  if (error instanceof HTTPException) return error.getResponse()
  const status = httpStatus(error)
  if (status) return context.json({ error: error.message }, status)
  console.error(error)
  return context.json({ error: 'Internal error' }, 500)
})
