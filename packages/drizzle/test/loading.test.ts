import { execFileSync } from 'node:child_process'
import { ulid } from '@keywright/core'
import { keywright } from '@keywright/drizzle'
import { key } from '@keywright/drizzle/pg'
import { drizzle } from 'drizzle-orm/node-postgres'
import { describe, expect, it } from 'vitest'
import { root } from '../../../test/harness/folders.ts'

describe('an application on one dialect', () => {
  it("loads no other of Drizzle's dialects", () => {
    const program = `require('keywright/drizzle'); require('keywright/drizzle/pg'); Object.keys(require.cache).join()`
    const files = execFileSync(process.execPath, ['-p', program], { cwd: root, encoding: 'utf8' })
    expect(new Set(files.match(/\w+-core(?=[\\/])/g))).toEqual(new Set(['pg-core']))
  })

  it('is told of an altered Drizzle by its first column, if it declares that after start-up', async () => {
    const db: any = drizzle({ client: { query: () => Promise.reject(new Error('No server.')) } as any })
    db.delete = (table: any) => drizzle.mock().delete(table)
    await keywright(db, { schema: {} })
    expect(() => key(ulid())).toThrow('how it builds a delete')
    expect(() => key(ulid())).toThrow('how it builds a delete')
  })
})
