import type { ChangeRequest, MigrationConnection, OnlineStep, RunOptions } from '@keywright/migrate/internal'
import { abortChange, applyChange, finishChange, verifyChange } from '@keywright/migrate/internal'
import { describe, expect, it, onTestFinished } from 'vitest'
import { connectionOf } from '../support/session.ts'
import { type AppShape, BY_TENANT, CHANGES, familiesScript, OLD } from './support/families.ts'
import { type Online, openOnline, postgres, SUFFIXED, underLoad } from './support/online.ts'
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

/** With a suffix, `adopt` has the steps of `rekey`. */
const interrupted = cases.filter(({ name }) => name !== 'adopt --suffix')

/** Deploys the new application as the change demands, and gives the options for its `finish`. */
async function deployed(load: Load, { next, late }: Case): Promise<RunOptions> {
  if (!late) return load.deploy(next).then(() => ({}))
  return {
    onProgress: ({ step }) => {
      const { action, phase } = step as OnlineStep
      if (action.kind === 'cut-over' || phase === 'cleanup') load.replaceAt(phase, next)
    },
  }
}

const TIMEOUT = 300_000

/** Of the children, where a change is cut short. The other tables have none, so both kinds are met. */
const PARTITIONS = 2

/**
 * Runs a command again and again. Each time the connection is lost as soon as one statement has changed
 * something, and before the command hears of it. Gives the number of losses.
 */
async function withLosses(
  { database }: Online,
  command: (connection: MigrationConnection) => Promise<unknown>,
) {
  // `finish` repeats its first steps each time, and has to get past them.
  const seen = new Set<string>()
  for (let losses = 0; losses < 1000; losses++) {
    const raw = await database.connect()
    let lost = false
    const execute = async (sql: string) => {
      await raw.query(sql)
      const changes =
        /^do |into keywright_changes|^update keywright_changes|^create .*index|^drop index .*_old_/
      if (!changes.test(sql) || seen.has(sql)) return
      seen.add(sql)
      lost = true
      await raw.query('select pg_terminate_backend(pg_backend_pid())')
    }
    const failure = await command({ ...connectionOf(database, raw), execute }).then(
      () => undefined,
      (error) => error,
    )
    await raw.close()
    if (!failure) return losses
    if (!lost) throw failure
  }
  throw new Error('The command gets no further.')
}

describe.each(postgres)('under old and new writers on %s', () => {
  it.each(cases)(
    '$name keeps every write and fails no statement',
    async (each) => {
      const { change, next, options, late } = each
      const { db, load } = await underLoad(1000, 1)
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
      const { db, load } = await underLoad(200, 1, SUFFIXED)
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
      const { db, load } = await underLoad(400, 20, {}, PARTITIONS)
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
      const db = await openOnline(`${familiesScript(400, PARTITIONS)}; ${BY_TENANT}`)
      const old = CHANGES['composite-key'].next
      const next = { ...old, supplies: CHANGES.rekey.next.supplies }
      const load = Object.assign(new Load(400), { shapes: [old], movesChildren: true })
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
      const { db, load } = await underLoad(400, 20, options, PARTITIONS)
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
        if (phase === 'ready') expect(await withLosses(db, abortChange)).toBe(2)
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
