import { execFileSync } from 'node:child_process'
import { ulid } from '@keywright/core'
import { keywright } from '@keywright/drizzle'
import { key } from '@keywright/drizzle/pg'
import { drizzle } from 'drizzle-orm/node-postgres'
import { describe, expect, it } from 'vitest'
import { root } from '../../../test/harness/folders.ts'

describe('an application on one dialect', () => {
  it("loads no other of Drizzle's dialects", { timeout: 30_000 }, () => {
    const program = `
      const { prototype } = require('node:module')
      const load = prototype.require
      prototype.require = function (name) {
        console.log(name)
        return load.call(this, name)
      }
      require('keywright/drizzle')
      require('keywright/drizzle/pg')`
    const names = execFileSync(process.execPath, ['-e', program], { cwd: root, encoding: 'utf8' })
    expect(new Set(names.match(/^drizzle-orm\/\w+-core/gm))).toEqual(new Set(['drizzle-orm/pg-core']))
  })

  it('is told of an altered Drizzle by its first column, if it declares that after start-up', async () => {
    const db: any = drizzle({ client: { query: () => Promise.reject(new Error('No server.')) } as any })
    db.delete = (table: any) => drizzle.mock().delete(table)
    await keywright(db, { schema: {} })
    expect(() => key(ulid())).toThrow('how it builds a delete')
    expect(() => key(ulid())).toThrow('how it builds a delete')
  })
})
