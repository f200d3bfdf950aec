// What must hold wherever Keywright runs. It is bundled for other runtimes, so it cannot use Vitest.
import assert from 'node:assert/strict'
import { failureOf } from '@keywright/sql/internal'
import type { OpenApp } from '../harness/app.ts'
import type { Paths, Row } from '../harness/fixture.ts'
import type { Entity } from '../harness/schema.ts'

/** What a driver cannot do. */
export interface Lacks {
  readonly transactions?: boolean
  /** It rounds 64-bit integers. */
  readonly wideIntegers?: boolean
  /** It has one connection, on which `appendMany` needs the caller's transaction. */
  readonly pool?: boolean
}

export interface Subject {
  /** Two instances of one application, each with its own client. */
  readonly apps: readonly [OpenApp, OpenApp]
  readonly paths: Paths<OpenApp>
  readonly lacks: Lacks
}

type Check = (subject: Subject) => Promise<void>

const RACERS = 6
/** With their columns, more rows than D1 and Durable Objects take in one statement. */
const MANY = 120

const range = (length: number) => Array.from({ length }, (_, at) => at)
const named = (prefix: string, count: number) => range(count).map((at) => ({ name: `${prefix} ${at}` }))
const keyOf = (entity: Entity, row: Row) => entity.primaryKey.map(({ property }) => row[property]).join()
const childrenOf = (app: OpenApp) => Object.values(app.schema).filter((entity) => entity.parent)
const countOf = async (app: OpenApp, name: string) => (await app.find(name)).length

/** Each racer's error code, or `won`, in the order of the alphabet. */
async function race(racers: readonly (() => unknown)[]): Promise<string[]> {
  const outcomes = await Promise.allSettled(racers.map(async (racer) => racer()))
  return outcomes.map((each) => ('reason' in each ? (each.reason.code ?? String(each.reason)) : 'won')).sort()
}

const oneWinner = (code: string) => [...range(RACERS - 1).map(() => code), 'won']

/** Runs a racer on each instance in turn. */
const racers = <T>({ apps }: Subject, racer: (app: OpenApp, at: number) => T): T[] =>
  range(RACERS).map((at) => racer(apps[at % 2]!, at))

async function newRow(app: OpenApp, name: string): Promise<Row> {
  const parent = await app.kw.put(app.entity('Parent'), {})
  const { id } = await app.kw.put(app.entity(name), { name: 'new', parentId: parent.id })
  return (await app.find(name, { id }))[0]!
}

const always: Record<string, Check> = {
  async 'reads and finds the largest keys exactly'({ apps: [app], paths, lacks }) {
    const name = lacks.wideIntegers ? 'Counted' : 'Wide'
    const entity = app.schema[name]!
    const parent = await app.kw.put(app.entity('Parent'), {})
    const id = await app.kw.next(app.entity(name))
    // As a number, the first would be the second.
    const ids = lacks.wideIntegers ? [id] : ['9007199254740993', '9007199254740992', String(id)]
    for (const id of ids) await app.kw.put(app.entity(name), { id, name: String(id), parentId: parent.id })
    for (const id of ids) {
      const { version } = await app.kw.modify(app.entity(name), { id }, (row: Row) => {
        assert.equal(row.name, String(id))
        return {}
      })
      assert.ok(version > 1)
    }
    for (const [path, read] of Object.entries(paths.reads)) {
      const rows = (await read(app, entity)).filter((row) => /^\d+$/.test(row.name))
      assert.deepEqual(rows.map((row) => String(row.id)).sort(), ids.map(String).sort(), path)
    }
  },

  async 'makes keys of each kind on each insert path'({ apps: [app], paths }) {
    for (const entity of childrenOf(app)) {
      for (const [path, insert] of Object.entries(paths.inserts)) {
        const reported = await insert(app, entity, named(path, 2))
        const stored = (await app.find(entity.name)).filter(({ name }) => name.replace(/ \d$/, '') === path)
        const keys = stored.map((row) => keyOf(entity, row)).sort()
        assert.equal(new Set(keys).size, 2, `${entity.name}, ${path}`)
        if (reported) assert.deepEqual(reported.map((row) => keyOf(entity, row)).sort(), keys)
      }
    }
  },

  async 'gives instances that lease at once different keys'(subject) {
    for (const entity of childrenOf(subject.apps[0])) {
      const drawing = racers(subject, (app) => app.kw.withKeys(app.entity(entity.name), named('row', 30)))
      const keys = (await Promise.all(drawing)).flat().map((row) => keyOf(entity, row))
      assert.equal(new Set(keys).size, RACERS * 30, entity.name)
    }
  },

  async 'stores all of a long insert, or none'({ apps: [app], paths }) {
    const insert = paths.inserts.bulk ?? paths.inserts.createMany ?? paths.inserts.insert!
    const before = await app.find('Local')
    const entity = app.schema.Local!
    await assert.rejects(async () => insert(app, entity, [...named('lost', MANY), { id: before[0]!.id }]))
    await insert(app, entity, named('kept', MANY))
    assert.equal(await countOf(app, 'Local'), before.length + MANY)
  },

  async 'lets one of the racers on a version win'(subject) {
    const [app] = subject.apps
    const entity = app.schema.Counted!
    const writes: Paths<OpenApp>['checkedUpdates'] = {
      ...subject.paths.checkedUpdates,
      'kw.update': (own, _, row) => (changes) => own.kw.update(own.entity(entity.name), row, changes),
    }
    for (const [path, prepare] of Object.entries(writes)) {
      const row = await newRow(app, entity.name)
      const prepared = await Promise.all(racers(subject, (own) => prepare(own, entity, row)))
      const codes = await race(prepared.map((write, at) => () => write({ name: `racer ${at}` })))
      // SQLite ends a transaction that writes after another has changed what it read.
      const mayRetry = app.target.kind === 'sqlite' && path.includes('transaction')
      const outcomes = codes.map((code) =>
        mayRetry && code === 'RETRY_TRANSACTION' ? 'STALE_VERSION' : code,
      )
      assert.deepEqual({ path, outcomes }, { path, outcomes: oneWinner('STALE_VERSION') })
      assert.equal((await app.find(entity.name, { id: row.id }))[0]!.version, row.version + 1)
    }
  },

  async 'lets the same racers all win if they carry no version'(subject) {
    const [app] = subject.apps
    const [prepare] = Object.values(subject.paths.uncheckedUpdates)
    const row = await newRow(app, 'Counted')
    const prepared = await Promise.all(racers(subject, (own) => prepare!(own, own.schema.Counted!, row)))
    await Promise.all(prepared.map((write, at) => write({ name: `racer ${at}` })))
    assert.equal((await app.find('Counted', { id: row.id }))[0]!.version, row.version + RACERS)
  },

  async 'tells a taken key, a stale version and a missing row apart'({ apps: [app] }) {
    const [{ kw }, entity] = [app, app.entity('Local')]
    const row = await newRow(app, 'Local')
    await assert.rejects(kw.put(entity, { id: row.id }), { code: 'ALREADY_EXISTS' })
    const saved = await kw.update(entity, row, {})
    await assert.rejects(kw.remove(entity, row), { code: 'STALE_VERSION' })
    await kw.remove(entity, saved)
    await assert.rejects(kw.update(entity, saved, {}), { code: 'NOT_FOUND' })
  },

  async 'gives each external id one key'(subject) {
    const ids = range(MANY).map((at) => `é-${at}`)
    const mapOf = (app: OpenApp) => app.kw.keyMap('legacy', app.entity('Counted'))
    const answers: Row[][] = await Promise.all(racers(subject, (app) => mapOf(app).resolveMany(ids)))
    const keys = answers[0]!.map(({ key }) => key)
    assert.equal(new Set(keys).size, MANY)
    for (const answer of answers) {
      assert.deepEqual(
        answer.map(({ key }) => key),
        keys,
      )
    }
    assert.equal(answers.flat().filter(({ created }) => created).length, MANY)

    const map = mapOf(subject.apps[0])
    assert.equal((await map.link('alias', keys[0])).created, true)
    assert.equal((await map.link('alias', keys[0])).created, false)
    await assert.rejects(map.link('alias', keys[1]), { code: 'ALREADY_EXISTS' })
    assert.deepEqual(await map.externalIds(keys[0]), [ids[0], 'alias'])
  },

  async 'numbers racing revisions without a gap'(subject) {
    const revisionsOf = (app: OpenApp) => app.kw.revisions(app.entity('Revision'))
    const revisions = revisionsOf(subject.apps[0])
    const { id } = await revisions.append({})
    const expecting = racers(subject, (app) => () => revisionsOf(app).append({ id }, { expectedVersion: 1 }))
    assert.deepEqual(await race(expecting), oneWinner('STALE_VERSION'))
    await Promise.all(racers(subject, (app) => revisionsOf(app).append({ id })))
    assert.deepEqual(
      (await revisions.history(id)).map(({ version }: Row) => version),
      range(RACERS + 2).map((at) => at + 1),
    )
  },

  async 'appends many revisions, all or none'(subject) {
    const [app] = subject.apps
    const appendMany = (own: OpenApp, rows: Row[]): Promise<Row[]> => {
      const revisions = own.kw.revisions(own.entity('Revision'))
      return subject.lacks.pool
        ? own.transaction((tx) => revisions.appendMany(rows, { tx }))
        : revisions.appendMany(rows)
    }
    const before = await countOf(app, 'Revision')
    const ids = (await appendMany(app, named('first', MANY))).map(({ id }) => ({ id }))
    await assert.rejects(appendMany(app, [...ids, { name: 'first 0' }]))
    assert.equal(await countOf(app, 'Revision'), before + MANY)
    const written = await Promise.all(subject.apps.map((own) => appendMany(own, ids)))
    assert.deepEqual(written.map((rows) => rows.at(-1)!.version).sort(), [2, 3])
    assert.equal(await countOf(app, 'Revision'), before + 3 * MANY)
  },
}

const withTransactions: Record<string, Check> = {
  async 'keeps no lease or mapping of a transaction that rolls back'({ apps: [app, other] }) {
    const mapOf = (kw: any, own = app) => kw.keyMap('orders', own.entity('Counted'))
    const before = await countOf(app, 'Counted')
    const rolledBack = app.inTransaction(function* (tx, kw) {
      for (const row of named('lost', 10)) yield app.insert('Counted', row, tx)
      yield mapOf(kw).resolve('A', { tx })
      throw new Error('Rolled back.')
    })
    await assert.rejects(rolledBack, /Rolled back/)
    assert.equal(await mapOf(app.kw).find('A'), undefined)
    for (const own of [other, app]) for (const row of named('kept', 10)) await own.insert('Counted', row)
    assert.equal(await countOf(app, 'Counted'), before + 20)
  },

  async 'leases in a transaction, after another instance has leased'({ apps: [app, other] }) {
    // Where writers do not exclude each other, the other instance leases behind this transaction's snapshot.
    const meanwhile = app.target.kind !== 'sqlite'
    const rows = await app.inTransaction(function* (tx, kw) {
      yield app.find('Counted', { name: 'none' }, tx)
      const first = yield kw.withKeys(app.entity('Counted'), named('first', 20), { tx })
      const between = meanwhile ? yield other.kw.withKeys(other.entity('Counted'), named('other', 20)) : []
      return [first, between, yield kw.withKeys(app.entity('Counted'), named('last', 20), { tx })].flat()
    })
    assert.equal(new Set(rows.map(({ id }: Row) => id)).size, meanwhile ? 60 : 40)
  },

  async 'checks versions and appends revisions in a transaction'({ apps: [app] }) {
    const row = await newRow(app, 'Local')
    const before = await countOf(app, 'Revision')
    await app.kw.revisions(app.entity('Revision')).append({ name: 'taken' })
    await app.inTransaction(function* (tx, kw) {
      const revisions = kw.revisions(app.entity('Revision'))
      yield kw.update(app.entity('Local'), row, { name: 'saved' }, { tx })
      yield revisions.appendMany([{}, {}], { tx })
      // On PostgreSQL a failed statement ends its transaction.
      if (app.target.kind === 'postgres') return
      let failure: unknown
      try {
        yield revisions.appendMany([...named('lost', 600), { name: 'taken' }], { tx })
      } catch (error) {
        failure = error
      }
      assert.equal(failureOf(failure), 'duplicate')
    })
    assert.equal(await countOf(app, 'Revision'), before + 3)
    assert.equal((await app.find('Local', { id: row.id }))[0]!.name, 'saved')
  },
}

/** The checks for one driver, in order: the first needs empty tables, and later ones may use earlier rows. */
export function checksFor(lacks: Lacks): Record<string, Check> {
  return lacks.transactions ? always : { ...always, ...withTransactions }
}
