// Type-checks whatever the build does not: examples, benchmarks, scripts and type tests.
import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { prismaGenerate } from './prisma-generate.ts'

const root: string = fileURLToPath(new URL('..', import.meta.url))

function passes(project: string): boolean {
  const schema = ['schema.prisma', 'prisma/schema.prisma'].find((file) =>
    existsSync(join(root, project, file)),
  )
  if (schema) prismaGenerate(join(root, project), schema)
  const config = join(project, 'tsconfig.json')
  const command = [join(root, 'node_modules/typescript/bin/tsc'), '--noEmit', '--project', config]
  const { status } = spawnSync(process.execPath, command, { cwd: root, stdio: 'inherit' })
  console.log(`${status === 0 ? 'ok' : 'FAILED'} ${config}`)
  return status === 0
}

const examples: string[] = readdirSync(join(root, 'examples'))
  .map((name) => join('examples', name))
  .filter((folder) => existsSync(join(root, folder, 'tsconfig.json')))

if (!['.', ...examples].map(passes).every(Boolean)) process.exitCode = 1
