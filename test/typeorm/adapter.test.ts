import { describe } from 'vitest'
import { carriedTests } from './carried.ts'
import { columnTests } from './columns.ts'
import { poolTests, singleConnectionTests } from './connections.ts'
import { keyTests } from './keys.ts'
import { setups, useLibrary } from './library.ts'
import { listTests } from './lists.ts'
import { ownLockTests } from './own-locks.ts'
import { raceTests } from './races.ts'
import { rawTransactionTests } from './raw-transactions.ts'
import { spellingTests } from './spellings.ts'
import { versionTests } from './versions.ts'

describe.each(setups)('$name', (target) => {
  const library = useLibrary(target)
  describe('columns', () => columnTests(library))
  describe('keys', () => keyTests(library))
  describe('versions', () => versionTests(library))
  describe('carried versions', () => carriedTests(library))
  describe('lists', () => listTests(library))
  describe('spellings', () => spellingTests(library))
  describe('raw transactions', () => rawTransactionTests(library))
  if (target.server) describe("the caller's own locks", () => ownLockTests(library))
  describe('races', () => raceTests(library))
  describe('connections', () => (target.server ? poolTests(library) : singleConnectionTests(library)))
})
