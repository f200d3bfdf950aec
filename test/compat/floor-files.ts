import { isSample } from '../harness/selection.ts'

/** Whatever depends on the version of an ORM, its tools, a driver or TypeScript. */
const ALL = [
  'test/compat/floors.test.ts',
  'test/contract/*.test.ts',
  'packages/drizzle/test/*.test.ts',
  'test/drizzle/*.test.ts',
  'test/typeorm/{adapter,internals,loading,uuid-extension}.test.ts',
  'test/prisma/{guard,hooks,wiring,writes}.test.ts',
  'test/cli/{chinook,connections}.test.ts',
]

/** Between them, these meet each ORM and each driver. */
const SAMPLE = [
  'test/compat/floors.test.ts',
  'test/contract/{lease-cases,reads,versions}.test.ts',
  'test/drizzle/connections.test.ts',
]

/** What `npm run test:floors` runs. */
export const FLOOR_TESTS = isSample ? SAMPLE : ALL
