import type { Suspect } from '@keywright/migrate/internal'
import fc from 'fast-check'
import { flake53, hilo, snowflake, tsid, typeid, ulid, uuidv4, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { contents, schemaOf, structureOf } from './support/oracle.ts'
import { build, schemas } from './support/random-schema.ts'
import { kinds, open } from './support/session.ts'

const STRATEGIES = [tsid(), uuidv7(), hilo(), ulid(), snowflake(), uuidv4(), typeid('row'), flake53()]
const SEED = Number(process.env.KEYWRIGHT_TEST_SEED ?? 5)
const RUNS = Number(process.env.KEYWRIGHT_TEST_RUNS ?? STRATEGIES.length)

const cases = fc.sample(schemas, { seed: SEED, numRuns: RUNS }).map((shape, run) => ({
  run,
  shape,
  to: STRATEGIES[run % STRATEGIES.length]!,
  runner: (['migrate', 'apply', 'script'] as const)[run % 3]!,
}))

describe.each(kinds)(`random schemas of seed ${SEED} on %s`, (kind) => {
  it.each(cases)('$run: to $to.name by $runner, and back', async ({ shape, to, runner }) => {
    const session = await open(kind)
    const { statements, plantedRows, keys, chosen, loose, atRisk } = build(shape, session.dialect)
    await session.run(...statements)
    await session.database.exec(plantedRows)
    const raw = () => contents(session, Object.fromEntries(Object.keys(keys).map((table) => [table, {}])))
    const [before, values, schema, structure] = [
      await contents(session, keys),
      await raw(),
      await schemaOf(session),
      await structureOf(session),
    ]
    expect(JSON.stringify(before)).not.toContain('orphan')
    const order = (table: string) =>
      session.rows(`select tag, id from "${table.replaceAll('"', '""')}" order by id`)
    const old: (string | null)[][][] = []
    for (const table of chosen) old.push(await order(table))
    const bare = { kind: 'rekey', tables: shape.all ? 'all' : chosen, to } as const

    // Only what the refusal names is settled, so a reference that it misses loses its links below.
    const refusal = await session.apply(bare).catch((error) => error)
    expect(refusal).toMatchObject({ code: 'MIGRATION_REFUSED', suspects: expect.any(Array) })
    const suspects = (refusal.suspects as Suspect[]).map(({ table, column, name }) => ({
      name,
      place: `${table}.${column}`,
      also: loose.flatMap((each) => (each.name === `${table}.${column}` ? (each.also ?? []) : [])),
    }))
    expect(suspects.map(({ place }) => place)).toEqual(expect.arrayContaining(atRisk))
    const also = suspects.flatMap((suspect) => suspect.also)
    const leave = suspects.filter((suspect) => suspect.also.length === 0).map(({ name }) => name)
    const change = { ...bare, also, leave }

    const plan = await session.plan(change)
    await (runner === 'apply' ? session.apply(change) : session[runner](plan))

    expect(await contents(session, keys)).toEqual(before)
    expect(await structureOf(session)).toEqual(structure)
    for (const [at, table] of chosen.entries()) {
      const now = await order(table)
      if (to.name !== 'uuidv4') expect(now.map(([tag]) => tag)).toEqual(old[at]!.map(([tag]) => tag))
      for (const [tag, id] of now) {
        expect(String(to.parse(/^\d+$/.test(id!) ? BigInt(id!) : id))).toBe(id)
        expect(await session.oldKey(table, old[at]!.find(([was]) => was === tag)![1]!)).toBe(id)
      }
    }

    await session[runner === 'script' ? 'script' : 'migrate'](plan, 'down')
    expect(await raw()).toEqual(values)
    expect(await schemaOf(session)).toEqual(schema)
  })
})
