import type { ChangeRequest, OnlineStep, RunOptions } from '@keywright/migrate/internal'
import { abortChange, applyChange, finishChange, verifyChange } from '@keywright/migrate/internal'
import { describe, expect, it, onTestFinished } from 'vitest'
import { isSample } from '../../harness/selection.ts'
import { connectionOf } from '../support/session.ts'
import { type AppShape, CHANGES, OLD } from './support/families.ts'
import { withLosses } from './support/losses.ts'
import { openOnline, postgres, replacing, SUFFIXED, underLoad } from './support/online.ts'
import { BY_TENANT, POSTGRES } from './support/postgres-family.ts'
import { Load } from './support/writers.ts'

interface Case {
  readonly name: string
  readonly change: ChangeRequest
  readonly next: AppShape
  readonly options: { suffix?: string }
  /** Whether the new application starts only at the cut-over. */
  readonly late: boolean
}

const cases = Object.entries(CHANGES).flatMap(([name, each]): Case[] => {
  const kept = { ...each, name, options: {}, late: 'suffixed' in each }
  if (!('suffixed' in each)) return [kept]
  return [kept, { ...kept, name: `${name} --suffix`, next: each.suffixed, options: SUFFIXED, late: false }]
})

/** With a suffix, `adopt` has the steps of `rekey`. CI has time only for the changes that keep their names. */
const interrupted = cases.filter(
  ({ name }) => name !== 'adopt --suffix' && !(isSample && name.endsWith('--suffix')),
)

/** Deploys the new application as the change demands, and gives the options for its `finish`. */
async function deployed(load: Load, { next, late }: Case): Promise<RunOptions> {
  if (!late) return load.deploy(next).then(() => ({}))
  return replacing(load, next)
}

const TIMEOUT = 300_000

/** Of the children, where a change is cut short. The other tables have none, so both kinds are met. */
const PARTITIONS = 2
const CUT_SHORT = { parents: 400, pauseMs: 20, partitions: PARTITIONS }

describe.each(postgres)('under old and new writers on %s', () => {
  it.each(cases)(
    '$name keeps every write and fails no statement',
    async (each) => {
      const { change, next, options, late } = each
      const { db, load } = await underLoad('postgres', { parents: 1000, pauseMs: 1 })
      await load.advance(10)
      // The writers get their turn between any two statements that change something.
      const execute = async (sql: string) => {
        await db.migrator.query(sql)
        if (/^(do|create) /.test(sql)) await load.advance(1)
      }
      const connection = { ...connectionOf(db.database, db.migrator), execute }
      expect(await applyChange(connection, change, { ...options, batchMs: 10, online: true })).toMatchObject({
        outcome: 'applied',
      })
      expect(await db.status()).toMatchObject({ state: 'unfinished', online: { phase: 'ready' } })
      if (!late) await load.deploy(OLD, next)
      await load.advance(100)
      expect((await finishChange(connection, await deployed(load, each))).verification?.ok).toBe(true)
      await load.advance(20)
      await load.stop()
      expect(load.errors).toEqual([])
      expect(await load.ledger.audit(db.database, next)).toEqual([])
      expect((await verifyChange(db.connection))?.ok).toBe(true)
      expect((await db.schema()).filter((line) => /keywright|NOT VALID/.test(line))).toEqual([])
      expect(await db.online(change, options)).toMatchObject({ outcome: 'unchanged' })
    },
    TIMEOUT,
  )

  it(
    'has a ledger that notices a wrong link and a lost write, and a finish that notices too',
    async () => {
      const { change, suffixed: next } = CHANGES.rekey
      const { db, load } = await underLoad('postgres', { parents: 200, pauseMs: 1 }, SUFFIXED)
      await db.online(change)
      await db.run('alter table children disable trigger all', 'alter table parents disable trigger all')
      await load.advance(60)
      await load.stop()
      expect((await load.ledger.audit(db.database, next)).length + load.errors.length).toBeGreaterThan(0)
      await db.run(
        "update children set parent_id_new = (select id_new from parents where tag = 'p2') where tag = 'p1.1'",
      )
      expect(await load.ledger.audit(db.database, next)).toContainEqual(
        expect.stringContaining('linked rightly'),
      )
      await expect(db.finish()).rejects.toThrow(/disagree in \d+ of the rows of/)
      expect(await db.value('select count(parent_id) > 0 from children')).toBe('true')
    },
    TIMEOUT,
  )

  it.each(interrupted)(
    '$name resumes after a lost connection at each step',
    async (each) => {
      const { change, next, options } = each
      const { db, load } = await underLoad('postgres', CUT_SHORT)
      const applying = await withLosses(db, (connection) =>
        applyChange(connection, change, { ...options, online: true }),
      )
      const { stepsDone, steps, online } = await db.status()
      expect(online?.phase).toBe('ready')
      expect(applying).toBeGreaterThan(stepsDone)
      const finishing = await deployed(load, each)
      expect(await withLosses(db, (connection) => finishChange(connection, finishing))).toBeGreaterThan(
        steps - stepsDone,
      )
      await load.advance(5)
      await load.stop()
      expect(load.errors).toEqual([])
      expect(await load.ledger.audit(db.database, next)).toEqual([])
      expect((await verifyChange(db.connection))?.ok).toBe(true)
      expect((await db.schema()).filter((line) => /keywright|NOT VALID/.test(line))).toEqual([])
    },
    TIMEOUT,
  )

  it(
    'rekey of partitioned parents resumes after a lost connection at each step',
    async () => {
      const { change } = CHANGES.rekey
      const db = await openOnline(`${POSTGRES.script(400, PARTITIONS)}; ${BY_TENANT}`)
      const old = CHANGES['composite-key'].next
      const next = { ...old, supplies: CHANGES.rekey.next.supplies }
      const load = Object.assign(new Load(POSTGRES, 400), { shapes: [old], movesChildren: true })
      onTestFinished(() => load.stop())
      await load.start(db.database, 3, 20)
      await withLosses(db, (connection) => applyChange(connection, change, { online: true }))
      const onProgress: RunOptions['onProgress'] = ({ step }) => {
        const { action, phase } = step as OnlineStep
        if (action.kind === 'cut-over') load.retired = old
        if (phase === 'cleanup') load.shapes = [next]
      }
      await withLosses(db, (connection) => finishChange(connection, { onProgress }))
      await load.advance(20)
      await load.stop()
      expect(load.errors).toEqual([])
      expect(await load.ledger.audit(db.database, next)).toEqual([])
      expect((await verifyChange(db.connection))?.ok).toBe(true)
      expect((await db.schema()).filter((line) => /keywright/.test(line))).toEqual([])
    },
    TIMEOUT,
  )

  it.each(interrupted)(
    '$name aborts at each step to the schema that it found',
    async (each) => {
      const { change, next, options, late } = each
      const { db, load } = await underLoad('postgres', CUT_SHORT, options)
      const before = await db.schema()
      const phases = new Set<string | undefined>()
      for (let last = -1, phase: string | undefined; phase !== 'ready'; ) {
        await db.upTo(change, (_step, index) => index > last)
        const status = await db.status()
        ;[last, phase] = [status.stepsDone, status.online?.phase]
        phases.add(phase)
        if (phase === 'ready' && !late) await load.deploy(OLD, next)
        await load.advance(phase === 'ready' ? 40 : 2)
        await load.deploy(OLD)
        if (phase === 'ready') expect(await withLosses(db, (connection) => abortChange(connection))).toBe(2)
        else await db.abort()
        expect(await db.status()).toMatchObject({ state: 'aborted' })
        expect(await db.schema()).toEqual(before)
      }
      expect([...phases]).toEqual(['expand', 'backfill', 'validate', 'ready'])
      await load.advance(5)
      await load.stop()
      expect(load.errors).toEqual([])
      expect(await load.ledger.audit(db.database, OLD)).toEqual([])
      expect(await db.value('select count(*) from keywright_key_maps')).toBe('0')
    },
    TIMEOUT,
  )
})
