import { describe } from 'vitest'
import { columnTests } from './columns.ts'
import { poolTests, singleConnectionTests } from './connections.ts'
import { keyTests } from './keys.ts'
import { setups, useLibrary } from './library.ts'
import { raceTests } from './races.ts'
import { versionTests } from './versions.ts'

describe.each(setups)('$name', (target) => {
  const library = useLibrary(target)
  describe('columns', () => columnTests(library))
  describe('keys', () => keyTests(library))
  describe('versions', () => versionTests(library))
  describe('races', () => raceTests(library))
  describe('connections', () => (target.server ? poolTests(library) : singleConnectionTests(library)))
})
