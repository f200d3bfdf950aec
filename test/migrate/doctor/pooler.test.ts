import { expect, it } from 'vitest'
import { startPgBouncer } from '../../faults/servers/pgbouncer.ts'
import { Postgres } from '../../faults/servers/postgres.ts'
import { connectTo } from '../../harness/index.ts'
import { needs } from '../../harness/needs.ts'
import { isChosen } from '../../harness/selection.ts'
import { doctor, nameOf, project } from './support.ts'

// It starts a server of its own, so one that the environment names is no help.
it.each(['postgres' as const].filter(isChosen))(
  'passes a transaction pooler of %s, and waits for no lock',
  needs('initdb', 'postgres', 'pgbouncer'),
  async () => {
    const server = await Postgres.primary()
    const pooled = await startPgBouncer(server, { default_pool_size: 1 })
    const [direct, neighbour] = [await connectTo(server.database), await connectTo(pooled)]
    await direct.exec(`create table full_up (id int primary key); insert into full_up values (2000000000);
    create table busy (id int primary key)`)
    const settings = () =>
      neighbour.query("select name, setting from pg_settings where name <> 'application_name' order by name")
    const before = await settings()

    const { findings } = await doctor(project(), pooled.url)

    expect(findings.map(nameOf)).toContain('KEY_HEADROOM full_up.id')
    expect(await settings()).toEqual(before)

    await direct.exec('begin; lock table busy')
    const locked = await doctor(project(), server.database.url)
    expect(locked).toMatchObject({ unchecked: [expect.stringMatching(/^busy: .*lock timeout/)] })
    expect(locked.findings.map(nameOf)).toEqual(findings.map(nameOf))
    await Promise.all([direct.close(), neighbour.close()])
  },
)
