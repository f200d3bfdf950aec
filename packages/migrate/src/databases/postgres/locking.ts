import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { dependentLabel, label, nameOf, sameTable } from '../../catalog/lookup.js'
import type { Dependent, ForeignKey } from '../../catalog/model.js'
import { descendantsOf, isParent } from '../../catalog/partitions.js'
import { foreignKeyClause } from '../../catalog/standard-sql.js'
import { guard } from '../../changes/draft/guards.js'
import {
  allEdits,
  disturbed,
  type Edit,
  foreignKeyWork,
  isLight,
  keyChanges,
  type Lookup,
  type Reshape,
  recordedTables,
} from '../../changes/draft/reshape.js'
import { inStage, type Step } from '../../changes/draft/step.js'
import { fillLookup, lookupBody, lookupStep } from '../../changes/draft/work-tables.js'
import { refusal } from '../../refusal.js'
import type { LockingPlanner } from '../database.js'
import { alterTable, dropParts, lookupFunction, schemaStep } from './alter-table.js'
import { withLocks } from './locks.js'
import { alignNotNull } from './not-null-names.js'
import { copiedParts, noteNames, restoreNames } from './partition-names.js'
import { recompileRoutines } from './recompile.js'
import { script } from './script.js'
import { type Rebuildable, setAsideAsFound, setAsideAsPlanned } from './set-aside.js'
import { alter, commentOn, dollarQuoted, syntax } from './syntax.js'
import { membersOf, stillAttached } from './trees.js'

const { quote } = syntax

const NAMES = 'keywright_work_names'

export const locking: LockingPlanner = { steps, script, transaction: { open: ['begin'], close: ['commit'] } }

/** One transaction under exclusive locks. */
function steps(reshape: Reshape, catalog: Catalog): Step[] {
  const { edits, lookups, byHand } = reshape
  const dependents = dependentsInTheWay(catalog, edits)
  const aside = byHand ? setAsideAsPlanned(dependents) : setAsideAsFound(dependents, edits)
  const foreignKeys = foreignKeyWork(catalog, edits)
  const [children, parents] = [
    edits.filter(({ before }) => before.parents),
    edits.filter(({ before }) => !before.parents),
  ]
  // A lock on a table covers its partitions, which differ from one database to another.
  const named = [...parents, ...children].filter(({ before }) => !before.isPartition)
  const altered = named.map((edit) => withLocks(alterTable(edit), [syntax.table(edit.before)]))
  const copied = copiedParts(catalog, edits)
  const rewritesTree = ({ before, values }: Edit): boolean => values.size > 0 && isParent(catalog, before)
  const checks = [
    ...named.filter((edit) => !byHand && !isLight(edit)).map((edit) => sameReferences(catalog, edits, edit)),
    ...named
      .filter((edit) => !byHand && rewritesTree(edit))
      .map(({ before }) => stillAttached(catalog, before)),
    ...reshape.guards,
  ]
  const changes = [
    ...aside.drop,
    schemaStep("Notes the names of the partitions' indexes and foreign keys.", noteNames(copied, NAMES)),
    ...foreignKeys.map(({ table, drop }) =>
      schemaStep(
        `Drops the foreign keys of ${label(table)} for the time of the change.`,
        drop.map((key) => alter(table, `drop constraint ${quote(key.name as string)}`)),
      ),
    ),
    schemaStep('Drops the old keys and triggers of the tables that inherit.', children.flatMap(dropParts)),
    schemaStep(
      "Gives the children's not-null constraints their parent's name, as PostgreSQL 18 needs.",
      named.flatMap((edit) => notNullsToAlign(catalog, edit)),
    ),
    ...altered,
  ]
  const links = [
    ...foreignKeys.map(({ table, add }) =>
      schemaStep(
        `Restores the foreign keys of ${label(table)}, which checks every link.`,
        add.flatMap((key) => addForeignKey(table, key)),
      ),
    ),
    schemaStep("Gives the partitions' indexes and foreign keys their names back.", [
      ...restoreNames(copied, NAMES, 'keywright_work_'),
      ...(copied.length > 0 ? [`drop table ${NAMES}`] : []),
    ]),
  ]
  const body = [
    ...inStage('check', checks),
    ...inStage('new-keys', lookups.map(createLookup)),
    ...inStage('record', reshape.record),
    ...inStage('change', changes),
    ...inStage('links', links),
    ...inStage('tidy', [...aside.restore, ...reshape.closing, recompileRoutines(byHand ? [] : edits)]),
  ].filter(({ sql }) => sql.length > 0)
  if (edits.every(isLight)) return body
  const tables = [
    ...recordedTables(reshape),
    ...named.map((edit) => edit.before),
    ...foreignKeys.map((work) => work.table),
  ]
  const locked = [...new Set(tables.map(syntax.table))]
  const rewritten = altered.flatMap(({ rewrites, table }) => (rewrites && table ? syntax.table(table) : []))
  // A query locks its view before the tables, and holds it while it waits for them.
  const views = dependents.filter(({ kind }) => kind.endsWith('view')).map(syntax.table)
  // To drop a foreign key also locks the table that it refers to.
  const targets = foreignKeys.flatMap(({ drop, add }) => [...drop, ...add].map(({ target }) => target))
  const lock = schemaStep('Locks the tables against reads and writes, until the transaction ends.', [
    `lock table ${locked.join(', ')} in access exclusive mode`,
    'set local row_security = off',
  ])
  const tidy = schemaStep('Drops the work tables, and renews the statistics of rewritten tables.', [
    ...lookups.flatMap(dropLookup),
    ...(rewritten.length > 0 ? [`analyze ${rewritten.join(', ')}`] : []),
    'set local row_security to default',
  ])
  return [
    { ...withLocks(lock, [...locked, ...views]), stage: 'check', stops: [...tables, ...targets].map(nameOf) },
    ...body.map((step) => ({ ...step, frozen: true })),
    { ...tidy, stage: 'tidy' },
  ]
}

function notNullsToAlign(catalog: Catalog, edit: Edit): string[] {
  const columns = isParent(catalog, edit.before) ? disturbed(edit) : []
  return columns.flatMap(({ name, nullable, inherited }) =>
    nullable || inherited ? [] : alignNotNull(edit.before, name),
  )
}

/** A foreign key that the plan has not seen would not follow. */
function sameReferences(catalog: Catalog, edits: readonly Edit[], { before }: Edit): Step {
  const tree = new Set([before, ...descendantsOf(catalog, before)].map((table) => label(table)))
  const incoming = allEdits(catalog, edits)
    .flatMap((edit) => edit.before.foreignKeys)
    .filter(({ target }) => tree.has(label(target)))
  return guard(
    syntax,
    `Checks that the same foreign keys refer to ${label(before)} as when this was planned.`,
    `other foreign keys refer to ${label(before)} than this migration was made for. Generate it again.`,
    `select from pg_constraint where confrelid in (${membersOf(before)}) and conparentid = 0 having count(*) <> ${incoming.length}`,
  )
}

export function dependentsInTheWay(catalog: Catalog, edits: readonly Edit[]): Rebuildable[] {
  const found = new Map<string, Rebuildable>()
  for (const dependent of catalog.dependents) {
    const blocks = ({ table, column }: Dependent['uses'][number]): boolean => {
      const edit = edits.find(({ before }) => sameTable(before, table))
      if (!edit) return false
      // A view that groups by a primary key depends on that constraint.
      const grouped = keyChanges(edit) && /\bGROUP BY\b/.test(dependent.text)
      return grouped || disturbed(edit).some(({ name }) => name === column)
    }
    if (!dependent.uses.some(blocks) && !dependent.needs.some((id) => found.has(id))) continue
    const { rebuild } = dependent
    if (!rebuild) {
      throw refusal(
        `Keywright cannot reproduce the ${dependentLabel(dependent)}, which depends on a column that changes. Drop it first, and make it again afterwards.`,
      )
    }
    found.set(dependent.id, { ...dependent, rebuild })
  }
  return [...found.values()]
}

function createLookup(lookup: Lookup): Step {
  const { name, keys, fields } = lookup
  const match = keys.map((key, at) => `${key.name} = $${at + 1}`).join(' and ')
  const reader = (field: Lookup['fields'][number]): string =>
    `create function ${lookupFunction(lookup, field.name)}(${keys.map((key) => key.type).join(', ')}) returns ${field.type}
language sql stable strict as ${dollarQuoted(`select ${field.name} from ${name} where ${match}`)}`
  const sql = [
    `create unlogged table ${name} ${lookupBody(syntax, lookup, false)}`,
    fillLookup(lookup),
    `alter table ${name} add primary key (${keys.map((key) => key.name).join(', ')})`,
    `analyze ${name}`,
    ...fields.map(reader),
  ]
  return lookupStep(lookup, sql, 'access exclusive')
}

function dropLookup(lookup: Lookup): string[] {
  const readers = lookup.fields.map((field) => lookupFunction(lookup, field.name))
  return [`drop function ${readers.join(', ')}`, `drop table ${lookup.name}`]
}

function addForeignKey(table: TableName, key: ForeignKey): string[] {
  const name = quote(key.name as string)
  const clause = key.definition ? `constraint ${name} ${key.definition}` : foreignKeyClause(syntax, key)
  return [alter(table, `add ${clause}`), ...commentOn(table, key)]
}
