// Generates the client and Keywright's code, then starts the service, which imports both.
import { execFileSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'

const prisma: string = createRequire(import.meta.url).resolve('prisma/build/index.js')
const schema: string = fileURLToPath(new URL('prisma/schema.prisma', import.meta.url))

execFileSync(process.execPath, [prisma, 'generate', '--schema', schema], {
  // Generating never runs the schema engine, but would stop to download a missing one.
  env: { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, ...process.env },
  stdio: ['ignore', 'ignore', 'inherit'],
})
await import('./src/main.js')
