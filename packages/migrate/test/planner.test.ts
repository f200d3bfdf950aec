// Catalog in, SQL out. That the SQL keeps rows and links on real servers is tested in test/migrate.
import { hilo, tsid, ulid, uuidv7 } from '@keywright/core'
import {
  type Catalog,
  type ChangeRequest,
  changes,
  type Plan,
  planChange,
  renderScript,
  type Table,
} from '@keywright/migrate/internal'
import { describe, expect, it } from 'vitest'
import { shop } from './shop.ts'

const REQUESTS: Record<ChangeRequest['kind'], ChangeRequest> = {
  setup: { kind: 'setup' },
  'add-version': { kind: 'add-version', tables: ['users'] },
  widen: { kind: 'widen', tables: ['users'] },
  adopt: { kind: 'adopt', tables: ['users'], to: tsid() },
  rekey: { kind: 'rekey', tables: ['users'], to: uuidv7() },
  'add-key': { kind: 'add-key', table: 'users', column: 'public_id', to: ulid() },
  'composite-key': { kind: 'composite-key', table: 'users', columns: ['tenant_id', 'id'] },
  'key-map': { kind: 'key-map', table: 'revisions', external: 'code', id: 'uid', to: uuidv7() },
}

const statementsOf = (steps: Plan['steps']) =>
  steps
    .filter(({ kind }) => kind !== 'guard')
    .flatMap(({ sql }) => sql.map((each) => each.replace(/\s+/g, ' ')))

/** The statements that alter the user's tables. */
const altersOf = (steps: Plan['steps']) =>
  statementsOf(steps).filter((each) => /^alter table ["`]/.test(each))

const withTable = (catalog: Catalog, name: string, edit: (table: Table) => Partial<Table>): Catalog => ({
  ...catalog,
  tables: catalog.tables.map((table) => (table.name === name ? { ...table, ...edit(table) } : table)),
})

const refusal = (message: RegExp) =>
  expect.objectContaining({ code: 'MIGRATION_REFUSED', message: expect.stringMatching(message) })

describe.each(['postgres', 'mysql', 'sqlite'] as const)('the planner for %s', (dialect) => {
  const catalog = shop(dialect)

  it.each(changes.map(({ kind }) => kind))('plans %s as plain data, and leaves the catalog alone', (kind) => {
    const before = JSON.stringify(catalog.tables)
    const plan = planChange(catalog, REQUESTS[kind])
    expect(JSON.parse(JSON.stringify(planChange(catalog, REQUESTS[kind])))).toEqual(plan)
    expect(JSON.stringify(catalog.tables)).toBe(before)
  })

  it.each([true, false])('warns of a null tenant only where the reference is optional: %s', (nullable) => {
    const edited = withTable(catalog, 'posts', ({ columns }) => ({
      columns: columns.map((column) => (column.name === 'user_id' ? { ...column, nullable } : column)),
    }))
    const { notes } = planChange(edited, REQUESTS['composite-key'])
    expect(notes.some((note) => note.startsWith('posts.tenant_id is null'))).toBe(nullable)
  })

  it('has a reference take the type of its key, and lists it under its parent', () => {
    const { tables, tree, links } = planChange(catalog, REQUESTS.rekey)
    const typeOf = (table: string, column: string) =>
      tables.find(({ after }) => after.name === table)?.after.columns.find(({ name }) => name === column)
        ?.type
    const type = { postgres: 'uuid', mysql: 'char(36)', sqlite: 'text' }[dialect]
    expect([typeOf('users', 'id'), typeOf('posts', 'user_id')]).toEqual([type, type])
    expect(tree).toMatchObject([{ table: { name: 'users' }, children: [{ columns: ['user_id'] }] }])
    expect(links.map(({ after }) => after.columns)).toEqual([['user_id']])
  })

  it.each(['rekey', 'composite-key'] as const)(
    'has %s look for orphans before it changes a table',
    (kind) => {
      const { steps } = planChange(catalog, REQUESTS[kind])
      const guardAt = steps.findIndex(({ offenders }) => offenders?.problem.includes('has orphans'))
      expect(guardAt).toBeGreaterThanOrEqual(0)
      expect(altersOf(steps.slice(0, guardAt))).toEqual([])
      expect(altersOf(steps.slice(guardAt))).not.toEqual([])
    },
  )

  it('rewrites rows only while other writers are locked out', () => {
    const rewriting = planChange(catalog, REQUESTS.rekey).steps.filter(({ rewrites }) => rewrites)
    expect(rewriting.map(({ table, frozen }) => [table?.name, frozen])).toEqual([
      ['users', true],
      ['posts', true],
    ])
  })

  it('follows a reference that only the command names', () => {
    const { tree } = planChange(catalog, { ...REQUESTS.rekey, also: ['revisions.code'] } as ChangeRequest)
    expect(tree[0]!.children.map(({ table, declared }) => [table.name, declared])).toEqual([
      ['posts', false],
      ['revisions', true],
    ])
  })

  it('raises a counter after the generator is gone', () => {
    const statements = statementsOf(
      planChange(catalog, { kind: 'adopt', tables: ['users'], to: hilo() }).steps,
    )
    const raisedAt = statements.findLastIndex((each) => /^update .keywright_counters/.test(each))
    expect(raisedAt).toBeGreaterThan(statements.findLastIndex((each) => /^alter table ["`]users/.test(each)))
  })

  it('keeps a line break in a name out of the comments', () => {
    const script = renderScript(
      planChange(catalog, { kind: 'add-version', tables: ['users'], column: 'v\ndrop', trigger: false }),
      { transaction: 'own' },
    )
    expect(script).toContain('Adds users.v drop')
    expect(script).toContain(catalog.syntax.quote('v\ndrop'))
  })

  it.each([
    [{ kind: 'widen', tables: ['nobody'] }, /no table "nobody". Choose from users, posts, revisions/],
    [{ kind: 'adopt', tables: ['users'], to: ulid() }, /cannot hold both its keys and ulid ones/],
    [{ kind: 'add-version', tables: ['users'], column: 'tenant_id' }, /pass --take-over/],
    [{ kind: 'add-version', tables: ['users'], column: 'id', takeOver: true }, /primary or unique key/],
    [{ kind: 'composite-key', table: 'users', columns: ['app', 'id'] }, /--fill app=0/],
  ] as const)('refuses %j', (request, message) => {
    expect(() => planChange(catalog, request)).toThrow(refusal(message))
  })

  it('refuses a check that compares the key with a constant', () => {
    const checks = [{ name: 'not_root', definition: 'CHECK ((id > 5))' }]
    const checked = withTable(catalog, 'users', () => ({ checks }))
    expect(() => planChange(checked, REQUESTS.rekey)).toThrow(refusal(/not_root .* with the constant 5/))
  })
})

describe('the SQL of widen', () => {
  it('sets the foreign key aside under one lock, for postgres', () => {
    const { steps, down } = planChange(shop('postgres'), REQUESTS.widen)
    expect(statementsOf(steps)[0]).toBe('lock table "users", "posts" in access exclusive mode')
    expect(altersOf(steps)).toEqual([
      'alter table "posts" drop constraint "posts_user_id_fkey"',
      'alter table "users" alter column "id" type bigint',
      'alter table "posts" alter column "user_id" type bigint',
      'alter table "posts" add CONSTRAINT "posts_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users" ("id") ON DELETE CASCADE ON UPDATE NO ACTION',
    ])
    expect(statementsOf(steps)).toContain('alter sequence "users_id_seq" as bigint')
    expect(altersOf(down)).toContain('alter table "users" alter column "id" type integer')
  })

  it('stops writes by triggers while the foreign key is gone, for mysql', () => {
    const { steps } = planChange(shop('mysql'), REQUESTS.widen)
    const outline = steps.filter(({ kind }) => kind === 'schema').map(({ reason }) => reason)
    expect(outline).toEqual([
      'Stops writes to users.',
      'Stops writes to posts.',
      'Drops the foreign keys of posts for the time of the change.',
      'Changes users.id to bigint.',
      'Changes posts.user_id to bigint.',
      'Restores the foreign keys of posts, which checks every link.',
      'Allows writes to users again.',
      'Allows writes to posts again.',
    ])
    expect(altersOf(steps)).toContain('alter table `posts` modify column `user_id` bigint NOT NULL')
  })

  it('is empty for sqlite, whose integers are wide', () => {
    const { steps, notes } = planChange(shop('sqlite'), REQUESTS.widen)
    expect([steps, notes]).toEqual([[], [expect.stringContaining('64 bits already')]])
  })
})

describe('the SQL of rekey', () => {
  it('rewrites each table once, from one work table, for postgres', () => {
    expect(altersOf(planChange(shop('postgres'), REQUESTS.rekey).steps)).toEqual(
      expect.arrayContaining([
        'alter table "users" alter column "id" type uuid using keywright_work_1_new_key("id"::integer)',
        'alter table "posts" alter column "user_id" type uuid using keywright_work_1_new_key("user_id"::integer)',
      ]),
    )
  })

  it.each([
    ['mysql', /drop column `(id|user_id)`/],
    ['sqlite', /^drop table keywright_old/],
  ] as const)('verifies the new values of both tables before it drops old ones, for %s', (dialect, drop) => {
    const { steps } = planChange(shop(dialect), REQUESTS.rekey)
    // A rehearsal is a guard, and drops columns only from an empty copy.
    const dropAt = steps.findIndex(({ kind, sql }) => kind !== 'guard' && sql.some((each) => drop.test(each)))
    const verified = (some: Plan['steps']) =>
      some.filter(({ reason }) => reason.startsWith('Verifies')).length
    expect([verified(steps.slice(0, dropAt)), verified(steps.slice(dropAt))]).toEqual([2, 0])
  })

  it('is refused for a partitioned table', () => {
    const partitioned = withTable(shop('postgres'), 'posts', () => ({ obstacle: { kind: 'partitioned' } }))
    expect(() => planChange(partitioned, REQUESTS.rekey)).toThrow(refusal(/The table posts is partitioned/))
  })
})
