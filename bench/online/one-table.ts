// Widens the key of one table on MySQL or MariaDB, with Keywright and with pt-online-schema-change, which cannot
// change a family at once. Both have their default settings and the same writers, and are timed from start to exit.
import { execFile } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import type { RawConnection } from '../../test/harness/databases/database.ts'
import type { ServerKind } from '../../test/harness/selection.ts'
import { LONG_RECURSION, numbersUpTo } from '../../test/migrate/online/support/mysql-family.ts'
import { type Copy, withCopies } from '../copies.ts'
import { keywright } from './command.ts'
import { type Application, failOn, type OnStep, type Stretch, show, timed } from './stretch.ts'

const PEER = 'pt-online-schema-change'
const TARGET_RATIO = 1.2

export interface Size {
  readonly rows: number
  readonly writers: number
  readonly pauseMs: number
}

const script = (rows: number): string => `
  ${LONG_RECURSION};
  create table visits (id int auto_increment primary key, page varchar(40) not null, n int not null default 0);
  insert into visits (id, page) ${numbersUpTo(rows)} select i, concat('/page/', i % 1000) from numbers;
  alter table visits add index visits_page (page);
  analyze table visits`

/** Writers whose every acknowledged statement adds 1 to the sum of `n`. */
class Visitors implements Application {
  onStatement: (ms: number) => void = () => {}
  readonly errors: string[] = []
  inserts = 0
  updates = 0
  #running = true
  readonly #size: Size
  readonly #done: number[]
  readonly #loops: Promise<void>[]

  constructor(connections: readonly RawConnection[], size: Size) {
    this.#size = size
    this.#done = connections.map(() => 0)
    this.#loops = connections.map((connection, writer) => this.#loop(connection, writer))
  }

  async #loop(connection: RawConnection, writer: number): Promise<void> {
    for (let done = 0; this.#running; this.#done[writer] = ++done) {
      const kind = done % 2 === 0 ? 'inserts' : 'updates'
      const statements = {
        inserts: "insert into visits (page, n) values ('/new', 1)",
        updates: `update visits set n = n + 1 where id = ${1 + Math.floor(Math.random() * this.#size.rows)}`,
      }
      const start = performance.now()
      await connection.query(statements[kind]).then(
        () => this[kind]++,
        (error: unknown) => this.errors.push(String(error)),
      )
      this.onStatement(performance.now() - start)
      await sleep(this.#size.pauseMs)
    }
  }

  async advance(writes: number): Promise<void> {
    const goals = this.#done.map((done) => done + writes)
    while (goals.some((goal, writer) => (this.#done[writer] as number) < goal)) await sleep(2)
  }

  async stop(): Promise<void> {
    this.#running = false
    await Promise.all(this.#loops)
  }
}

type Tool = (copy: Copy, onStep: OnStep) => Promise<unknown>

const withKeywright: Tool = async (copy, onStep) => {
  await keywright(copy, 'apply widen visits --online', onStep)
  onStep('the start of finish')
  await keywright(copy, 'finish', onStep)
}

const withPeer: Tool = ({ url, name }) => {
  const { hostname, port, username, password } = new URL(url)
  const place = `h=${hostname},P=${port || 3306},u=${decodeURIComponent(username)},D=${name},t=visits`
  // It would otherwise look for replicas, and ask its maker for newer versions.
  const options = ['--execute', '--recursion-method=none', '--no-version-check']
  const env = { ...process.env, MYSQL_PWD: decodeURIComponent(password) }
  return promisify(execFile)(
    PEER,
    [...options, '--alter', 'modify id bigint not null auto_increment', place],
    { env },
  )
}

async function widen(copy: Copy, size: Size, name: string, tool: Tool): Promise<Stretch> {
  const connections = await Promise.all(Array.from({ length: size.writers }, copy.connect))
  const visitors = new Visitors(connections, size)
  const stretch = await timed(visitors, (onStep) => tool(copy, onStep)).finally(() => visitors.stop())
  show(name, stretch)
  const { inserts, updates, errors } = visitors
  const [found] = await copy.query('select count(*) as total, sum(n) as n from visits')
  const [key] = await copy.query("show columns from visits like 'id'")
  const isRight = found?.total === size.rows + inserts && Number(found.n) === inserts + updates
  if (!isRight || !/^bigint/.test(key?.Type))
    throw new Error(`${name} has lost writes, or left the key narrow.`)
  if (tool === withKeywright) failOn('statements failed', errors)
  console.log(
    `ledger          all ${inserts + updates} acknowledged writes are there; ${errors.length} failed`,
  )
  return stretch
}

export function compareOneTable(kind: ServerKind, size: Size): Promise<void> {
  console.log(`\nwiden of one table with ${size.rows} rows`)
  return withCopies(kind, script(size.rows), async (withCopy): Promise<void> => {
    const ours = await withCopy((copy) => widen(copy, size, 'keywright', withKeywright))
    const theirs = await withCopy((copy) => widen(copy, size, 'pt-osc', withPeer))
    const ratio = ours.seconds / theirs.seconds
    const verdict = ratio <= TARGET_RATIO ? 'met' : 'missed'
    console.log(
      `Keywright takes ${ratio.toFixed(2)} times as long as ${PEER}: at most ${TARGET_RATIO}, ${verdict}.`,
    )
  })
}
