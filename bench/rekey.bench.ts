// Re-keys a parent table and three times as many children to TSIDs, by `keywright apply` and by hand-written SQL,
// on each of PostgreSQL and MariaDB that the environment names. Options: --parents (default 1000000).
import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { parseArgs, promisify } from 'node:util'
import { createDatabase, type Database } from '../test/harness/databases/database.ts'
import { serverUrl, URL_VARIABLE } from '../test/harness/databases/server-url.ts'
import { SCRIPTS } from './rekey/by-hand.ts'

type Kind = keyof typeof SCRIPTS

const { values } = parseArgs({ options: { parents: { type: 'string', default: '1000000' } }, strict: false })
const parents: number = Number(values.parents)
if (!Number.isSafeInteger(parents) || parents < 10)
  throw new Error('--parents takes a whole number of at least 10.')

const COMMAND: string = fileURLToPath(new URL('../packages/cli/bin/keywright.js', import.meta.url))
const REPORT_MEMORY = `data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))`
const REKEY = 'apply rekey parents --to tsid --orm sql --yes'
const COUNT_LINKS =
  'select count(*) as links from children c join parents p on p.id = c.parent_id and p.name = c.name where p.id > 4294967296'

/** Seconds that `rekey` takes on a new database, once its result is known to be right. */
async function time(kind: Kind, size: number, rekey: (database: Database) => Promise<void>): Promise<number> {
  const database = await createDatabase(kind)
  try {
    await database.setUp()
    for (const script of SCRIPTS[kind].load(size)) await database.exec(script)
    const start = performance.now()
    await rekey(database)
    const seconds = (performance.now() - start) / 1000
    const [row] = await database.query(COUNT_LINKS)
    if (row?.links !== 3 * size)
      throw new Error(`Only ${row?.links} of ${3 * size} children kept their parent.`)
    return seconds
  } finally {
    await database.drop()
  }
}

async function measure(kind: Kind): Promise<void> {
  let peakKb = 0
  async function byCommand({ url }: Database): Promise<void> {
    const args = ['--import', REPORT_MEMORY, COMMAND, ...REKEY.split(' '), '--url', url]
    const { stderr } = await promisify(execFile)(process.execPath, args)
    peakKb = Math.max(peakKb, Number(/^peak (\d+)/m.exec(stderr)?.[1]))
  }

  const tenth = await time(kind, Math.round(parents / 10), byCommand)
  const full = await time(kind, parents, byCommand)
  const byHand = await time(kind, parents, (database: Database) => database.exec(SCRIPTS[kind].byHand))

  console.log(`${kind}: ${parents} parents and ${3 * parents} children`)
  console.log(`keywright apply     ${full.toFixed(1)} s`)
  console.log(`hand-written SQL    ${byHand.toFixed(1)} s`)
  console.log(`ratio               ${(full / byHand).toFixed(2)} (target: at most 1)`)
  console.log(`against a tenth     ${(full / tenth).toFixed(1)} times as long (target: at most 11)`)
  console.log(`peak memory         ${Math.round(peakKb / 1024)} MB (target: under 200)`)
}

// The throw-away servers that tests start do not sync to disk, so a server must be given.
const kinds: Kind[] = []
for (const kind of Object.keys(SCRIPTS) as Kind[]) if (await serverUrl(kind)) kinds.push(kind)
if (kinds.length === 0)
  throw new Error(`Set ${URL_VARIABLE.postgres} or ${URL_VARIABLE.mariadb} to a server's URL.`)
for (const kind of kinds) await measure(kind)
