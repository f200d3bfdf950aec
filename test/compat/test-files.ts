/** What `npm run test:compat` runs: whatever depends on an ORM's version, on Node's or on PostgreSQL's. */
export const COMPAT_TESTS = [
  'test/compat/*.test.ts',
  'test/contract/*.test.ts',
  'test/sql/*.test.ts',
  'test/examples/consumer.test.ts',
  'packages/drizzle/test/*.test.ts',
  'test/drizzle/*.test.ts',
  'test/runtimes/*.test.ts',
  'test/typeorm/{adapter,internals,loading}.test.ts',
  'test/prisma/{client-types,guard,hooks,key-types,wiring,writes}.test.ts',
  'test/cli/chinook.test.ts',
  'test/stored/{in-use,unfinished-changes}.test.ts',
  'test/migrate/locks.test.ts',
  'test/migrate/online/{bystanders,meanwhile,partitions,races,schemas,triggers}.test.ts',
]

/** These need Bun or workerd, which only that pass installs. */
export const COMPAT_ONLY_TESTS = ['test/runtimes/{bun-sql,wide-keys,workers}.test.ts']
