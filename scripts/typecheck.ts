// Type-checks whatever the build does not: examples, benchmarks, scripts and type tests.
import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { root } from '../test/harness/folders.ts'
import { prismaGenerate } from '../test/harness/orms/prisma-generate.ts'
import { prisma8 } from '../test/harness/orms/prisma8-command.ts'

async function passes(project: string): Promise<boolean> {
  const schema = ['schema.prisma', 'prisma/schema.prisma'].find((file) =>
    existsSync(join(root, project, file)),
  )
  if (schema) await prismaGenerate(join(root, project), schema)
  if (existsSync(join(root, project, 'src/contract.prisma')))
    await prisma8(join(root, project), 'contract emit')
  const config = join(project, 'tsconfig.json')
  const command = [join(root, 'node_modules/typescript/bin/tsc'), '--noEmit', '--project', config]
  const { status } = spawnSync(process.execPath, command, { cwd: root, stdio: 'inherit' })
  console.log(`${status === 0 ? 'ok' : 'FAILED'} ${config}`)
  return status === 0
}

const examples: string[] = readdirSync(join(root, 'examples'))
  .map((name) => join('examples', name))
  .filter((folder) => existsSync(join(root, folder, 'tsconfig.json')))

for (const project of ['.', ...examples]) {
  if (!(await passes(project))) process.exitCode = 1
}
