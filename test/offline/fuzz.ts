import fc from 'fast-check'
import { expect } from 'vitest'
import type { OpenApp } from '../harness/index.ts'
import { keysOf, post } from './rig.ts'
import { factoryOf, spec } from './spec.ts'

const UUID = '0194c3a0-0000-7000-8000-000000000001'
const awkward = fc.constantFrom<unknown>(
  ...[null, true, 0, -1, 1.5, 2 ** 31, 2 ** 53, 1e308, [], {}, { increment: 1 }, { in: [1] }],
  ...[
    '',
    ' 7 ',
    '-1',
    '9223372036854775807',
    '9223372036854775808',
    'a\0b',
    '\ud800',
    "'; --",
    'é'.repeat(800),
  ],
  ...['__proto__', 'constructor', '0001-01-01', '9999-12-31T23:59:59Z', '2025-02-30', UUID.toUpperCase()],
)
const wild = fc.oneof(
  { arbitrary: awkward, weight: 4 },
  { arbitrary: fc.jsonValue({ maxDepth: 2 }), weight: 1 },
)

/** Mostly right, so that requests get past the first check and reach the database. */
const mostly = (right: fc.Arbitrary<unknown>, weight = 40) => fc.oneof({ arbitrary: right, weight }, wild)
const some = (model: Record<string, fc.Arbitrary<unknown>>, ...requiredKeys: string[]) =>
  fc.record(model, { requiredKeys })

const entity = mostly(fc.constantFrom(...Object.keys(spec)))
const values = some(
  {
    name: mostly(fc.string(), 6),
    email: mostly(fc.constantFrom('a', 'b'), 3),
    age: mostly(fc.integer(), 2),
    big: mostly(fc.bigInt({ min: 0n, max: 2n ** 63n - 1n }).map(String), 2),
    seen: mostly(fc.constant('2025-01-02T03:04:05+01:00'), 2),
  },
  'name',
)

function requests(app: number, pool: string, part: string) {
  const row = fc.oneof(
    ...[
      ['Uuid', UUID],
      ['Pool', pool],
      ['Part', part],
      ['Tsid', '5'],
    ].map(([name, id]) =>
      some(
        { entity: mostly(fc.constant(name)), key: some({ id: mostly(fc.constant(id), 4) }, 'id') },
        'entity',
        'key',
      ),
    ),
    fc.record({
      entity: fc.constant('Pair'),
      key: fc.record({ app: mostly(fc.constant(app), 4), id: mostly(fc.nat(3), 4) }),
    }),
  )
  const version = mostly(fc.integer({ min: 1, max: 2 }))
  const change = fc.oneof(
    fc.record({ operation: mostly(fc.constant('create')), values: mostly(values) }),
    fc.record({ operation: fc.constant('update'), version, values }),
    fc.record({ operation: fc.constant('remove'), version }),
  )
  const write = fc
    .tuple(mostly(fc.uuid()), row, change)
    .map(([id, row, change]) => ({ id, ...row, ...change }))
  const sync = fc.record({ writes: mostly(fc.array(mostly(write), { minLength: 1, maxLength: 3 })) })
  const cut = fc.tuple(sync, fc.nat(200)).map(([body, at]) => JSON.stringify(body).slice(0, at))
  const lease = some({ entity, count: mostly(fc.nat(20), 2), label: mostly(fc.string(), 2) })
  return fc.oneof(
    { weight: 5, arbitrary: fc.tuple(fc.constant('sync'), sync) },
    { weight: 1, arbitrary: fc.tuple(fc.constant('apps'), some({ label: wild })) },
    {
      weight: 1,
      arbitrary: fc.tuple(
        fc.constant('keys'),
        fc.record({ entity: fc.constant('Pool'), count: mostly(fc.nat(20), 1) }),
      ),
    },
    {
      weight: 1,
      arbitrary: fc.tuple(fc.constantFrom('apps', 'keys', 'partitions', 'sync'), fc.oneof(lease, cut, wild)),
    },
  )
}

/** Sends seeded requests. KEYWRIGHT_TEST_SEED and KEYWRIGHT_TEST_RUNS choose others, and more. */
export async function fuzz(app: OpenApp) {
  const errors: unknown[] = []
  const factory = factoryOf(app, { onError: (error) => errors.push(error) })
  const lease = async (route: string, entity?: string) => (await post(factory, route, { entity })).body
  const [{ appId }, pool, part] = [
    await lease('apps'),
    await lease('keys', 'Pool'),
    await lease('partitions', 'Part'),
  ]
  const seen = new Set<unknown>()
  const issued = keysOf(pool.ranges)
  const seed = Number(process.env.KEYWRIGHT_TEST_SEED ?? 9) + app.target.name.length
  const numRuns = Number(process.env.KEYWRIGHT_TEST_RUNS ?? 100)
  for (const [route, request] of fc.sample(requests(appId, pool.ranges[0].start, part.start), {
    seed,
    numRuns,
  })) {
    const { status, body } = await post(factory, route, request)
    expect([errors, [200, 400, 413].includes(status)], JSON.stringify(request)).toEqual([[], true])
    seen.add(status)
    for (const result of body.results ?? []) seen.add(result.code ?? result.status)
    issued.push(...keysOf(body.ranges ?? []))
  }
  expect(new Set(issued).size).toBe(issued.length)
  expect([...seen]).toEqual(expect.arrayContaining([200, 400, 'applied', 'INVALID_WRITE', 'NOT_FOUND']))
}
