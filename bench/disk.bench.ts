// Compares the disk that a plan estimates with the most that the database's files grow while the change runs. It runs
// on SQLite and on each server that the environment names, whose data folder this user must be able to read.
// Options: --parents (default 100000), which have three children each; --change, a part of the changes to run.
import { execFile } from 'node:child_process'
import { readdirSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs, promisify } from 'node:util'
import { createDatabase, type Database } from '../test/harness/databases/database.ts'
import { serverUrl } from '../test/harness/databases/server-url.ts'
import { type DatabaseKind, databaseKinds, isServer } from '../test/harness/selection.ts'

const { values } = parseArgs({
  options: { parents: { type: 'string', default: '100000' }, change: { type: 'string', default: '' } },
  strict: false,
})
const parents: number = Number(values.parents)
if (!Number.isSafeInteger(parents) || parents < 10)
  throw new Error('--parents takes a whole number of at least 10.')

const COMMAND: string = fileURLToPath(new URL('../packages/cli/bin/keywright.js', import.meta.url))
const SAMPLE_EVERY_MS = 10
const CHANGES: readonly string[] = [
  'widen parents',
  'rekey parents --to tsid',
  'rekey parents --to typeid("p")',
  'add-key parents --column uid --to uuidv7',
  'composite-key parents --columns tenant_id,id --fill tenant_id=1',
]
const ANALYZE = { postgres: 'vacuum analyze', mysql: 'analyze table parents, children', sqlite: 'analyze' }

async function load(database: Database): Promise<void> {
  const digit = `(${[...'0123456789'].map((each) => `select ${each} as d`).join(' union all ')})`
  const places = [...Array(String(parents - 1).length).keys()]
  const number = places.map((place) => `${10 ** place} * d${place}.d`).join(' + ')
  const digits = places.map((place) => `${digit} as d${place}`).join(', ')
  const text = `'${'x'.repeat(40)}'`
  await database.exec(`create table parents (id int primary key, name varchar(50) not null);
    create table children (id int primary key, parent_id int not null, name varchar(50) not null,
      foreign key (parent_id) references parents (id));
    create index children_parent on children (parent_id);
    insert into parents select n + 1, ${text} from (select ${number} as n from ${digits}) as numbers where n < ${parents} order by n;
    insert into children select 3 * id + d, id, name from parents, ${digit} as turn where d < 3 order by 1`)
  await database.exec(ANALYZE[database.dialect.name])
}

/** The folder that holds this database's tables, and none of a server's logs. */
async function folderOf({ file, name, dialect, query }: Database): Promise<string> {
  if (file) return dirname(file)
  const [place] =
    dialect.name === 'postgres'
      ? await query(`select current_setting('data_directory') as root, 'base/' || oid as folder
          from pg_database where datname = current_database()`)
      : await query(`select @@datadir as root, '${name}' as folder`)
  return join(place?.root, place?.folder)
}

function bytesIn(folder: string): number {
  const sizes = readdirSync(folder).map(
    (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size,
  )
  return sizes.reduce((sum: number, size = 0) => sum + size, 0)
}

async function keywright({ url }: Database, args: string): Promise<{ disk?: { extraBytes: number } }> {
  const command = [COMMAND, ...args.split(' '), '--url', url, '--orm', 'sql', '--yes', '--json']
  return JSON.parse((await promisify(execFile)(process.execPath, command)).stdout)
}

async function measure(kind: DatabaseKind, change: string): Promise<Record<string, string> | undefined> {
  const database = await createDatabase(kind)
  let sampler: NodeJS.Timeout | undefined
  try {
    await load(database)
    const folder = await folderOf(database)
    const before = bytesIn(folder)
    let peak = before
    sampler = setInterval(() => {
      peak = Math.max(peak, bytesIn(folder))
    }, SAMPLE_EVERY_MS)
    const { disk } = await keywright(database, `apply ${change}`)
    if (change.endsWith('--online')) await keywright(database, 'finish')
    if (!disk) return undefined
    const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1)
    return {
      'estimate MB': megabytes(disk.extraBytes),
      'measured MB': megabytes(peak - before),
      ratio: (disk.extraBytes / (peak - before)).toFixed(2),
    }
  } finally {
    clearInterval(sampler)
    await database.drop()
  }
}

for (const kind of databaseKinds.filter((each) => each !== 'pglite')) {
  if (isServer(kind) && !(await serverUrl(kind))) continue
  const online = isServer(kind) ? CHANGES.map((change) => `${change} --online`) : []
  const results: Record<string, Record<string, string> | undefined> = {}
  const chosen = [...CHANGES, ...online].filter((change) => change.includes(String(values.change)))
  for (const change of chosen) results[change] = await measure(kind, change)
  console.log(`${kind}: ${parents} parents and ${3 * parents} children`)
  console.table(results)
}
