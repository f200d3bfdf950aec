import { expect, it } from 'vitest'
import type { Row, Target } from '../harness/index.ts'
import { expectRefusal } from './versions-rules.ts'
import type { Subject } from './versions-spec.ts'

/** Conflicts between open transactions, which only a server can have. */
export function transactionCases(target: Target, subject: () => Subject): void {
  /** Runs `write` in a transaction whose snapshot is older than what `other` commits. */
  const behind = (row: Row, other: () => Promise<unknown>, write: (tx: unknown) => Promise<unknown>) => {
    const s = subject()
    return s.app.transaction(
      async (tx) => {
        await s.app.find(s.entity.name, s.keyOf(row), tx)
        await other()
        return write(tx)
      },
      { isolation: 'repeatable read' },
    )
  }

  /** MariaDB from 11.6 refuses a write behind the snapshot as PostgreSQL does, where older ones go through. */
  const expectBehind = async (work: () => Promise<unknown>, details: Row) => {
    const outcome: any = await work().catch((error) => error)
    const retry =
      target.kind === 'postgres' || (target.kind === 'mariadb' && outcome?.code === 'RETRY_TRANSACTION')
    expect(outcome).toMatchObject(retry ? { code: 'RETRY_TRANSACTION' } : details)
  }

  it("tells a stale row from a deleted one past the transaction's snapshot", async () => {
    const s = subject()
    const { kw } = s.app
    const [changed, deleted] = [await s.create(), await s.create()]
    const write = (row: Row) => (tx: unknown) => kw.update(s.reference, row, { title: 'lost' }, { tx })
    await expectBehind(() => behind(changed, () => s.update(changed, {}), write(changed)), {
      code: 'STALE_VERSION',
      currentVersion: 2,
    })
    await expectBehind(() => behind(deleted, () => kw.remove(s.reference, deleted), write(deleted)), {
      code: 'NOT_FOUND',
    })
    expect(await s.read(changed)).toEqual({ ...changed, [s.version]: 2 })
  })

  it("never modifies from the transaction's old snapshot", async () => {
    const s = subject()
    const row = await s.create()
    const increment = (tx: unknown) =>
      s.app.kw.modify(s.reference, s.keyOf(row), (seen: Row) => ({ hits: seen.hits + 1 }), { tx })
    await expectBehind(() => behind(row, () => s.update(row, { hits: 10 }), increment), s.at(row, 3))
    const { hits, [s.version]: version } = await s.read(row)
    expect(hits).toBe(version === 3 ? 11 : 10)
  })

  it('reports a deadlock as RETRY_TRANSACTION, and its victim changes nothing', async () => {
    const s = subject()
    const rows = [await s.create(), await s.create()]
    let bothHoldOne: () => void
    let holders = 0
    const barrier = new Promise<void>((resolve) => {
      bothHoldOne = resolve
    })
    const attempts = [rows, rows.toReversed()].map(([first, second], index) =>
      s.app.transaction(async (tx) => {
        await s.app.kw.update(s.reference, first, { hits: index }, { tx })
        if (++holders === 2) bothHoldOne()
        await barrier
        await s.app.kw.update(s.reference, second, { hits: index }, { tx })
      }),
    )
    const winner = (await Promise.allSettled(attempts)).findIndex((outcome) => outcome.status === 'fulfilled')
    await expectRefusal(() => attempts[1 - winner], { code: 'RETRY_TRANSACTION', cause: expect.anything() })
    for (const row of rows) expect(await s.read(row)).toMatchObject({ hits: winner, [s.version]: 2 })
  })
}
