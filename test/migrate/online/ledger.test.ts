import type { MigrationConnection } from '@keywright/migrate/internal'
import { abortChange, applyChange, finishChange, verifyChange } from '@keywright/migrate/internal'
import { describe, expect, it } from 'vitest'
import { connectionOf } from '../support/session.ts'
import { CHANGES, type ChangeName, OLD } from './support/families.ts'
import { type Online, postgres, underLoad } from './support/online.ts'

const names = Object.keys(CHANGES) as ChangeName[]
const TIMEOUT = 300_000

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
  it.each(names)(
    '%s keeps every write and fails no statement',
    async (name) => {
      const { change, next } = CHANGES[name]
      const { db, load } = await underLoad(1000, 1)
      await load.advance(10)
      // The writers get their turn between any two statements that change something.
      const execute = async (sql: string) => {
        await db.migrator.query(sql)
        if (/^(do|create) /.test(sql)) await load.advance(1)
      }
      const connection = { ...connectionOf(db.database, db.migrator), execute }
      expect(await applyChange(connection, change, { batchMs: 10, online: true })).toMatchObject({
        outcome: 'applied',
      })
      expect(await db.status()).toMatchObject({ state: 'unfinished', online: { phase: 'ready' } })
      await load.deploy(OLD, next)
      await load.advance(100)
      await load.deploy(next)
      expect((await finishChange(connection)).verification?.ok).toBe(true)
      await load.advance(20)
      await load.stop()
      expect(load.errors).toEqual([])
      expect(await load.ledger.audit(db.database, next)).toEqual([])
      expect((await verifyChange(db.connection))?.ok).toBe(true)
      expect((await db.schema()).filter((line) => /keywright|NOT VALID/.test(line))).toEqual([])
      expect(await db.online(change)).toMatchObject({ outcome: 'unchanged' })
    },
    TIMEOUT,
  )

  it(
    'has a ledger that notices a wrong link and a lost write, and a finish that notices too',
    async () => {
      const { change, next } = CHANGES.rekey
      const { db, load } = await underLoad(200, 1)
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

  it.each(names)(
    '%s resumes after a lost connection at each step',
    async (name) => {
      const { change, next } = CHANGES[name]
      const { db, load } = await underLoad(400, 20)
      const applying = await withLosses(db, (connection) => applyChange(connection, change, { online: true }))
      const { stepsDone, steps, online } = await db.status()
      expect(online?.phase).toBe('ready')
      expect(applying).toBeGreaterThan(stepsDone)
      await load.deploy(next)
      expect(await withLosses(db, finishChange)).toBeGreaterThan(steps - stepsDone)
      await load.advance(5)
      await load.stop()
      expect(load.errors).toEqual([])
      expect(await load.ledger.audit(db.database, next)).toEqual([])
      expect((await verifyChange(db.connection))?.ok).toBe(true)
      expect((await db.schema()).filter((line) => /keywright|NOT VALID/.test(line))).toEqual([])
    },
    TIMEOUT,
  )

  it.each(names)(
    '%s aborts from each phase to the schema that it found',
    async (name) => {
      const { change, next } = CHANGES[name]
      const { db, load } = await underLoad(400, 5)
      const before = await db.schema()
      const phases = new Set<string | undefined>()
      // Every fourth step, and the first of each phase.
      for (let last = -1, phase: string | undefined; phase !== 'ready'; ) {
        await db.upTo(change, (step, index) => index > last && (index >= last + 4 || step.phase !== phase))
        const status = await db.status()
        ;[last, phase] = [status.stepsDone, status.online?.phase]
        phases.add(phase)
        if (phase === 'ready') await load.deploy(OLD, next)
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
