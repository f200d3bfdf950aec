import { serve } from '@hono/node-server'
import { app } from './app.js'
import { createTables } from './database.js'

await createTables()
serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(process.env.PORT ?? 3000) }, ({ port }) => {
  console.log(`Listening on http://127.0.0.1:${port}`)
})
