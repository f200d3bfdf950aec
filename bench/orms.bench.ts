// What Keywright adds to each ORM's own work on PostgreSQL.
import type { Case } from './harness/case-process.ts'
import { compare, isCase, type Row } from './harness/measure.ts'
import { type Open, TABLES, type Workloads } from './orms/workloads.ts'
import { withPostgres } from './postgres.ts'

const ORMS: Readonly<Record<string, () => Promise<{ open: Open }>>> = {
  Drizzle: () => import('./orms/drizzle.ts'),
  TypeORM: () => import('./orms/typeorm.ts'),
  Prisma: () => import('./orms/prisma.ts'),
}

const WORK: readonly (readonly [keyof Workloads, string, number])[] = [
  ['insert', 'one insert', 1 / 1.05],
  ['insertMany', '1,000 inserts', 1 / 1.05],
  ['update', 'a checked update', 1 / 1.05],
  ['unmanaged', 'an unmanaged entity', 1 / 1.05],
  ['families', '1,000 parents with 3,000 children', 1],
]

const rows: Row[] = Object.entries(ORMS).flatMap(([orm, load]) =>
  WORK.map(([work, name, target]): Row => {
    const run =
      (managed: boolean): Case =>
      async () =>
        (await (await load()).open(process.env.BENCH_DATABASE_URL as string, managed))[work]
    return { name: `${orm}, ${name}`, target, ours: run(true), peers: { bare: run(false) } }
  }),
)

const run = (): Promise<void> => compare(import.meta.url, rows, { unit: 'µs', warmUpMs: 3000, rounds: 41 })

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
