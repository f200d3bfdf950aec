import type { ChangeRequest } from '@keywright/migrate/internal'
import { hilo, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { ROWS, TABLES } from './support/books.ts'
import { openOnline, openSideBySide, postgres } from './support/online.ts'

const tables = ['author']
const rekey: ChangeRequest = { kind: 'rekey', tables, to: uuidv7() }
const BOOKS = `${TABLES}; ${ROWS}`
const RESTART = 'truncate author restart identity cascade'

describe.each(postgres)("a key's sequence in an online change on %s", () => {
  it("never gives the new application's lastval() an old key", async () => {
    const db =
      await openSideBySide(`${BOOKS}; create table tickets (id serial); select setval('tickets_id_seq', 70);
      alter table book alter constraint book_author_id_fkey deferrable initially deferred`)
    await db.online(rekey)
    const app = await db.database.connect()
    const lastAfter = async (insert: string) => {
      await app.exec(`begin; insert into tickets default values; ${insert}`)
      const outcome = await app.query('select lastval()::integer as id').catch((error) => error.code)
      await app.exec('rollback')
      return outcome
    }
    expect(await lastAfter("insert into author (name) values ('old')")).toEqual([{ id: 2 }])
    expect(await lastAfter("insert into author (id_new, name) values (gen_random_uuid(), 'new')")).toBe(
      '55000',
    )
    const book = (author: string) => `insert into book (id, author_id_new, title) values (9, ${author}, 'x')`
    expect(await lastAfter(book('gen_random_uuid()'))).toBe('55000')
    expect(await lastAfter(book('(select id_new from author)'))).toEqual([{ id: 74 }])
  })

  it('starts the counter above a number that is drawn during the cut-over', async () => {
    const db = await openOnline(BOOKS)
    await db.online({ kind: 'adopt', tables, to: hilo() })
    const app = await db.database.connect()
    await app.exec("begin; select nextval('author_id_seq')")
    const finishing = db.finish({ lockTimeoutMs: 600_000 })
    await db.blocked('^do ')
    expect(await app.query("select nextval('author_id_seq')::integer as id")).toEqual([{ id: 3 }])
    await app.exec('commit')
    await finishing
    expect(await db.value('select next_value from keywright_counters')).toBe('4')
  })

  it.each([{ kind: 'widen', tables } as const, rekey])(
    'lets truncate restart the keys during $kind',
    async (change) => {
      const db = await openOnline(BOOKS)
      await db.upTo(change, ({ phase }) => phase === 'backfill')
      for (const resume of [() => db.online(change), db.finish]) {
        await db.database.exec(`${RESTART}; ${ROWS}`)
        await resume()
      }
      expect(await db.rows('select name, title from book join author on author.id = author_id')).toEqual([
        ['ada', 'notes'],
      ])
      if (change.kind === 'widen') await db.database.exec(`${RESTART}; ${ROWS}`)
    },
  )

  it('refuses that restart where it would give the new application a key twice', async () => {
    const db = await openSideBySide(BOOKS)
    await db.online(rekey)
    const first = await db.value('select id_new from author')
    await expect(db.run(RESTART)).rejects.toThrow('cannot restart its identity')
    await db.run('truncate author cascade')
    expect(await db.value("insert into author (name) values ('bob') returning id_new")).not.toBe(first)
    await db.abort()
    await db.run(RESTART)
  })
})
