import { definitionOf } from '@keywright/core/internal'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { type Entity, type OpenApp, type Row, rejectionOf, type Started, targets } from '../harness/index.ts'
import { held, keysSpec } from './inserts-spec.ts'

const keyColumns = (entity: Entity) => entity.columns.filter((column) => column.kind === 'key')
const sources = (entity: Entity) => keyColumns(entity).map((key) => definitionOf(key.strategy!).source.kind)
const keyText = (entity: Entity, row: Row) => keyColumns(entity).map(({ property }) => String(row[property]))

/** How an insert without a key fails: Keywright refuses it, or else Prisma does. */
const NO_KEY = {
  drizzle: /keywright\(db/,
  typeorm: /Keywright is not running on this data source/,
  prisma: /Argument `\w+` is missing|null constraint/i,
  prisma8: /null constraint/,
}

let serial = 0
const freshRows = (count: number): Row[] => Array.from({ length: count }, () => ({ name: `row${++serial}` }))

/** The stored rows that have these names, in the same order. */
async function stored(app: OpenApp, entity: Entity, rows: Row[]): Promise<Row[]> {
  const all = await app.find(entity.name)
  return rows.flatMap(({ name }) => all.filter((row) => row.name === name))
}

function expectValidKeys(app: OpenApp, entity: Entity, row: Row): void {
  for (const column of keyColumns(entity)) {
    const key = row[column.property]
    expect(held(app.target, column, column.strategy!.parse(key)), `${entity.name}.${column.property}`).toBe(
      key,
    )
  }
}

const names = Object.keys(keysSpec).filter((name) => name !== 'Owner')

for (const target of targets) {
  const paths = await target.paths()

  describe(`inserts with ${target.name}`, () => {
    let started: Started
    let app: OpenApp
    beforeAll(async () => {
      started = await target.start(keysSpec)
      app = started.app
    })
    afterAll(() => started?.stop())

    describe.each(Object.entries(paths.inserts))('through %s', (_, insert) => {
      it('stores a new key of every strategy, and reports the one that it stored', async () => {
        for (const entity of names.map((name) => app.schema[name]!)) {
          const rows = freshRows(3)
          const reported = await insert(app, entity, structuredClone(rows))
          const found = await stored(app, entity, rows)
          expect(found, entity.name).toHaveLength(3)
          for (const row of found) expectValidKeys(app, entity, row)
          const keys = found.map((row) => keyText(entity, row))
          expect(new Set(keys.map(String)).size, entity.name).toBe(3)
          if (reported && entity.name !== 'Hybrid') {
            expect(reported.map((row) => keyText(entity, row)).sort(), entity.name).toEqual(keys.sort())
          }
        }
      })

      it('keeps a supplied key, and fills in the row beside it', async () => {
        const supplied = {
          Uuid7: crypto.randomUUID(),
          Ulid: `legacy-${++serial}`,
          Tsid: 1000000000000000001n + BigInt(serial),
          Flake: serial,
          Hilo: -serial,
          Mapped: `legacy-${serial}`,
        }
        for (const [name, key] of Object.entries(supplied)) {
          const entity = app.schema[name]!
          const id = held(target, keyColumns(entity)[0]!, key)
          const rows = [{ ...freshRows(1)[0], id }, ...freshRows(1)]
          await insert(app, entity, structuredClone(rows))
          const [kept, filled] = await stored(app, entity, rows)
          expect(kept?.id, name).toBe(id)
          expectValidKeys(app, entity, filled!)
        }
      })
    })

    it('fills a second key, and leaves the primary key to the database', async () => {
      const rows = freshRows(2)
      const reported = [
        await app.insert('Hybrid', { ...rows[0] }),
        await app.insert('Hybrid', { ...rows[1] }),
      ]
      const [first, second] = await stored(app, app.schema.Hybrid!, rows)
      expect(second!.id).toBe(first!.id + 1)
      expect(reported.map((row) => row.id)).toEqual([first!.id, second!.id])
      expect(first!.publicId < second!.publicId).toBe(true)
      const publicId = crypto.randomUUID()
      await app.insert('Hybrid', { publicId })
      expect(await app.find('Hybrid', { publicId })).toHaveLength(1)
    })

    it('gives out keys before the rows exist, in the type that a read returns', async () => {
      for (const entity of names.map((name) => app.schema[name]!)) {
        if (sources(entity).includes('database')) continue
        const rows = freshRows(2)
        const filled: Row[] = await app.kw.withKeys(app.entity(entity.name), rows)
        expect(rows.map(Object.keys), 'the input is left alone').toEqual([['name'], ['name']])
        for (const row of filled) await app.insert(entity.name, { ...row })
        expect(await stored(app, entity, rows), entity.name).toMatchObject(filled)
      }
      for (const name of ['Uuid7', 'Tsid', 'LeasedTsid', 'HiloNumber']) {
        const id = await app.kw.next(app.entity(name))
        await app.insert(name, { id })
        expect(
          (await app.find(name, { id })).map((row) => row.id),
          name,
        ).toEqual([id])
      }
    })

    it('fills keys inside a transaction, whose rollback takes the rows with it', async () => {
      const [kept, undone] = freshRows(2)
      const insertAll = (row: Row, fail: boolean) =>
        app.inTransaction(function* (tx) {
          for (const name of ['Uuid7', 'LeasedTsid', 'Hilo']) yield app.insert(name, { ...row }, tx)
          if (fail) throw new Error('Roll back')
        })
      await expect(insertAll(undone!, true)).rejects.toThrow('Roll back')
      await insertAll(kept!, false)
      for (const name of ['Uuid7', 'LeasedTsid', 'Hilo']) {
        expect(await stored(app, app.schema[name]!, [kept!, undone!]), name).toMatchObject([kept])
      }
    })

    it('never stores a row without its key when Keywright is not wired in', async () => {
      const stock = await target.open(started.database, keysSpec, { wired: false })
      try {
        for (const entity of Object.values(stock.schema)) {
          // These need no handle: the database fills the first, and Drizzle's column default the others.
          const selfFilling = target.orm === 'drizzle' ? ['database', 'local', 'fixed-node'] : ['database']
          if (sources(entity).every((source) => selfFilling.includes(source))) continue
          const rows = freshRows(1)
          const rejection = await rejectionOf(() => stock.insert(entity.name, { ...rows[0] }))
          expect(rejection, entity.name).toMatch(NO_KEY[target.orm])
          expect(await stored(stock, entity, rows), entity.name).toEqual([])
        }
      } finally {
        await stock.close()
      }
    })
  })
}
