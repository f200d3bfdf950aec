import { fileURLToPath } from 'node:url'
import { serve } from '@hono/node-server'
import { contactsApp } from './app.ts'

const { app } = await contactsApp(fileURLToPath(new URL('contacts.db', import.meta.url)))

serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(process.env.PORT ?? 3000) }, ({ port }) => {
  console.log(`Open http://127.0.0.1:${port}`)
})
