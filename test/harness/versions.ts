import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { root } from './folders.ts'

/** The installed version of a package. `npm run test:compat` runs the tests on other ones. */
export const versionOf = (name: string): string =>
  JSON.parse(readFileSync(join(root, 'node_modules', name, 'package.json'), 'utf8')).version

export const isDrizzle1 = versionOf('drizzle-orm').startsWith('1.')
export const isPrisma6 = versionOf('prisma').startsWith('6.')
export const isTypeOrm03 = versionOf('typeorm').startsWith('0.3.')

/** The oldest supported Drizzle. It has no query cache, hides its replicas, and does not escape quotes in names. */
export const isDrizzle040 = versionOf('drizzle-orm').startsWith('0.40.')
