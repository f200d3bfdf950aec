import { describe } from 'vitest'
import { isServer } from '../harness/index.ts'
import { columnTests } from './columns.ts'
import { poolTests, singleConnectionTests } from './connections.ts'
import { keyTests } from './keys.ts'
import { kinds, useLibrary } from './library.ts'
import { raceTests } from './races.ts'
import { versionTests } from './versions.ts'

describe.each(kinds)('TypeORM on %s', (kind) => {
  const library = useLibrary(kind)
  describe('columns', () => columnTests(library))
  describe('keys', () => keyTests(library))
  describe('versions', () => versionTests(library))
  describe('races', () => raceTests(library))
  describe('connections', () => (isServer(kind) ? poolTests(library) : singleConnectionTests(library)))
})
