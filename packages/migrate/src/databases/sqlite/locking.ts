import type { Catalog } from '../../catalog/catalog.js'
import { nameOf } from '../../catalog/lookup.js'
import type { ForeignKey } from '../../catalog/model.js'
import { guard } from '../../changes/draft/guards.js'
import { allEdits, type Edit, isLight, missingFrom, type Reshape } from '../../changes/draft/reshape.js'
import { inStage, type Step } from '../../changes/draft/step.js'
import { fillLookup, lookupBody, lookupStep } from '../../changes/draft/work-tables.js'
import type { LockingPlanner } from '../database.js'
import { describeEdit } from '../describe-edit.js'
import { columnDefinition } from './define.js'
import { LOCK, Rebuild } from './rebuild.js'
import { KEEP_NAMES, redirected } from './redirected.js'
import { sameText } from './same-text.js'
import { SAVEPOINT, script } from './script.js'
import { syntax } from './syntax.js'

const { quote } = syntax

export const locking: LockingPlanner = {
  steps,
  script,
  transaction: {
    open: ['pragma foreign_keys = off', 'begin immediate'],
    close: ['commit', 'pragma foreign_keys = on'],
  },
}

/** Safe whether or not foreign keys are enforced, and whether or not a transaction is open. */
function steps(reshape: Reshape, catalog: Catalog): Step[] {
  const { edits, lookups, byHand } = reshape
  const { forbidsSavepoints, forbidsSettings } = reshape.migrator ?? {}
  if (edits.every(isLight)) {
    return [
      ...inStage('check', reshape.guards),
      ...inStage('record', reshape.record),
      ...inStage('change', edits.map(alterInPlace)),
      ...inStage('tidy', reshape.closing),
    ]
  }
  const order = rebuildOrder(catalog, edits)
  const rebuilds = order.map((edit, at) => new Rebuild(edit, at + 1, order))
  const parentsFirst = rebuilds.toReversed()
  const others = redirected(catalog, order, !forbidsSettings)
  const triggers = order
    .flatMap(({ before }) => before.triggers)
    .map(({ name, definition }) => ({ kind: 'trigger', name, text: definition }))
  const setting = (statement: string): string[] => (forbidsSettings ? [] : [statement])
  const savepoint = (statement: string): string[] => (forbidsSavepoints ? [] : [statement])
  const checks = [
    ...rebuilds.map((rebuild) => (byHand ? rebuild.sameDefinition() : rebuild.sameShape())),
    ...(forbidsSavepoints ? [inTransaction()] : []),
    ...(byHand ? [] : sameText([...triggers, ...others.objects])),
    ...reshape.guards,
  ]
  const newKeys = lookups.map((lookup) => {
    const create = `create table ${lookup.name} ${lookupBody(syntax, lookup)} without rowid`
    return lookupStep(lookup, [create, fillLookup(lookup)], LOCK)
  })
  const changes = [
    step('Renames the old tables, to make room for the new ones.', [
      ...rebuilds.flatMap((rebuild) => rebuild.strip()),
      ...setting('pragma legacy_alter_table = off'),
      ...rebuilds.flatMap((rebuild) => (rebuild.namesItself ? rebuild.setAside() : [])),
      ...others.drop,
      ...setting(KEEP_NAMES),
      ...rebuilds.flatMap((rebuild) => (rebuild.namesItself ? [] : rebuild.setAside())),
      ...setting('pragma legacy_alter_table = off'),
    ]),
    step(
      'Creates the new tables.',
      parentsFirst.flatMap((rebuild) => rebuild.create()),
    ),
    ...parentsFirst.flatMap((rebuild) => [rebuild.copy(byHand ? 'rollback' : 'abort'), rebuild.verify()]),
  ]
  const tidy = [
    step('Drops the old tables and the work tables.', [
      ...rebuilds.map(({ old }) => `drop table ${old}`),
      ...lookups.map(({ name }) => `drop table ${name}`),
    ]),
    step('Restores indexes, views and triggers.', [
      ...others.create,
      ...parentsFirst.flatMap((rebuild) => rebuild.restore()),
    ]),
    guard(
      syntax,
      'Checks that nothing still names an old table.',
      'a view or trigger is not as it was when this migration was made. Generate it again.',
      "select 1 from sqlite_master where instr(sql, 'keywright_old_') > 0",
    ),
    ...reshape.closing,
  ]
  const body = [
    ...inStage('check', checks),
    ...inStage('new-keys', newKeys),
    ...inStage('record', reshape.record),
    ...inStage('change', changes),
    ...inStage('tidy', tidy),
  ]
  const begin = step('Makes the change atomic, and lets rows arrive in any order.', [
    ...savepoint(SAVEPOINT),
    'pragma defer_foreign_keys = on',
  ])
  const end = step('Ends the change.', ['pragma defer_foreign_keys = off', ...savepoint('release keywright')])
  return [
    { ...begin, stage: 'check' },
    ...body.map((each) => ({ ...each, frozen: true })),
    { ...end, stage: 'tidy' },
  ]
}

/** The setting ends with its transaction. Outside one, the check before this has ended it. */
function inTransaction(): Step {
  return guard(
    syntax,
    'Checks that the migrator has opened a transaction.',
    'this migration was written for D1 or a Durable Object and opens no transaction itself. Run it with their migrator.',
    'select 1 from pragma_defer_foreign_keys where not defer_foreign_keys',
  )
}

function step(reason: string, sql: readonly string[]): Step {
  return { kind: 'schema', reason, sql, lock: LOCK }
}

function alterInPlace(edit: Edit): Step {
  const { before, after } = edit
  const alter = `alter table ${quote(before.name)}`
  const sql = [
    ...missingFrom(before.triggers, after.triggers).map(({ name }) => `drop trigger ${quote(name)}`),
    ...missingFrom(before.columns, after.columns).map(({ name }) => `${alter} drop column ${quote(name)}`),
    ...missingFrom(after.columns, before.columns).map(
      (column) => `${alter} add column ${columnDefinition(column, false)}`,
    ),
    ...missingFrom(after.triggers, before.triggers).map(({ definition }) => definition),
  ]
  return { ...step(describeEdit(edit), sql), table: nameOf(before) }
}

/**
 * The tables to rebuild, referring ones first. Inside a migrator's transaction foreign keys cannot be switched
 * off, and dropping a table would then delete its children's rows. So all that refer to a rebuilt table,
 * however indirectly, are rebuilt with it: only old copies are ever left for a drop to cascade into.
 */
export function rebuildOrder(catalog: Catalog, edits: readonly Edit[]): Edit[] {
  const incoming = new Map<string, { child: Edit; key: ForeignKey }[]>()
  for (const child of allEdits(catalog, edits)) {
    for (const key of child.before.foreignKeys) {
      const parent = key.target.name
      incoming.set(parent, [...(incoming.get(parent) ?? []), { child, key }])
    }
  }
  const left = new Set(edits)
  for (const parent of left) for (const { child } of incoming.get(parent.before.name) ?? []) left.add(child)
  const waitingKeys = (parent: Edit): ForeignKey[] =>
    (incoming.get(parent.before.name) ?? []).flatMap(({ child, key }) =>
      child !== parent && left.has(child) ? key : [],
    )
  const order: Edit[] = []
  while (left.size > 0) {
    const rest = [...left]
    // In a cycle, a cascade must not reach a table whose own parents are gone already.
    const next =
      rest.find((edit) => waitingKeys(edit).length === 0) ??
      rest.find((edit) => waitingKeys(edit).every((key) => key.onDelete !== 'cascade')) ??
      (rest.at(-1) as Edit)
    order.push(next)
    left.delete(next)
  }
  return order
}
