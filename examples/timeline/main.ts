import { serve } from '@hono/node-server'
import { drizzle } from 'drizzle-orm/libsql'
import { timeline } from './app.ts'

const app = await timeline(drizzle(process.env.DATABASE_URL ?? ':memory:'), process.env.ID_SECRET)

serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(process.env.PORT ?? 3000) }, ({ port }) => {
  console.log(`Listening on http://127.0.0.1:${port}`)
})
