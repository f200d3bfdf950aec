import { finishChange, type MigrationConnection } from '@keywright/migrate/internal'
import { describe, expect, it } from 'vitest'
import { connectionOf } from '../../support/session.ts'
import { openCopying, servers } from './support.ts'

const AUDITED = [
  'create table users (id int auto_increment primary key, name varchar(20))',
  'create table audit (id int auto_increment primary key, name varchar(20))',
  'alter table audit auto_increment = 5000',
  'create trigger noted after insert on users for each row insert into audit (name) values (new.name)',
]
const widen = { kind: 'widen', tables: ['users'] } as const

describe.each(servers)('triggers and transactions during an online change on %s', (kind) => {
  it('fires a trigger once for each write that succeeds, wherever finish is cut off', async () => {
    const db = await openCopying(kind, [
      ...AUDITED,
      'set collation_connection = utf8mb4_bin',
      // It writes "!" only under that collation, and to the right row only after `noted`.
      `create trigger marked after insert on users for each row
        update audit set name = concat(name, if('a' = 'A', '?', '!')) order by id desc limit 1`,
    ])
    await db.online(widen)
    const refusals: string[] = []
    const seen = new Set<string>()
    for (let isDone = false; !isDone; ) {
      // Each run loses its connection just after the first schema change that no earlier run has made.
      const raw = await db.database.connect()
      const whole = connectionOf(db.database, raw)
      const cutOff: MigrationConnection = {
        ...whole,
        async execute(sql) {
          await whole.execute(sql)
          if (
            seen.has(sql) ||
            !/(create trigger|drop trigger|rename table|drop table|set position)/.test(sql)
          )
            return
          seen.add(sql)
          await raw.close()
        },
      }
      isDone = await finishChange(cutOff).then(
        () => true,
        () => false,
      )
      await db
        .run(`insert into users (name) values ('run ${seen.size}')`)
        .catch((error) => refusals.push(error.message))
      if (seen.size > 0 && [...seen].at(-1)!.includes('rename table')) {
        expect((await db.status())?.online?.phase).toBe('cleanup')
        await expect(db.abort()).rejects.toThrow(/can only go on/)
      }
    }
    const expected = await db.rows("select concat(name, '!') from users order by id")
    expect(expected.length).toBeGreaterThan(4)
    expect(await db.rows('select name from audit order by id')).toEqual(expected)
    expect(String(await db.rows('show create trigger noted'))).not.toMatch(/stand_in/)
    if (kind === 'mariadb') expect(refusals).toEqual([])
    expect(refusals).toEqual(refusals.map(() => expect.stringMatching(/Run "keywright finish"/)))
    expect(
      await db.rows(
        'select trigger_name from information_schema.triggers where trigger_schema = database() order by action_order',
      ),
    ).toEqual([['noted'], ['marked']])
  })

  it('waits for a transaction without failing it, and shows an old snapshot every row', async () => {
    const db = await openCopying(kind, [
      ...AUDITED,
      'create table other (id int primary key)',
      "insert into users values (1, 'a')",
    ])
    const app = await db.database.connect()
    /** Runs a command, and `then` once the command has said that it waits. */
    const whenWaiting = async (
      command: (options: { onWait(): void }) => Promise<unknown>,
      then: () => Promise<unknown>,
    ) => {
      let acted: Promise<unknown> | undefined
      await command({
        onWait() {
          acted ??= then()
        },
      })
      expect(acted).toBeDefined()
      return acted
    }

    await db.applyUpTo(widen, ({ action }) => action.kind === 'exclusive')
    await app.exec('begin; select * from users')
    await whenWaiting(
      (options) => db.online(widen, options),
      () => app.exec("insert into users values (2, 'b'); commit"),
    )

    await db.run("insert into users values (3, 'only logged')")
    await app.exec(
      `${kind === 'mariadb' ? 'set innodb_snapshot_isolation = on;' : ''} begin; select * from other`,
    )
    const seen = await whenWaiting(db.finish, async () => {
      await app.exec("update users set name = 'mirrored' where id = 3; insert into users (name) values ('d')")
      const rows = await app.query('select count(*) as total, last_insert_id() as last from users')
      await app.exec('commit')
      return rows
    })
    expect(seen).toEqual([{ total: 4, last: 4 }])
    expect(await db.value('select name from users where id = 3')).toBe('mirrored')
  })
})
