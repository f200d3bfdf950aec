import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Catalog, Plan } from '@keywright/migrate/internal'
import { describe, expect, it, onTestFinished } from 'vitest'
import { assertInDatabase, assertSnapshotMatches } from '../dist/orms/drizzle/migrations/snapshots.js'

const member = (type: string) => ({
  name: 'member',
  columns: [{ name: 'id', type }],
  foreignKeys: [],
  indexes: [],
})
const catalogWith = (lowersTableNames: boolean) =>
  ({ tables: [member('int')], lowersTableNames }) as unknown as Catalog
const widen = { tables: [{ before: member('int'), after: member('bigint'), roles: {} }] } as unknown as Plan

function snapshotWith(type: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'keywright-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const path = join(folder, 'snapshot.json')
  writeFileSync(path, JSON.stringify({ tables: { Member: { name: 'Member', columns: { id: { type } } } } }))
  return path
}

describe("a Drizzle snapshot's table with a capital letter", () => {
  it('is the one in lower case only where the server lowers names', () => {
    const [before, after] = [snapshotWith('int'), snapshotWith('bigint')]
    const checks = [
      (catalog: Catalog) => assertInDatabase(before, catalog),
      (catalog: Catalog) => assertSnapshotMatches(before, after, widen, [], catalog),
    ]
    for (const check of checks) {
      expect(() => check(catalogWith(true))).not.toThrow()
      expect(() => check(catalogWith(false))).toThrow('Member.id')
    }
  })
})
