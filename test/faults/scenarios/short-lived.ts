import { join } from 'node:path'
import { build } from 'esbuild'
import { describe, expect, it } from 'vitest'
import { node } from '../../cli/run.ts'
import { cacheFolder, root } from '../../harness/folders.ts'
import { NODE_FLAGS } from '../../harness/node-flags.ts'
import { type OrmName, orms } from '../../harness/selection.ts'
import { sized } from '../form.ts'
import type { Event } from '../history.ts'
import { ask } from '../servers/daemon.ts'
import { startPgBouncer } from '../servers/pgbouncer.ts'
import { Postgres } from '../servers/postgres.ts'
import { targetOf } from '../workload/fleet.ts'
import { errorsIn, expectSound } from '../workload/tables.ts'

const PROCESSES = sized(8, 1000)
const AT_ONCE = 4
/** Drizzle starts fastest, so each of the others gets only one turn in this many. */
const TURNS = sized(8, 9)
/** Nothing runs for long enough to repay optimising it. */
const FLAGS = [...NODE_FLAGS, '--max-lazy', '--no-opt', '--single-threaded-gc', '--min-semi-space-size=16']

/** One file, as a serverless function is deployed. Only Drizzle can be bundled with its packages. */
async function bundle(orm: OrmName) {
  const outfile = join(cacheFolder('faults'), `${orm}.mjs`)
  const contents = `
    import { invoke } from './test/faults/workload/invocation.ts'
    import { fixture } from './test/harness/orms/${orm}.ts'
    await invoke(fixture)`
  const unused = ['postgres-js', 'pglite', 'mysql2', 'better-sqlite3', 'libsql']
  await build({
    stdin: { contents, resolveDir: root },
    outfile,
    bundle: true,
    minifyWhitespace: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    packages: orm === 'drizzle' ? 'bundle' : 'external',
    external: ['pg-native', ...unused.map((driver) => `drizzle-orm/${driver}`)],
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url)" },
  })
  return outfile
}

describe(`${PROCESSES} short-lived processes behind PgBouncer`, () => {
  it('keep every promise, though every other one is killed with its leases', async () => {
    const database = await startPgBouncer(await Postgres.primary())
    const files = await Promise.all(orms.map(bundle))
    const history: Event[] = []
    const runs = orms.map(() => 0)
    let started = 0
    let doc = 1
    const lane = async () => {
      while (started < PROCESSES) {
        const index = started++
        const turn = index % TURNS < orms.length ? index % TURNS : 0
        const killed = index % 2 === 1
        const input = { target: targetOf(orms[turn]!, database), database, writer: `p${index}`, doc, killed }
        const { stdout, stderr, status } = await node(root, [...FLAGS, files[turn]!, JSON.stringify(input)])
        expect(status, stderr).toBe(killed ? null : 0)
        const report = JSON.parse(stdout)
        history.push(...report.events)
        doc = Math.max(doc, report.doc)
        runs[turn]!++
        if (index % 100 === 99) console.log(`${index + 1} processes`)
      }
    }
    const lanes = Array.from({ length: AT_ONCE }, lane)
    await Promise.all(lanes).finally(() => {
      started = PROCESSES
      return Promise.allSettled(lanes)
    })
    console.log(`${PROCESSES} processes: ${orms.map((orm, at) => `${runs[at]} with ${orm}`).join(', ')}`)
    // The snowflakes have two nodes, and each killed process leaves its window behind.
    const lead = 'select max(reserved_until_ms) / 1000 - extract(epoch from now())::bigint as seconds'
    const [{ seconds }] = (await ask(database, `${lead} from keywright_nodes`)) as [any]
    console.log(`The last window ends ${seconds} seconds ahead`)
    expect(seconds).toBeLessThanOrEqual(180)
    await expectSound(history, database)
    expect(errorsIn(history)).toEqual([])
  })
})
