// Decides what `npm test` runs, and so what only `npm run test:full` does.
//
// A test that is registered on several databases has titles that differ only in "on postgres", "on mysql"
// and so on. Of each such family the quick run keeps one test. Which one depends only on names, so it is the
// same in every run, and the databases take turns. The two lists below thin out the slowest tests further.
import { createHash } from 'node:crypto'
import { basename } from 'node:path'

/** Files of which the quick run has no test. */
export const FULL_ONLY: readonly string[] = [
  'test/cli/adopt.test.ts',
  'test/cli/chinook.test.ts',
  'test/cli/configuration.test.ts',
  'test/cli/declared.test.ts',
  'test/cli/drizzle-project.test.ts',
  'test/cli/failed-check.test.ts',
  'test/cli/key-maps.test.ts',
  'test/cli/order.test.ts',
  'test/cli/partitions.test.ts',
  'test/cli/prisma8/edits.test.ts',
  'test/cli/prisma8/from-prisma-7.test.ts',
  'test/cli/prisma8/project.test.ts',
  'test/contract/imports-fleet.test.ts',
  'test/docs/code-blocks.test.ts',
  'test/docs/guides.test.ts',
  'test/examples/consumer.test.ts',
  'test/examples/drizzle.test.ts',
  'test/examples/prisma.test.ts',
  'test/examples/prisma8.test.ts',
  'test/examples/typeorm.test.ts',
  'test/migrate/chinook.test.ts',
  'test/migrate/doctor/healthy.test.ts',
  'test/migrate/mysql-settings.test.ts',
  'test/migrate/one-journal.test.ts',
  'test/migrate/online/history.test.ts',
  'test/migrate/online/ledger.test.ts',
  'test/migrate/online/mysql-ledger.test.ts',
  'test/migrate/online/mysql-meanwhile.test.ts',
  'test/migrate/online/mysql-replicas.test.ts',
  'test/migrate/online/mysql/family.test.ts',
  'test/migrate/online/partitions.test.ts',
  'test/migrate/partitions.test.ts',
  'test/offline/browser.test.ts',
  'test/offline/page.test.ts',
  'test/offline/serve.test.ts',
  'test/packaging/fresh-projects.test.ts',
  'test/packaging/jest.test.ts',
  'test/packaging/old-orms.test.ts',
  'test/packaging/tarball.test.ts',
  'test/prisma/client-types.test.ts',
  'test/runtimes/contract.test.ts',
]

/** Of a file's tests whose titles match, the quick run keeps only the first. */
export const FIRST_ONLY: Readonly<Record<string, RegExp>> = {
  'test/cli/connections.test.ts': /another driver/,
  'test/cli/init/apps.test.ts': /leaves an app/,
  'test/cli/versions.test.ts': /with (drizzle|prisma)/,
  'test/contract/lease-fleet.test.ts': /eight processes/,
  'test/contract/versions.test.ts': /retrying increments/,
  'test/drizzle/inserts.test.ts': /more rows than one statement/,
  'test/harness/programs.test.ts': /a run that lacks programs/,
  'test/prisma/generator.test.ts': /compiles and runs/,
  'test/prisma/hooks.test.ts': /does not manage/,
  'test/prisma/writes.test.ts': /relationMode prisma/,
  'test/sql/simulation/leases.test.ts': /seeds from/,
}

/** The words that follow "on" in the title of a test. */
const DATABASES = ['postgres', 'mariadb', 'sqlite', 'mysql', 'pglite', 'libsql']
const ON_DATABASE = new RegExp(`\\bon '?(${DATABASES.join('|')})(?![\\w-])`)
const ORMS = ['drizzle', 'typeorm', 'prisma']

/** Those of a file's tests that the quick run keeps. Each is given by its full title, in the file's order. */
export function quickTitles(file: string, titles: readonly string[]): Set<string> {
  if (FULL_ONLY.includes(file)) return new Set()
  const kept = firstOfEachFamily(file, titles, 1)
  const slow = kept.filter((title) => FIRST_ONLY[file]?.test(title))
  const dropped = slow.slice(1)
  return new Set(kept.filter((title) => !dropped.includes(title)))
}

/** Those that a sample keeps: each test on three of its databases, the quick run's among them. */
export function sampledTitles(file: string, titles: readonly string[]): Set<string> {
  return new Set(firstOfEachFamily(file, titles, 3))
}

function firstOfEachFamily(file: string, titles: readonly string[], count: number): string[] {
  const families = new Map<string, string[]>()
  for (const title of new Set(titles))
    families.set(familyOf(title), [...(families.get(familyOf(title)) ?? []), title])
  const byRank = (a: string, b: string): number => rankOf(file, a) - rankOf(file, b)
  return [...families.values()].flatMap((family) => family.sort(byRank).slice(0, count))
}

function familyOf(title: string): string {
  return title.replace(ON_DATABASE, 'on a database')
}

/** How many turns the test's database comes after the one that its family prefers. */
function rankOf(file: string, title: string): number {
  const database = DATABASES.indexOf(ON_DATABASE.exec(title)?.[1] ?? '')
  const preferred = preferredTurn(file, title) % DATABASES.length
  return (database - preferred + DATABASES.length) % DATABASES.length
}

/**
 * Setting an ORM up on a database is costly, so all of a file's tests of one ORM prefer the same database,
 * and each ORM another. Tests without an ORM are spread one by one, so that their file meets every database.
 */
function preferredTurn(file: string, title: string): number {
  const text = `${file} ${title}`.toLowerCase()
  const orm = ORMS.findIndex((name) => text.includes(name))
  return orm < 0 ? hashOf(familyOf(title)) : hashOf(basename(file)) + orm
}

function hashOf(text: string): number {
  return createHash('sha256').update(text).digest().readUInt32BE()
}
