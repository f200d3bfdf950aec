// What Keywright adds to each ORM's own work on PostgreSQL.
import type { Case } from './harness/case-process.ts'
import { compare, isCase, type Row } from './harness/measure.ts'
import type { Work } from './harness/timing.ts'
import { type Open, TABLES, type Variant, type Workloads } from './orms/workloads.ts'
import { withPostgres } from './postgres.ts'

const ORMS: Readonly<Record<'Drizzle' | 'TypeORM' | 'Prisma', () => Promise<{ open: Open }>>> = {
  Drizzle: () => import('./orms/drizzle.ts'),
  TypeORM: () => import('./orms/typeorm.ts'),
  Prisma: () => import('./orms/prisma.ts'),
}

/** How many times as long as the bare ORM a call may take: without a version check, and with one. */
const UNCHECKED = 1.03
const CHECKED = 1.05

const WORK: readonly (readonly [keyof Workloads, string, number])[] = [
  ['insert', 'one insert', UNCHECKED],
  ['insertMany', '1,000 inserts', UNCHECKED],
  ['unmanaged', 'an unmanaged entity', UNCHECKED],
  ['update', 'a checked update', CHECKED],
]

function caseOf(orm: keyof typeof ORMS, work: keyof Workloads, variant: Variant): Case {
  return async () =>
    (await (await ORMS[orm]()).open(process.env.BENCH_DATABASE_URL as string, variant))[work] as Work
}

const roundOf = (work: keyof Workloads): number => (work === 'insertMany' || work === 'families' ? 400 : 100)

function row(orm: keyof typeof ORMS, work: keyof Workloads, name: string, target?: number): Row {
  return {
    name: `${orm}, ${name}`,
    target,
    ours: caseOf(orm, work, 'managed'),
    peers: { bare: caseOf(orm, work, 'bare') },
    roundMs: roundOf(work),
  }
}

function control(name: string, orm: keyof typeof ORMS, work: keyof Workloads, variant: Variant): Row {
  return {
    ...row(orm, work, name),
    name: `Control: ${name}`,
    control: true,
    ours: caseOf(orm, work, variant),
  }
}

const orms = Object.keys(ORMS) as (keyof typeof ORMS)[]

const extras: Row[] = [
  ...orms.map((orm) => row(orm, 'families', '1,000 parents with 3,000 children')),
  control('Prisma with an empty hook, one insert', 'Prisma', 'insert', 'hollow'),
  control('Prisma with an empty hook, a checked update', 'Prisma', 'update', 'hollow'),
  control('Prisma with an empty hook and given keys, parents with children', 'Prisma', 'families', 'hollow'),
]

const rows: Row[] = [
  ...orms.flatMap((orm) => WORK.map((work) => row(orm, ...work))),
  row('TypeORM', 'save', 'a checked save beside an unchecked one', CHECKED),
  control('bare Drizzle beside itself, a checked update', 'Drizzle', 'update', 'bare'),
  ...extras.map((each) => ({ ...each, extra: true })),
]

const run = (): Promise<void> => compare(import.meta.url, rows, { unit: 'µs', sense: 'long', warmUpMs: 4000 })

if (isCase) await run()
else {
  await withPostgres(async (database) => {
    await database.setUp()
    await database.exec(TABLES)
    // Waiting for the disk at each commit would hide what Keywright costs.
    await database.exec(
      `alter database ${new URL(database.url).pathname.slice(1)} set synchronous_commit = off`,
    )
    process.env.BENCH_DATABASE_URL = database.url
    await run()
  })
}
