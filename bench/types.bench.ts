// Type-checks an application of many models per ORM, without Keywright and with it.
import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { cacheFolder, root } from '../test/harness/folders.ts'
import { prismaGenerate } from '../test/harness/orms/prisma-generate.ts'
import { versionOf } from '../test/harness/versions.ts'
import { APPLICATIONS, type Application } from './harness/typed-applications.ts'

const TARGET: number = 1.2

const { values: flags } = parseArgs({
  options: {
    models: { type: 'string', default: '100' },
    rounds: { type: 'string', default: '7' },
    row: { type: 'string', default: '' },
    // Processor time varies less than the wall clock on a busy machine. Needs Linux.
    cpu: { type: 'boolean', default: false },
  },
})

function positive(name: 'models' | 'rounds'): number {
  const value = Number(flags[name])
  if (Number.isInteger(value) && value >= (name === 'models' ? 2 : 1)) return value
  throw new Error(`--${name} takes a positive integer, and there must be two models.`)
}

async function write(name: string, application: Application, keywright: boolean): Promise<string> {
  const folder = join(cacheFolder('types'), `${name}-${keywright ? 'with' : 'without'}`)
  rmSync(folder, { recursive: true, force: true })
  mkdirSync(folder)
  const files = application(
    Array.from({ length: positive('models') }, (_, at) => at),
    keywright,
  )
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    experimentalDecorators: true,
  }
  files['tsconfig.json'] = JSON.stringify({ compilerOptions, files: ['app.ts'] })
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text)
  if (files['schema.prisma']) await prismaGenerate(folder)
  return folder
}

/** This process's finished children, in Linux's ticks of 10 ms. */
function childrenMs(): number {
  const [user, system] =
    readFileSync('/proc/self/stat', 'utf8').split(') ')[1]?.split(' ').slice(13, 15) ?? []
  return (Number(user) + Number(system)) * 10
}

const nowMs = (): number => (flags.cpu ? childrenMs() : performance.now())

/** Throws if the application has a type error. */
function checkMs(folder: string): number {
  const start = nowMs()
  execFileSync(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), '--project', folder], {
    stdio: 'inherit',
  })
  return nowMs() - start
}

console.log(
  `TypeScript ${versionOf('typescript')}, ${positive('models')} models, best of ${positive('rounds')} rounds, ${flags.cpu ? 'processor' : 'wall'} time\n`,
)
console.log('| ORM | Without, ms | With, ms | Ratio | Target | |\n|---|---|---|---|---|---|')
for (const [name, application] of Object.entries(APPLICATIONS)) {
  if (!name.toLowerCase().includes(flags.row.toLowerCase())) continue
  const [plain, keyed] = [await write(name, application, false), await write(name, application, true)]
  let [without, using] = [Infinity, Infinity]
  for (let round = 0; round < positive('rounds'); round++) {
    without = Math.min(without, checkMs(plain))
    using = Math.min(using, checkMs(keyed))
  }
  const ratio = using / without
  const cells = [
    name,
    without.toFixed(0),
    using.toFixed(0),
    ratio.toFixed(2),
    TARGET.toFixed(2),
    ratio <= TARGET ? 'met' : 'MISSED',
  ]
  console.log(`| ${cells.join(' | ')} |`)
}
