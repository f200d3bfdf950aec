// Changes the key of a parent table while writers insert, update and delete: online, and then by a plain
// `alter table` under the same load. It fails if a write is lost, a link is wrong, a statement fails that should not,
// or the catalog afterwards is not the locking change's. It runs on each server that KEYWRIGHT_TEST_POSTGRES_URL and
// KEYWRIGHT_TEST_MYSQL_URL name: a throw-away one does not sync to disk, which would flatter whatever commits often.
// Options: --parents (default 1000000), --partitions of the children on PostgreSQL (default 12, or 0), --writers
// (default 4), --change (default: all five) and --beside (default: alter,pt-osc). The last two take lists, or "none".
import { parseArgs } from 'node:util'
import { dialects } from '@keywright/sql/internal'
import { serverUrl, URL_VARIABLE } from '../test/harness/databases/server-url.ts'
import { DIALECT_OF, type ServerKind } from '../test/harness/selection.ts'
import { CHANGES, type ChangeName, OLD } from '../test/migrate/online/support/families.ts'
import { changeOn, FLAVOURS } from '../test/migrate/online/support/flavours.ts'
import { Load } from '../test/migrate/online/support/writers.ts'
import { schemaOf } from '../test/migrate/support/oracle.ts'
import type { Session } from '../test/migrate/support/session.ts'
import { type Copy, type WithCopy, withCopies, withDatabase } from './copies.ts'
import { keywright } from './online/command.ts'
import { compareOneTable } from './online/one-table.ts'
import { alterPlainly } from './online/plain-alter.ts'
import { failOn, type OnStep, type Stretch, show, timed } from './online/stretch.ts'

const PEERS = ['alter', 'pt-osc'] as const

const { values } = parseArgs({
  options: {
    parents: { type: 'string', default: '1000000' },
    partitions: { type: 'string', default: '12' },
    change: { type: 'string', default: Object.keys(CHANGES).join() },
    beside: { type: 'string', default: PEERS.join() },
    writers: { type: 'string', default: '4' },
  },
  strict: false,
})

function wholeNumber(option: 'parents' | 'partitions' | 'writers', least: number, most: number): number {
  const value = Number(values[option])
  if (Number.isInteger(value) && value >= least && value <= most) return value
  throw new Error(`--${option} takes a whole number from ${least} to ${most}.`)
}

function listOf<Name extends string>(option: 'change' | 'beside', known: readonly Name[]): Name[] {
  const given = values[option] === 'none' ? [] : (String(values[option]).split(',') as Name[])
  if (given.every((name) => known.includes(name))) return given
  throw new Error(`--${option} takes ${known.join(', ')} or none.`)
}

const FEWEST_PARENTS = 1000
const parents: number = wholeNumber('parents', FEWEST_PARENTS, 100_000_000)
const partitions: number = wholeNumber('partitions', 0, 1000)
const writers: number = wholeNumber('writers', 1, 50)
const names: ChangeName[] = listOf('change', Object.keys(CHANGES) as ChangeName[])
const peers: string[] = listOf('beside', PEERS)

const PAUSE_MS = 10
/** How the command announces that step. */
const CUT_OVER = /\] (Cuts over|Swaps)\b/
/** For the slowest statement, and for the cut-over. */
const TARGET_MS: Record<ServerKind, number> = { postgres: 100, mariadb: 300, mysql: 300 }

/** On PostgreSQL without the order of columns, where one that is replaced moves to the end. */
async function catalogOf(database: Copy): Promise<string[]> {
  const dialect = dialects[DIALECT_OF[database.kind]]
  const rows = async (sql: string): Promise<unknown[][]> => (await database.query(sql)).map(Object.values)
  const lines = await schemaOf({
    dialect: dialect.name,
    database: { ...database, dialect },
    rows,
  } as unknown as Session)
  return lines.map((line: string): string => line.replace(/^(column \S+) \d+/, '$1'))
}

/** The lines that only one of the two catalogs has. The locking change's does not depend on the number of rows. */
async function differenceFromLocking(kind: ServerKind, changed: Copy, args: string): Promise<string[]> {
  const locking = await withDatabase(kind, async (small: Copy): Promise<string[]> => {
    await small.exec(FLAVOURS[kind].script(FEWEST_PARENTS, partitions))
    await keywright(small, `apply ${args}`)
    return catalogOf(small)
  })
  const online = await catalogOf(changed)
  return [
    ...online.filter((line) => !locking.includes(line)).map((line) => `only online: ${line}`),
    ...locking.filter((line) => !online.includes(line)).map((line) => `only under locks: ${line}`),
  ]
}

async function underLoad<T>(kind: ServerKind, copy: Copy, work: (load: Load) => Promise<T>): Promise<T> {
  const load = await new Load(FLAVOURS[kind], parents).start(copy, writers, PAUSE_MS)
  return work(load).finally(() => load.stop())
}

interface Outcome {
  readonly slowestMs: number
  /** Of the table of results. */
  readonly row: string
}

async function changeOnline(kind: ServerKind, copy: Copy, load: Load, name: ChangeName): Promise<Outcome> {
  const { args, next, deploysLast } = changeOn(kind, name)
  show('no change', await timed(load, () => load.advance(100)))
  const applying = show(
    'apply --online',
    await timed(load, (onStep) => keywright(copy, `apply ${args} --online`, onStep)),
  )
  if (!deploysLast) await load.deploy(OLD, next)
  const ready = show('ready', await timed(load, () => load.advance(100)))
  if (!deploysLast) await load.deploy(next)

  // The old application runs into the cut-over, and the new one starts after it.
  const deploy: OnStep = (text) => {
    if (load.retired) load.replaceAt('cleanup', next)
    else if (CUT_OVER.test(text)) load.replaceAt('cut-over', next)
  }
  let cutOverMs = Number.NaN
  const finish = async (onStep: OnStep): Promise<void> => {
    const result = await keywright(copy, 'finish', (text: string): void => {
      onStep(text)
      if (deploysLast) deploy(text)
    })
    cutOverMs = Number(result.cutOverMs)
  }
  const finishing = show('finish', await timed(load, finish))
  await load.advance(50)
  await load.stop()

  failOn('problems', [...load.errors, ...(await load.ledger.audit(copy, next))])
  const refused = `${load.refused} of the old application failed or found no row at the cut-over, and no other did`
  console.log(`ledger          all ${load.writes} acknowledged writes are there; ${refused}`)
  const slowestMs = Math.max(applying.slowestMs, ready.slowestMs, finishing.slowestMs)
  const figures = [applying.seconds, finishing.seconds, load.writes, slowestMs, cutOverMs].map(Math.round)
  const verdict = Math.max(slowestMs, cutOverMs) < TARGET_MS[kind] ? 'met' : 'missed'
  return { slowestMs, row: `| ${[name, ...figures, `under ${TARGET_MS[kind]}, ${verdict}`].join(' | ')} |` }
}

function measureChange(kind: ServerKind, withCopy: WithCopy, name: ChangeName): Promise<Outcome> {
  const { args } = changeOn(kind, name)
  console.log(`\n${args}`)
  return withCopy(async (copy: Copy): Promise<Outcome> => {
    const outcome = await underLoad(kind, copy, (load: Load) => changeOnline(kind, copy, load, name))
    failOn('differences in the catalog', await differenceFromLocking(kind, copy, args))
    console.log(`catalog         equal to the locking change's\n${outcome.row}`)
    return outcome
  })
}

async function measurePlainAlter(kind: ServerKind, withCopy: WithCopy): Promise<Stretch> {
  console.log('\nplain alter table')
  const alter = (copy: Copy): Promise<Stretch> =>
    underLoad(kind, copy, (load: Load) => timed(load, () => alterPlainly(copy)))
  return show('alter', await withCopy(alter))
}

function summarize(outcomes: readonly Outcome[], plain: Stretch | undefined): void {
  console.log(
    '\n| Change | `apply`, s | `finish`, s | Writes | Slowest statement, ms | Cut-over, ms | Target |',
  )
  console.log('|---|---|---|---|---|---|---|')
  for (const { row } of outcomes) console.log(row)
  if (!plain) return
  const times = plain.slowestMs / Math.max(...outcomes.map(({ slowestMs }) => slowestMs))
  console.log(
    `The plain alter blocks for ${plain.slowestMs.toFixed(0)} ms, ${times.toFixed(1)} times as long.`,
  )
}

async function measure(kind: ServerKind): Promise<void> {
  const divided = kind === 'postgres' ? ` in ${partitions} partitions` : ''
  console.log(`\n## ${kind}: ${parents} parents, ${3 * parents} children${divided}, ${writers} writers`)
  await withCopies(kind, FLAVOURS[kind].script(parents, partitions), async (withCopy): Promise<void> => {
    const outcomes: Outcome[] = []
    for (const name of names) outcomes.push(await measureChange(kind, withCopy, name))
    const plain = peers.includes('alter') ? await measurePlainAlter(kind, withCopy) : undefined
    if (outcomes.length > 0) summarize(outcomes, plain)
  })
  if (kind !== 'postgres' && peers.includes('pt-osc'))
    await compareOneTable(kind, { rows: parents, writers, pauseMs: PAUSE_MS })
}

const kinds: ServerKind[] = []
for (const kind of Object.keys(FLAVOURS) as ServerKind[]) if (await serverUrl(kind)) kinds.push(kind)
if (kinds.length === 0)
  throw new Error(
    `This benchmark needs a server. Set ${URL_VARIABLE.postgres} or ${URL_VARIABLE.mysql} to its URL.`,
  )
for (const kind of kinds) await measure(kind)
