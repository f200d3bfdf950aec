import { describe, expect, it, onTestFinished } from 'vitest'
import { bin, start, testProject } from '../../cli/run.ts'
import { need } from '../../harness/needs.ts'
import { Daemon } from '../servers/daemon.ts'
import { Postgres } from '../servers/postgres.ts'
import { until } from '../until.ts'

describe('apply --online --max-lag', () => {
  it('runs no batch while a standby has stopped replaying, and does not wait for a backup of the log', async () => {
    const primary = await Postgres.primary()
    await primary.ask('create table users as select id from generate_series(1, 1000) as id')
    await primary.ask('alter table users add primary key (id)')
    const standby = await primary.standby()
    const backup = new Daemon()
    const receive = [need('pg_receivewal'), '--synchronous', '-D', backup.folder]
    await backup.start([...receive, '-d', primary.database.url], async () => true)
    await standby.ask('select pg_wal_replay_pause()')
    await until(async () => {
      await primary.ask('update users set id = id where id = 1')
      return (await primary.ask("select from pg_stat_replication where replay_lag > '100ms'")).length === 2
    })

    const apply = 'apply widen users --online --max-lag 100ms --yes --url'.split(' ')
    const { child, output, done } = start(testProject(), [
      process.execPath,
      bin,
      ...apply,
      primary.database.url,
    ])
    onTestFinished(() => void child.kill())
    await until(() => output.stderr.includes('Waiting for a replica') || child.exitCode !== null)
    const filled = 'select count(*)::integer as rows from users where keywright_online_new_id = id'
    expect(await primary.ask(filled)).toEqual([{ rows: 0 }])

    await standby.ask('select pg_wal_replay_resume()')
    expect(await done).toMatchObject({ status: 0 })
    await standby.catchUp(primary)
    expect(await standby.ask(filled)).toEqual([{ rows: 1000 }])
  })
})
