import { type Context, Hono } from 'hono'
import { HTTPException } from 'hono/http-exception'
import { etag, httpStatus, ifMatch } from 'keywright'
import type { Keywright } from 'keywright/typeorm'
import type { DataSource } from 'typeorm'
import { Note, noteIds } from './note.ts'

/** Notes over HTTP. A client sends back the ETag that it read, and so never overwrites a newer text. */
export function notesApp(dataSource: DataSource, kw: Keywright): Hono {
  const notes = dataSource.getRepository(Note)
  const app = new Hono()

  app.post('/notes', async (c) => {
    const note = await notes.save({ text: await textOf(c) })
    return c.json(note, 201, { ETag: etag(note.version), Location: `/notes/${note.id}` })
  })

  app.get('/notes/:id', async (c) => {
    const note = await notes.findOneBy({ id: noteIds.parse(c.req.param('id')) })
    return note ? c.json(note, 200, { ETag: etag(note.version) }) : c.json({ error: 'No such note.' }, 404)
  })

  app.put('/notes/:id', async (c) => {
    // TypeORM's own save() checks the version.
    const note = await notes.save({ ...expectedOf(c), text: await textOf(c) })
    return c.json(note, 200, { ETag: etag(note.version) })
  })

  app.delete('/notes/:id', async (c) => {
    // So does the handle, without reading the row first.
    await kw.remove(Note, expectedOf(c))
    return c.body(null, 204)
  })

  app.onError((error, c) => {
    const status = error instanceof HTTPException ? error.status : httpStatus(error)
    if (status) return c.json({ error: error.message }, status)
    console.error(error)
    return c.json({ error: 'Internal error.' }, 500)
  })
  return app
}

function expectedOf(c: Context): Pick<Note, 'id' | 'version'> {
  return { id: noteIds.parse(c.req.param('id')), version: ifMatch(c.req.header('If-Match')) }
}

async function textOf(c: Context): Promise<string> {
  const body: { text?: unknown } | null = await c.req.json().catch(() => null)
  if (typeof body?.text === 'string') return body.text
  throw new HTTPException(400, { message: 'Send JSON such as { "text": "Hello" }.' })
}
