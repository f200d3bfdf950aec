// The five changes on MySQL and MariaDB while the application writes: straight through, cut short, and taken back.
import { setTimeout as sleep } from 'node:timers/promises'
import type { RunOptions } from '@keywright/migrate/internal'
import { abortChange, applyChange, finishChange, verifyChange } from '@keywright/migrate/internal'
import { describe, expect, it } from 'vitest'
import { isSample, sampled } from '../../harness/selection.ts'
import { connectionOf } from '../support/session.ts'
import { type AppShape, CHANGES, type ChangeName, OLD } from './support/families.ts'
import { changeOn } from './support/flavours.ts'
import { type Command, eachStatement, eachStep, loseAfter, type Picks, withLosses } from './support/losses.ts'
import { MYSQL } from './support/mysql-family.ts'
import { mysqlServers, type Online, openOnlineOn, replacing, underLoad } from './support/online.ts'
import type { Load } from './support/writers.ts'

const cases = mysqlServers.flatMap((kind) =>
  (Object.keys(CHANGES) as ChangeName[]).map((name) => ({
    name: `${name} on ${kind}`,
    kind,
    ...changeOn(kind, name),
  })),
)

type Case = (typeof cases)[number]

const CUT_SHORT = { parents: 200, pauseMs: 60 }
const TIMEOUT = 900_000

/** A cleanup that dies while a table has two sets of triggers leaves it refusing writes, until `finish` runs again. */
const CUT_OFF = /Keywright: a change of this table was cut off/

/** CI has time to lose one connection in each step. A full run loses one after each statement. */
const thoroughly = isSample ? eachStep : eachStatement

/** The options for a `finish` that replaces the application. One that can stay must not fail even at the cut-over. */
function deploying(load: Load, { next, deploysLast }: Case): RunOptions {
  return deploysLast ? replacing(load, next) : {}
}

const applyingOf =
  ({ change }: Case): Command =>
  (connection, onProgress) =>
    applyChange(connection, change, { online: true, onProgress })

const finishingOf =
  (load: Load, each: Case): Command =>
  (connection, tell) => {
    const onProgress: RunOptions['onProgress'] = (progress) => {
      tell(progress)
      deploying(load, each).onProgress?.(progress)
    }
    return finishChange(connection, { onProgress })
  }

async function expectEveryWrite(db: Online, load: Load, shape: AppShape, expected?: RegExp) {
  await load.advance(5)
  await load.stop()
  const errors = load.errors.filter((error) => !expected?.test(error))
  expect(errors, errors[0]).toEqual([])
  expect(await load.ledger.audit(db.database, shape)).toEqual([])
}

async function expectFinished(db: Online, load: Load, { kind, change, next }: Case, expected?: RegExp) {
  await load.deploy(next)
  await expectEveryWrite(db, load, next, expected)
  expect((await verifyChange(db.connection))?.ok).toBe(true)
  const locking = await openOnlineOn(kind, MYSQL.script(20))
  await locking.apply(change)
  expect(await db.schema()).toEqual(await locking.schema())
}

describe('an online change under writers', () => {
  it.each(sampled(cases, /adopt on mysql|rekey on mariadb/))(
    "$name keeps every write, fails no statement, and leaves the locking change's catalog",
    async (each) => {
      const { db, load } = await underLoad(each.kind, { parents: 1000, pauseMs: 10 })
      await load.advance(10)
      // The writers get their turn after each statement that alters a table, unless that has left them locked out.
      const execute = async (sql: string) => {
        await db.migrator.query(sql)
        if (/^(set statement .*? for )?(create|alter|drop|rename|unlock) /i.test(sql))
          await Promise.race([load.advance(1), sleep(50)])
      }
      const connection = { ...connectionOf(db.database, db.migrator), execute }
      const applied = await applyChange(connection, each.change, { batchMs: 5, online: true })
      expect(applied.outcome).toBe('applied')
      expect(await db.status()).toMatchObject({ state: 'unfinished', online: { phase: 'ready' } })
      await load.advance(60)
      expect((await finishChange(connection, deploying(load, each))).verification?.ok).toBe(true)
      await load.advance(10)
      await expectFinished(db, load, each)
      expect(await db.online(each.change)).toMatchObject({ outcome: 'unchanged' })
    },
  )

  it.each(sampled(cases, /rekey on mysql|composite-key on mariadb/))(
    '$name resumes after a lost connection in each step',
    async (each) => {
      const { db, load } = await underLoad(each.kind, CUT_SHORT)
      const applying = await withLosses(db, applyingOf(each), thoroughly())
      const { stepsDone, steps, online } = await db.status()
      expect(online?.phase).toBe('ready')
      expect(applying).toBeGreaterThanOrEqual(stepsDone)
      expect(await withLosses(db, finishingOf(load, each), thoroughly())).toBeGreaterThanOrEqual(
        steps - stepsDone,
      )
      expect(await db.status()).toMatchObject({ state: 'done' })
      await expectFinished(db, load, each, CUT_OFF)
    },
    TIMEOUT,
  )

  it.each(sampled(cases, /add-key on mysql|widen on mariadb/))(
    '$name aborts in each step to the schema that it found',
    async (each) => {
      const { db, load } = await underLoad(each.kind, CUT_SHORT)
      const before = await db.schema()
      let phase: string | undefined
      for (let last = 0; phase !== 'ready'; last++) {
        await loseAfter(db, ({ index }) => index >= last, applyingOf(each))
        phase = (await db.status()).online?.phase
        await load.advance(1)
        if (phase === 'ready')
          expect(
            await withLosses(
              db,
              (connection, onProgress) => abortChange(connection, { onProgress }),
              thoroughly(),
            ),
          ).toBeGreaterThan(1)
        else await db.abort()
        expect(await db.status()).toMatchObject({ state: 'aborted' })
        expect(await db.schema()).toEqual(before)
      }
      await expectEveryWrite(db, load, OLD)
      expect(await db.value('select count(*) from keywright_key_maps')).toBe('0')
    },
    TIMEOUT,
  )

  it.each(sampled(cases, /widen on mysql|add-key on mariadb/))(
    '$name aborts after a lost finish only while the tables are the old ones',
    async (each) => {
      const { db, load } = await underLoad(each.kind, CUT_SHORT)
      const before = await db.schema()
      const columns = () => db.rows('show columns from parents')
      const oldColumns = String(await columns())
      const finish = finishingOf(load, each)
      const inEachStep = eachStep()
      const picks: Picks = (at) => (!isSample || at.step?.action.kind === 'cut-over') && inEachStep(at)
      const outcomes = new Set<string>()
      await db.online(each.change)
      while ((await loseAfter(db, picks, finish)) && (await db.status()).state === 'unfinished') {
        const hasSwapped = String(await columns()) !== oldColumns
        outcomes.add(hasSwapped ? 'refused' : 'aborted')
        if (hasSwapped) {
          await load.deploy(each.next)
          await expect(db.abort()).rejects.toThrow(/has swapped/)
          continue
        }
        await db.abort()
        expect(await db.schema()).toEqual(before)
        load.retired = undefined
        await db.online(each.change)
      }
      expect([...outcomes]).toEqual(['aborted', 'refused'])
      await expectFinished(db, load, each, CUT_OFF)
    },
    TIMEOUT,
  )
})
