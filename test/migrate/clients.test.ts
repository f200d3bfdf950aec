import { spawnSync } from 'node:child_process'
import { asMigration, introspect, renderScript } from '@keywright/migrate/internal'
import { tsid } from 'keywright'
import { describe, expect, it } from 'vitest'
import type { Database } from '../harness/index.ts'
import { need } from '../harness/needs.ts'
import { contents, schemaOf } from './support/oracle.ts'
import { kinds, open, type Session } from './support/session.ts'
import { SHOP, SHOP_KEYS } from './support/shop.ts'

const rekey = { kind: 'rekey', tables: ['users'], to: tsid() } as const

/** The database's own client, which carries on after an error. */
function clientOf({ file, url, name, dialect }: Database): string[] {
  if (file) return [need('sqlite3'), file]
  if (dialect.name === 'postgres') return [need('psql'), '--no-psqlrc', url]
  const { hostname, port, username, password } = new URL(url)
  const account = [`--user=${username}`, `--password=${decodeURIComponent(password)}`]
  return [
    need('mariadb'),
    '--no-defaults',
    '--force',
    '--protocol=tcp',
    `--host=${hostname}`,
    `--port=${port}`,
    ...account,
    name,
  ]
}

/** Gives the errors that the client prints. */
function pipe({ database }: Session, input: string): string {
  const [program, ...args] = clientOf(database)
  const { stderr } = spawnSync(program!, args, { input, encoding: 'utf8' })
  return stderr
    .split('\n')
    .filter((line) => /^(ERROR|Runtime error|Parse error|Error)/.test(line))
    .join('\n')
}

const stateOf = async (session: Session) => [
  await schemaOf(session),
  await session.rows('select * from users order by tag'),
  await session.rows('select * from posts order by tag'),
]

describe.each(kinds)('a client that carries on after an error on %s', (kind) => {
  const isMysql = kind === 'mysql' || kind === 'mariadb'

  it.each(['own', 'inherited'] as const)(
    'changes nothing after a failed check, with an %s transaction',
    async (transaction) => {
      const session = await open(kind, ...SHOP)
      const plan = asMigration(await session.plan(rekey), rekey, await introspect(session.connection), [])
      // An error before the script is none of its business.
      const before = isMysql && transaction === 'inherited' ? 'set autocommit = 0; do nothing();\n' : ''
      const script = before + renderScript(plan, { transaction })
      await session.run(
        'create table likes (id SERIAL, user_id integer, foreign key (user_id) references users (id))',
      )
      const state = await stateOf(session)
      expect(pipe(session, script)).toMatch(/Keywright: .*Generate it again/)
      expect(await stateOf(session)).toEqual(state)

      await session.run('drop table likes')
      const rows = await contents(session, SHOP_KEYS)
      expect(pipe(session, script)).toMatch(before ? /^.*nothing.*$/ : /^$/)
      expect(await contents(session, SHOP_KEYS)).toEqual(rows)
      expect(await session.rows('select count(*) from users where id > 3')).toEqual([['3']])

      // A second run ends at the journal's check.
      const changed = await stateOf(session)
      pipe(session, script)
      expect(await stateOf(session)).toEqual(changed)
    },
  )
})

describe.each(kinds.filter((kind) => kind === 'postgres'))('psql on %s', (kind) => {
  it("shows a failed check's reason, and not the whole migration after it", async () => {
    const session = await open(kind, ...SHOP)
    const plan = asMigration(await session.plan(rekey), rekey, await introspect(session.connection), [])
    await session.run('create table likes (user_id integer references users (id))')
    const [program, ...args] = clientOf(session.database)
    const input = renderScript(plan, { transaction: 'own' })
    const { stderr } = spawnSync(program!, args, { input, encoding: 'utf8' })
    expect(stderr).toMatch(/Keywright: .*Generate it again.\nCONTEXT: .*\n$/)
  })
})

describe.each(kinds.filter((kind) => kind === 'mysql' || kind === 'mariadb'))('--force on %s', (kind) => {
  it('commits nothing after any statement that fails', async () => {
    const session = await open(kind, ...SHOP)
    const plan = await session.plan(rekey)
    const sql = [
      'start transaction',
      'delete from missing',
      'delete from posts',
      'commit',
      'drop table posts',
    ]
    const steps = [{ kind: 'data', reason: 'Fails.', lock: 'none', sql } as const]
    const errors = pipe(session, renderScript({ ...plan, steps }, { transaction: 'own' }))
    expect(errors).toMatch(/missing.*nothing after the first error was run/s)
    expect(await session.rows('select count(*) from posts')).toEqual([['3']])
  })
})

describe.each(kinds.filter((kind) => kind === 'sqlite'))('the shell on %s', (kind) => {
  it('changes nothing if the disk fills up', async () => {
    const session = await open(kind, ...SHOP, 'update posts set tag = tag || hex(zeroblob(200000))')
    const script = renderScript(await session.plan(rekey), { transaction: 'own' })
    const state = await stateOf(session)
    const pages = Number((await session.rows('pragma page_count'))[0]![0])
    expect(pipe(session, `pragma max_page_count = ${pages + 100};\n${script}`)).toMatch(/disk is full/)
    expect(await stateOf(session)).toEqual(state)
    expect(await session.rows("select name from sqlite_master where name like 'keywright%'")).toEqual([])
  })
})
