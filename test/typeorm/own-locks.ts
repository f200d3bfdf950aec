import { keywright } from 'keywright/typeorm'
import type { DataSource, EntitySubscriberInterface } from 'typeorm'
import { expect, it, onTestFinished, vi } from 'vitest'
import { Author, Book } from './entities.ts'
import { code, type Library, signal } from './library.ts'

const WAITED = { ...code('NOT_CONNECTED'), message: expect.stringContaining('pass { tx }') }

function subscribe({ subscribers }: DataSource, subscriber: EntitySubscriberInterface) {
  subscribers.push(subscriber)
  onTestFinished(() => void subscribers.splice(subscribers.indexOf(subscriber), 1))
}

/** Makes a call, and lets a minute pass once it has got as far as `blocked`. */
async function aMinuteInto<T>(call: () => Promise<T>, blocked: Promise<unknown>): Promise<T> {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  const result = call()
  result.catch(() => {})
  try {
    await blocked
    vi.advanceTimersByTime(60_000)
  } finally {
    vi.useRealTimers()
  }
  return result
}

/** Fires when two transactions have rolled back: the caller's, and that of the call which gave up. */
function bothRolledBack(source: DataSource) {
  const { fire, fired } = signal()
  let count = 0
  subscribe(source, { afterTransactionRollback: () => void (++count === 2 && fire()) })
  return fired
}

/** Calls of `kw` without `{ tx }` from inside a transaction, on a pool. */
export function ownLockTests(library: Library) {
  /** Changes a row that the caller has locked. */
  function modifyLocked(id: string) {
    const { fire, fired } = signal()
    subscribe(library.orm, { beforeQuery: ({ query }) => void (query.startsWith('UPDATE') && fire()) })
    return aMinuteInto(() => library.kw.modify(Book, { id }, () => ({ title: 'late' })), fired)
  }
  const stored = (id: string) => library.orm.manager.findOneBy(Book, { id })

  it("gives up on a row that the caller's transaction has locked, and does not write it later", async () => {
    const book = await library.kw.put(Book, { title: 'before' })
    const ended = bothRolledBack(library.orm)
    const failing = library.orm.transaction('READ COMMITTED', async (tx) => {
      await tx.save(Book, { ...book, title: 'locked' })
      await modifyLocked(book.id)
    })
    await expect(failing).rejects.toMatchObject(WAITED)
    await ended
    expect(await stored(book.id)).toMatchObject({ title: 'before', version: 1 })
  })

  it('gives up in a subscriber on the row that is being saved', async () => {
    const book = await library.kw.put(Book, { title: 'before' })
    const ended = bothRolledBack(library.orm)
    subscribe(library.orm, {
      afterUpdate: ({ entity }) => (entity?.title === 'locked' ? modifyLocked(book.id) : undefined),
    })
    await expect(library.orm.manager.save(Book, { ...book, title: 'locked' })).rejects.toMatchObject(WAITED)
    await ended
    expect(await stored(book.id)).toMatchObject({ title: 'before', version: 1 })
  })

  it("gives up on the pool's one connection, which the caller holds", async () => {
    const source = await library.open({ poolSize: 1 })
    const kw = await keywright(source)
    const ended = bothRolledBack(source)
    const failing = source.transaction(() =>
      aMinuteInto(() => kw.put(Book, { title: 'no connection' }), new Promise(setImmediate)),
    )
    await expect(failing).rejects.toMatchObject(WAITED)
    await ended
    await kw.close()
    expect(await source.manager.existsBy(Book, { title: 'no connection' })).toBe(false)
  })

  it("commits a write to another row, whatever becomes of the caller's transaction", async () => {
    const failing = library.orm.transaction(async (tx) => {
      await tx.save(Author, { name: 'undone' })
      await library.kw.put(Author, { name: 'audit' })
      throw new Error('undo')
    })
    await expect(failing).rejects.toThrow('undo')
    const count = (name: string) => library.orm.manager.countBy(Author, { name })
    expect([await count('undone'), await count('audit')]).toEqual([0, 1])
  })
}
