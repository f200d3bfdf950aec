// A change edits the table that defines a column. This file passes those edits on to its partitions and to the tables
// that inherit from it, so that their own indexes, checks, foreign keys and views are judged and kept like any
// other's. It also refuses what a tree of tables cannot take.
import { columnOf, label, sameList, sameSet, sameTable } from '../../catalog/lookup.js'
import type { Column, Table, Trigger } from '../../catalog/model.js'
import { childrenOf, definerOf, isParent, parentsOf, treeOf } from '../../catalog/partitions.js'
import { fitName } from '../../catalog/standard-sql.js'
import { refusal } from '../../refusal.js'
import type { WantedKey } from '../change.js'
import { counterOf } from '../keys/counters.js'
import { raisingTrigger, startsVersions } from '../versions/version-trigger.js'
import { addUnique, setPrimaryKey } from './constraints.js'
import type { Draft } from './draft.js'
import { noDuplicates } from './guards.js'
import { type Edit, keyChanges, missingFrom } from './reshape.js'

/** Completes a draft that a change has filled in. Throws `MIGRATION_REFUSED`. */
export function passToChildren(draft: Draft, keys: readonly WantedKey[] = []): void {
  const { catalog } = draft
  const inherited = keys.find(({ column }) => column.inherited)
  if (inherited) throw inheritedRefusal(draft, inherited.table, inherited.column.name)
  for (const { before } of draft.changes) refuseInheritedColumns(draft, before)
  const passDown = (parent: Table): void => {
    if (!draft.concerns(parent)) return
    for (const child of childrenOf(catalog, parent)) {
      passColumns(draft, parent, child)
      // A partition gets its parent's keys and triggers from PostgreSQL.
      if (child.isPartition) refuseUnfitPartition(draft, parent, child)
      else passParts(draft, parent, child, keys)
      passDown(child)
    }
  }
  for (const table of catalog.tables) passDown(table)
  for (const { table, column, effect } of keys) {
    // No index keeps such a key unique throughout its tree.
    if (effect === 'remapped' && isParent(catalog, table))
      draft.up.guards.push(noDuplicates(draft.syntax, table, [column.name]))
  }
}

function editOf(draft: Draft, table: Table): Edit {
  return { before: table, after: draft.current(table), values: draft.up.valuesOf(table) }
}

/** The columns, as they were, that a table drops, redefines or rewrites in either direction. */
function changedColumns(draft: Draft, table: Table): Column[] {
  const isRewritten = (name: string): boolean =>
    draft.up.valuesOf(table).has(name) || draft.down.valuesOf(table).has(name)
  const after = draft.current(table)
  return table.columns.filter((old) => columnOf(after, old.name) !== old || isRewritten(old.name))
}

function refuseInheritedColumns(draft: Draft, table: Table): void {
  if (!table.parents) return
  for (const { name, type, inherited } of changedColumns(draft, table)) {
    const definer = definerOf(draft.catalog, table, [name])
    const keepsType = columnOf(draft.current(table), name)?.type === type
    const isOwnDetail = keepsType && !draft.up.valuesOf(table).has(name) && !draft.rolesOf(table)[name]
    if (!inherited || isOwnDetail || changedColumns(draft, definer).some((each) => each.name === name))
      continue
    throw inheritedRefusal(draft, table, name)
  }
}

function inheritedRefusal({ catalog }: Draft, table: Table, name: string): Error {
  const definer = label(definerOf(catalog, table, [name]))
  return refusal(
    `${label(table)} inherits ${name} from ${definer}, where alone it can change. Name ${definer} in its place, in the command or in --also.`,
  )
}

function passColumns(draft: Draft, parent: Table, child: Table): void {
  const after = draft.current(parent)
  for (const old of changedColumns(draft, parent)) {
    const own = columnOf(child, old.name)
    if (!own) continue
    refuseOwnSource(draft, parent, child, own)
    const column = columnOf(after, old.name)
    if (!column) {
      const columns = draft.current(child).columns.filter(({ name }) => name !== old.name)
      draft.update(child, { columns })
      continue
    }
    const { type, collation } = column
    const fallback = column.default === old.default ? own.default : column.default
    const generator = column.generator && own.generator
    const nullable = own.nullable && column.nullable
    draft.setColumn(
      { table: child, column: own },
      { type, collation, default: fallback, generator, nullable },
    )
  }
  for (const column of after.columns.filter(({ name }) => !columnOf(parent, name))) {
    const gained = columnOf(child, column.name) ? undefined : columnOf(draft.current(child), column.name)
    if (!gained) draft.addColumn(child, { ...column, inherited: true })
    else if (!gained.inherited) {
      throw refusal(
        `${label(child)} would gain ${column.name} twice: for itself, and from ${label(parent)}. Leave it out of the command, or add and fill that column in ${label(parent)} first.`,
      )
    }
  }
  for (const direction of [draft.up, draft.down]) {
    for (const [name, value] of direction.valuesOf(parent)) {
      draft.update(child, {})
      direction.valuesOf(child).set(name, value)
    }
  }
}

/** A column must get its type and its values from one place. */
function refuseOwnSource({ catalog }: Draft, parent: Table, child: Table, column: Column): void {
  const { name, generator } = column
  const where = label(child, name)
  const definer = definerOf(catalog, parent, [name])
  const hasOwnDefault = column.default !== undefined && column.default !== columnOf(definer, name)?.default
  if (hasOwnDefault || generator?.kind === 'identity') {
    throw refusal(
      `${where} has a default or an identity of its own, which would not follow ${label(definer, name)}. Drop it, or give it that of ${label(definer)}.`,
    )
  }
  const other = parentsOf(catalog, child).find(
    (each) => columnOf(each, name) && definerOf(catalog, each, [name]) !== definer,
  )
  if (!other) return
  throw refusal(
    `${where} is inherited from both ${label(parent)} and ${label(other)}, so neither can change it. Make ${label(child)} inherit from one of them first.`,
  )
}

/** Inheritance passes on no key, index or trigger. So a child is given those that its parent gains. */
function passParts(draft: Draft, parent: Table, child: Table, keys: readonly WantedKey[]): void {
  const edit = editOf(draft, parent)
  const { primaryKey, indexes } = edit.after
  const hadSameKey = sameList(child.primaryKey?.columns ?? [], parent.primaryKey?.columns ?? [])
  if (keyChanges(edit) && primaryKey && hadSameKey) {
    refuseLostTargets(draft, parent, child)
    setPrimaryKey(draft, child, primaryKey.columns)
  }
  for (const { columns } of missingFrom(indexes, parent.indexes)) addUnique(draft, child, columns)
  const roles = Object.entries(draft.rolesOf(parent))
  // A child that declared such a key would count by itself, and repeat its parent's keys.
  const counts = keys.some((key) => key.strategy && counterOf(key.strategy, key) !== undefined)
  for (const [name, role] of roles) draft.setRole(child, name, role === 'key' && counts ? 'reference' : role)
  const isVersioned =
    roles.some(([, role]) => role === 'version') && raisingTrigger(draft.catalog, edit.after)
  if (isVersioned || edit.after.triggers !== parent.triggers) passVersionTriggers(draft, parent, child)
}

function refuseUnfitPartition(draft: Draft, parent: Table, partition: Table): void {
  refuseLostTargets(draft, parent, partition)
  const keyed =
    keyChanges(editOf(draft, parent)) && treeOf(draft.catalog, partition).find((each) => each.primaryKey)
  if (keyed)
    throw refusal(
      `${label(keyed)} has a primary key of its own, and cannot have that of ${label(parent)} too. Drop it first.`,
    )
}

/** A foreign key that leads to a child cannot follow a change to the parent's primary key. */
function refuseLostTargets(draft: Draft, parent: Table, child: Table): void {
  if (!keyChanges(editOf(draft, parent))) return
  const tree = treeOf(draft.catalog, child)
  for (const table of draft.catalog.tables) {
    for (const { name, target, targetColumns } of table.foreignKeys) {
      const isOldKey = sameSet(targetColumns, parent.primaryKey?.columns ?? [])
      if (!isOldKey || !tree.some((each) => sameTable(each, target))) continue
      throw refusal(
        `The foreign key ${name} of ${label(table)} leads to ${label(target)}, and cannot follow the new key of ${label(parent)}. Drop it first.`,
      )
    }
  }
}

function passVersionTriggers(draft: Draft, parent: Table, child: Table): void {
  const { catalog } = draft
  const { raiseVersion, startVersion } = catalog.capabilities.ownTriggers
  const wanted = draft.current(parent)
  const current = draft.current(child)
  const raising = raisingTrigger(catalog, wanted)
  const pass = (
    model: Trigger | undefined,
    own: Trigger | undefined,
    make: typeof raiseVersion,
  ): Trigger[] => {
    if (!model || !raising) return []
    if (own && !own.disabled) return [own]
    const prefix = /^keywright_(first_)?version_/.exec(model.name)?.[0]
    return [make(child, raising.column, fitName(prefix + child.name))]
  }
  const own = [raisingTrigger(catalog, current)?.trigger, current.triggers.find(startsVersions)] as const
  const triggers = [
    ...current.triggers.filter((trigger) => !own.includes(trigger)),
    ...pass(raising?.trigger, own[0], raiseVersion),
    ...pass(wanted.triggers.find(startsVersions), own[1], startVersion),
  ]
  const differences = [...missingFrom(triggers, current.triggers), ...missingFrom(current.triggers, triggers)]
  if (differences.length > 0) draft.update(child, { triggers })
}
