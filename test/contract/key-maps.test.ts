import { custom, hilo, tsid, typeid, uuidv7 } from 'keywright'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { type OpenApp, type Started, targets } from '../harness/index.ts'
import { importsSpec as spec } from './imports-schema.ts'

const code = (expected: string) => expect.objectContaining({ code: expected })
const many = (count: number, prefix = 'id') => Array.from({ length: count }, (_, at) => `${prefix}-${at}`)

/** A strategy that counts its keys. */
function counting(next: () => string = uuidv7().next) {
  const made = { count: 0 }
  const strategy = custom({
    next: () => {
      made.count++
      return next()
    },
    parse: (input) => String(input),
    column: 'varchar(64)',
  })
  return { made, strategy }
}

describe.each(targets)('key maps on $name', (target) => {
  let started: Started
  let app: OpenApp
  /** Another handle on the same database: it shares no cache and no running query with `app`. */
  let other: OpenApp
  beforeAll(async () => {
    started = await target.start(spec, { recordStatements: true })
    app = started.app
    other = await target.open(started.database, spec)
  })
  afterAll(async () => {
    await other?.close()
    await started?.stop()
  })

  it('gives an id one key, and says created once', async () => {
    const map = app.kw.keyMap('once', tsid())
    expect(await map.find('LGCY-A')).toBeUndefined()
    const first = await map.resolve('LGCY-A')
    expect(first).toEqual({ key: expect.any(BigInt), created: true })
    expect(await map.resolve('LGCY-A')).toEqual({ key: first.key, created: false })
    expect(await other.kw.keyMap('once', tsid()).resolve('LGCY-A')).toEqual({
      key: first.key,
      created: false,
    })
    expect(await other.kw.keyMap('once', tsid()).find('LGCY-A')).toBe(first.key)
    expect(await app.kw.keyMap('Once', tsid()).find('LGCY-A')).toBeUndefined()
  })

  it('tells apart ids that differ in any byte, and reads each back', async () => {
    const ids = [
      ...[
        'Foo',
        'foo',
        'foo ',
        '\u00e9',
        'e\u0301',
        '😀',
        '😁',
        "'; --",
        '\\',
        '"',
        '?',
        '$1',
        'a\0b',
        'a\0c',
      ],
      ...[
        '\ud800',
        '\ud801',
        '\ufeffa',
        '1',
        '01',
        '2024-01-01T00:00:00.000Z',
        'null',
        '["a","b"]',
        '\x1f["a","b"]',
      ],
      ...[['a', 'b'], ['a,b'], ['ab'], 'ab', 'x'.repeat(1024), `${'x'.repeat(1023)}y`],
    ]
    const resolved = await app.kw.keyMap('bytes', uuidv7()).resolveMany(ids)
    expect(new Set(resolved.map((each: any) => each.key)).size).toBe(ids.length)
    const map = other.kw.keyMap('bytes', uuidv7())
    for (const [at, id] of ids.entries()) {
      expect(await map.find(id)).toBe(resolved[at].key)
      expect(await map.externalIds(resolved[at].key)).toEqual([id])
    }
  })

  it('refuses an empty, null or over-long id, and stores nothing of its batch', async () => {
    const map = app.kw.keyMap('refused', uuidv7())
    for (const id of ['', null, undefined, 7, [], ['a', ''], 'x'.repeat(1025), 'é'.repeat(513)]) {
      await expect(map.resolve(id)).rejects.toEqual(code('INVALID_KEY'))
      await expect(map.resolveMany(['good', id])).rejects.toEqual(code('INVALID_KEY'))
    }
    await expect(map.resolveMany('good')).rejects.toEqual(code('INVALID_OPTION'))
    expect(await map.find('good')).toBeUndefined()
    expect(() => app.kw.keyMap('', uuidv7())).toThrow(code('INVALID_OPTION'))
  })

  it('answers a batch in input order, with one created for a repeated id', async () => {
    const map = app.kw.keyMap('batch', typeid('item'))
    const b = await map.resolve('b')
    const [c, again, a, repeat] = await map.resolveMany(['c', 'b', 'a', 'c'])
    expect([c.created, a.created]).toEqual([true, true])
    expect([again, repeat]).toEqual([b, c].map(({ key }) => ({ key, created: false })))
    expect(await map.resolveMany([])).toEqual([])
  })

  it('lets batches in opposite order race', async () => {
    const ids = many(300)
    const [up, down] = await Promise.all([
      app.kw.keyMap('opposite', uuidv7()).resolveMany(ids),
      (target.server ? other : app).kw.keyMap('opposite', uuidv7()).resolveMany(ids.toReversed()),
    ])
    expect(down.toReversed().map((each: any) => each.key)).toEqual(up.map((each: any) => each.key))
    expect([...up, ...down].filter((each) => each.created)).toHaveLength(ids.length)
  })

  it('takes a few statements for thousands of ids', async () => {
    const map = app.kw.keyMap('thousands', uuidv7())
    const statements = await app.statementsOf(() => map.resolveMany(many(4100)))
    const ours = statements.filter((text) => text.includes('keywright_key_maps'))
    expect(ours.length).toBeGreaterThan(0)
    expect(ours.length).toBeLessThanOrEqual(9)
  })

  it('keeps the keys of a few old ids among a thousand new ones, and draws no counted key for them', async () => {
    const ids = many(1200).sort()
    // A sample of the batch holds its first id, and neither of these.
    const old = ids.slice(1, 3)
    const { made, strategy } = counting()
    for (const map of [app.kw.keyMap('mostly new', uuidv7()), app.kw.keyMap('mostly counted', strategy)]) {
      const before = await map.resolveMany(old)
      const results = await map.resolveMany(ids)
      expect(results.slice(1, 3)).toEqual(before.map(({ key }: any) => ({ key, created: false })))
      expect(results.filter((each: any) => each.created)).toHaveLength(ids.length - old.length)
    }
    expect(made.count).toBe(ids.length)
  })

  it('shares one query between concurrent calls, and uses up no key on 100,000 hits', async () => {
    const { made, strategy } = counting()
    const map = app.kw.keyMap('hits', strategy)
    let results: any[] = []
    const statements = await app.statementsOf(async () => {
      results = await Promise.all(many(50).map(() => map.resolve('hot')))
      await map.resolveMany(new Array(100_000).fill('hot'))
    })
    expect(results.filter((each) => each.created)).toHaveLength(1)
    // A synchronous driver ends each call before the next begins.
    const most = target.synchronous ? 52 : 4
    expect(statements.filter((text) => text.includes('keywright_key_maps')).length).toBeLessThanOrEqual(most)
    await other.kw.keyMap('hits', strategy).resolve('hot')
    expect(made.count).toBe(1)
  })

  it('forgets a mapping when its transaction rolls back', async () => {
    let lost: any
    const undone = app.inTransaction(function* (tx, kw) {
      const map = kw.keyMap('undone', tsid())
      lost = yield map.resolve('LGCY-A', { tx })
      expect(yield map.resolve('LGCY-A', { tx })).toEqual({ key: lost.key, created: false })
      expect(yield map.find('LGCY-A', { tx })).toBe(lost.key)
      throw new Error('roll back')
    })
    await expect(undone).rejects.toThrow('roll back')
    expect(lost.created).toBe(true)
    expect(await app.kw.keyMap('undone', tsid()).find('LGCY-A')).toBeUndefined()
  })

  if (!target.synchronous) {
    it("stores the other caller's key when the first one rolls back", async () => {
      const map = app.kw.keyMap('contested', uuidv7())
      const inserted = deferred()
      const rival = inserted.promise.then(() => ({ call: map.resolve('LGCY-A') }))
      const undone = app.transaction(async (tx) => {
        inserted.resolve(await map.resolve('LGCY-A', { tx }))
        await rival
        throw new Error('roll back')
      })
      await expect(undone).rejects.toThrow('roll back')
      const kept = await (await rival).call
      expect(kept.created).toBe(true)
      expect(kept.key).not.toBe((await inserted.promise).key)
      expect(await other.kw.keyMap('contested', uuidv7()).find('LGCY-A')).toBe(kept.key)
    })
  }

  if (target.server) {
    it.each(['read committed', 'repeatable read'] as const)(
      'finds a mapping committed after a %s transaction began, or asks for a retry',
      async (isolation) => {
        let winner: any
        const outcome = await app
          .transaction(
            async (tx) => {
              await app.find('Ticket', {}, tx)
              winner = await other.kw.keyMap('late', uuidv7()).resolve(isolation)
              return app.kw.keyMap('late', uuidv7()).resolve(isolation, { tx })
            },
            { isolation },
          )
          .catch((error) => error)
        const mustRetry = target.kind === 'postgres' && isolation === 'repeatable read'
        expect(outcome).toEqual(mustRetry ? code('RETRY_TRANSACTION') : { key: winner.key, created: false })
      },
    )

    it('gives two serializable transactions one key, by asking one of them to retry', async () => {
      const bothBegun = deferred()
      let begun = 0
      const attempt = (each: OpenApp) =>
        each.transaction(
          async (tx) => {
            const map = each.kw.keyMap('serial', uuidv7())
            await map.find('LGCY-A', { tx })
            if (++begun === 2) bothBegun.resolve(undefined)
            await bothBegun.promise
            return map.resolve('LGCY-A', { tx })
          },
          { isolation: 'serializable' },
        )
      const outcomes = await Promise.all([app, other].map((each) => attempt(each).catch((error) => error)))
      const key = await app.kw.keyMap('serial', uuidv7()).find('LGCY-A')
      expect(outcomes).toEqual(expect.arrayContaining([{ key, created: true }, code('RETRY_TRANSACTION')]))
    })
  }

  it('links further ids to a key, and never moves one', async () => {
    const map = app.kw.keyMap('links', tsid())
    const [{ key }, taken] = await map.resolveMany(['m', 'taken'])
    expect(await map.link(['crm', '7'], key)).toEqual({ key, created: true })
    expect(await map.link(['crm', '7'], key)).toEqual({ key, created: false })
    await app.inTransaction(function* (tx, kw) {
      expect(yield kw.keyMap('links', tsid()).link('m', key, { tx })).toEqual({ key, created: false })
      expect(yield kw.keyMap('links', tsid()).link('a', key, { tx })).toEqual({ key, created: true })
    })
    await expect(map.link('taken', key)).rejects.toEqual(code('ALREADY_EXISTS'))
    await expect(map.link('new', 'no key')).rejects.toEqual(code('INVALID_KEY'))
    expect(await map.externalIds(key)).toEqual(['m', ['crm', '7'], 'a'])
    expect(await other.kw.keyMap('links', tsid()).find('taken')).toBe(taken.key)
  })

  it('never gives two ids one key, even if the strategy repeats itself', async () => {
    const map = app.kw.keyMap('repeats', counting(() => 'same').strategy)
    await map.resolve('first')
    await expect(map.resolve('second')).rejects.toEqual(code('ALREADY_EXISTS'))
    expect(await map.externalIds('same')).toEqual(['first'])
  })

  it("draws an entity's own keys, in the entity's type", async () => {
    const map = app.kw.keyMap('tickets', app.entity('Ticket'))
    const keys = (await map.resolveMany(many(120))).map((each: any) => each.key)
    const { id } = await app.insert('Ticket', { id: await app.kw.next(app.entity('Ticket')) })
    expect(keys).toEqual(keys.map(target.int64))
    expect(new Set([...keys, id]).size).toBe(121)
    expect(await map.externalIds(keys[0])).toEqual(['id-0'])
    await expect(app.kw.keyMap('counter', hilo()).resolve('a')).rejects.toEqual(code('INVALID_OPTION'))
  })

  it('names the command that fits an entity whose keys Keywright does not make', async () => {
    await app.insert('Wide', { id: target.int64(1) })
    // A Prisma 8 contract names the schema of every table.
    const schema = target.orm === 'prisma8' ? 'public.' : ''
    const commands = {
      // The advice keeps the key's type, and on SQLite and PGlite TypeORM reads a small bigint as a number.
      Wide:
        target.orm === 'typeorm' && !target.server
          ? /adopt wide --to 'hilo\(\{ as: "number" \}\)'$/
          : new RegExp(`\nkeywright generate adopt ${schema}wide --to hilo$`),
      Coded: new RegExp(`\nkeywright generate adopt ${schema}coded --to uuidv7$`),
      Reading: new RegExp(`\nkeywright generate add-key ${schema}reading --column publicId --to uuidv7$`),
    }
    for (const [name, command] of Object.entries(commands)) {
      const map = app.kw.keyMap('keyless', app.entity(name))
      await expect(map.resolve('a')).rejects.toThrow(command)
      await expect(map.find('a')).rejects.toEqual(code('INVALID_OPTION'))
      await expect(app.kw.next(app.entity(name))).rejects.toThrow(command)
    }
  })

  it("only reads a re-key's map", async () => {
    const map = app.kw.keyMap('rekey:users', tsid())
    await expect(map.resolve('1')).rejects.toEqual(code('INVALID_OPTION'))
    expect(await map.find('1')).toBeUndefined()
  })

  it('refuses a transaction that is not passed as { tx }', async () => {
    const map = app.kw.keyMap('bare', uuidv7())
    await expect(map.resolve('a', { transaction: {} })).rejects.toEqual(code('INVALID_OPTION'))
  })

  it('names the command when its tables are missing, and refuses tables of a later release', async () => {
    const local = { Shipment: spec.Shipment! }
    const bare = await target.start(local, { setUp: false })
    onTestFinished(bare.stop)
    const map = bare.app.kw.keyMap('legacy', uuidv7())
    await expect(map.resolve('a')).rejects.toMatchObject({
      code: 'NOT_SET_UP',
      message: expect.stringContaining('keywright generate setup'),
    })
    await bare.database.setUp()
    await bare.database.exec('insert into keywright_format values (2)')
    await expect(map.resolve('a')).rejects.toEqual(code('FORMAT_TOO_NEW'))
  })
})

function deferred() {
  let resolve!: (value: any) => void
  const promise = new Promise<any>((settle) => {
    resolve = settle
  })
  return { promise, resolve }
}
