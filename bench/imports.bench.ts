// What an adapter adds to a cold start: a new process imports an ORM as an application does, alone or with Keywright.
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { cacheFolder } from '../test/harness/folders.ts'
import { generated } from '../test/harness/orms/prisma-generate.ts'
import { quantile } from './harness/timing.ts'
import { VERDICT_HEADS, verdictOf } from './harness/verdict.ts'
import { SCHEMA } from './orms/prisma.ts'

const AT_MOST = 1.15

const { values: flags } = parseArgs({
  options: { rounds: { type: 'string', default: '15' }, row: { type: 'string', default: '' } },
  strict: false,
})

interface Imports {
  readonly orm: readonly string[]
  readonly keywright: readonly string[]
}

const { folder: prismaOutput } = await generated(SCHEMA)

const APPLICATIONS: Readonly<Record<string, Imports>> = {
  Drizzle: {
    orm: ['drizzle-orm', 'drizzle-orm/pg-core', 'drizzle-orm/node-postgres'],
    keywright: ['keywright', 'keywright/drizzle', 'keywright/drizzle/pg'],
  },
  TypeORM: { orm: ['typeorm', 'pg'], keywright: ['keywright', 'keywright/typeorm'] },
  Prisma: {
    orm: [join(prismaOutput, 'client/index.js'), '@prisma/adapter-pg'],
    keywright: ['keywright/prisma'],
  },
}

const LOADERS: Readonly<Record<string, { extension: string; load(quoted: string): string }>> = {
  import: { extension: 'mjs', load: (quoted) => `import ${quoted}` },
  require: { extension: 'cjs', load: (quoted) => `require(${quoted})` },
}

/** Writes a program that loads `modules` and prints the milliseconds that this took, without Node's own start. */
function programOf(name: string, loader: string, modules: readonly string[]): string {
  const { extension, load } = LOADERS[loader] as (typeof LOADERS)[string]
  const path = (part: string): string => join(cacheFolder('bench-imports'), `${name}-${part}.${extension}`)
  writeFileSync(path('imports'), modules.map((module) => load(JSON.stringify(module))).join('\n'))
  const loading = `${loader === 'import' ? 'await ' : ''}${loader}('./${name}-imports.${extension}')`
  writeFileSync(
    path('main'),
    `const start = performance.now()\n${loading}\nconst ms = performance.now() - start\nconsole.log(String(ms))`,
  )
  return path('main')
}

function timeMs(program: string): number {
  return Number(execFileSync(process.execPath, [program], { encoding: 'utf8' }))
}

function compare(name: string, ours: string, bare: string): void {
  // The first run reads the files from disk.
  timeMs(ours)
  const rounds = Array.from({ length: Number(flags.rounds) }, (_, round) =>
    round % 2 === 0 ? { ours: timeMs(ours), bare: timeMs(bare) } : { bare: timeMs(bare), ours: timeMs(ours) },
  )
  const median = (side: 'ours' | 'bare'): string =>
    quantile(
      rounds.map((round) => round[side]),
      0.5,
    ).toFixed(0)
  const ratios = rounds.map((round) => round.ours / round.bare)
  const times = `keywright ${median('ours')}, bare ${median('bare')}`
  console.log(`| ${name} | ${times} | ${verdictOf(ratios, 'long', AT_MOST)} |`)
}

console.log(`Node ${process.version}, median of ${flags.rounds} rounds\n`)
console.log(`| Loading | ms | ${VERDICT_HEADS.long} |\n|---|---|---|---|`)
for (const [orm, imports] of Object.entries(APPLICATIONS)) {
  for (const loader of Object.keys(LOADERS)) {
    const name = `${orm}, by ${loader}`
    if (!new RegExp(String(flags.row), 'i').test(name)) continue
    const ours = programOf(`${orm}-keywright`, loader, [...imports.orm, ...imports.keywright])
    compare(name, ours, programOf(`${orm}-bare`, loader, imports.orm))
  }
}
