import { describe, expect, it } from 'vitest'
import { findViolations } from '../../scripts/structure/rules.ts'
import { readSource } from '../../scripts/structure/source.ts'

const WIDEN = { 'migrate/src/changes/widen.ts': "export const widen = { kind: 'widen' }" }

const check = (files: Record<string, string>) =>
  findViolations(Object.entries({ ...WIDEN, ...files }).map(([path, text]) => readSource(path, text)))

describe('the check of the structure', () => {
  it.each([
    ['migrate/src/catalog/a.ts', "import type { Plan } from '../plan/model.js'", /later layer/],
    ['migrate/src/elsewhere/a.ts', '', /is in none of/],
    ['migrate/src/plan/a.ts', "if (dialect === 'mysql') {}", /names a database/],
    ['migrate/src/plan/a.ts', 'const begin = { sqlite: 1 }', /names a database/],
    ['migrate/src/plan/a.ts', 'const text = `On PostgreSQL`', /names a database/],
    ['migrate/src/databases/mysql/a.ts', 'const test = /postgres/', /names a database/],
    ['cli/src/init/a.ts', "await import('../orms/drizzle/wire.js')", /names an ORM/],
    ['cli/src/orms/drizzle/a.ts', 'isPrisma()', /names an ORM/],
    ['cli/src/commands/a.ts', "if (plan.kind !== 'widen') {}", /names a kind of change/],
    ['migrate/src/changes/adopt.ts', "const kinds = ['widen']", /names a kind of change/],
  ])('refuses in %s: %s', (path, text, message) => {
    expect(check({ [path]: text })).toEqual([expect.stringMatching(message)])
  })

  it.each([
    ['migrate/src/plan/a.ts', "import '../catalog/model.js' // As MySQL and Prisma want it."],
    ['migrate/src/databases/mysql/a.ts', "if (server === 'mariadb') {}"],
    ['cli/src/databases/index.ts', 'const all = [postgres, mysql]'],
    ['cli/src/orms/drizzle/dialects.ts', "const family = { postgres: 'drizzle-orm/pg-core' }"],
    ['migrate/src/doctor/a.ts', "const fix = [{ kind: 'widen' }, 'Use widen.']"],
  ])('accepts in %s: %s', (path, text) => {
    expect(check({ [path]: text })).toEqual([])
  })

  it('refuses an import circle, also of types', () => {
    const files = {
      'sql/src/a.ts': "import type { B } from './deep/b.js'",
      'sql/src/deep/b.ts': "export type B = import('../c.js').C",
      'sql/src/c.ts': "export type * from './a.js'",
      'sql/src/d.ts': "import './a.js'; import './c.js'",
    }
    expect(check(files)).toEqual([
      'sql/src/c.ts:1 closes an import circle: sql/src/a.ts, sql/src/deep/b.ts, sql/src/c.ts',
    ])
  })

  it('refuses one name for two types', () => {
    expect(check({ 'sql/src/a.ts': 'export class Line {}', 'core/src/b.ts': '\ntype Line = 1' })).toEqual([
      'core/src/b.ts:2 declares the type Line, and so does sql/src/a.ts',
    ])
  })
})
