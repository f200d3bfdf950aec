import { serve } from '@hono/node-server'
import { keywright } from 'keywright/typeorm'
import { DataSource } from 'typeorm'
import { PGliteDriver } from 'typeorm-pglite'
import { notesApp } from './app.ts'
import { Note } from './note.ts'

const dataSource = new DataSource({
  type: 'postgres',
  driver: new PGliteDriver().driver,
  entities: [Note],
  // The database lives in memory. One that lasts gets migrations instead.
  synchronize: true,
})
await dataSource.initialize()
const kw = await keywright(dataSource)

const { fetch } = notesApp(dataSource, kw)
serve({ fetch, hostname: '127.0.0.1', port: Number(process.env.PORT ?? 3000) }, ({ port }) => {
  console.log(`Listening on http://127.0.0.1:${port}`)
})
