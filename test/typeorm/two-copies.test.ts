import { createRequire } from 'node:module'
import { describe, expect, it } from 'vitest'

// The CommonJS copy hooks TypeORM. The entities and the handle, which load after it, are the ES module's.
const required = createRequire(import.meta.url)('keywright/typeorm')
required.versionColumn()
const imported = await import('keywright/typeorm')
const { setups, useLibrary } = await import('./library.ts')
const { ownLockTests } = await import('./own-locks.ts')

describe.each(setups.filter(({ kind }) => kind === 'postgres'))(
  'two copies of Keywright, with $name',
  (setup) => {
    it('are loaded by import and by require', () => {
      expect(required.keywright).not.toBe(imported.keywright)
    })

    // The hooks note which transaction is calling, and the handle must see that.
    ownLockTests(useLibrary(setup))
  },
)
