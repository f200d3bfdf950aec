import { spawnSync } from 'node:child_process'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'

const modules: string = fileURLToPath(new URL('../node_modules', import.meta.url))

/** Runs `prisma generate` in a schema's project. Throws with Prisma's output. */
export function prismaGenerate(project: string, schema: string): void {
  const command = [join(modules, 'prisma/build/index.js'), 'generate', '--schema', schema]
  const { status, stdout, stderr } = spawnSync(process.execPath, command, {
    cwd: project,
    encoding: 'utf8',
    env: {
      ...process.env,
      PATH: join(modules, '.bin') + delimiter + process.env.PATH,
      CHECKPOINT_DISABLE: '1',
      // Generating never runs the schema engine, but Prisma would download it unless some file is named.
      PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
    },
  })
  if (status !== 0) throw new Error(`prisma generate failed for ${schema}:\n${stdout}${stderr}`)
}
