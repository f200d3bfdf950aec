/**
 * A versioned table has up to two triggers. One raises the version at each update. The other gives a new row a
 * random first version, so that the copy of a deleted row cannot pass for a later row with the same key.
 * The adapters report version 1 for a row whose key cannot come again, so the second trigger would make each
 * such row look stale. It is therefore only kept where it is sure that they start rows at random too.
 */

import type { Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { columnOf, label, sameTable } from '../../catalog/lookup.js'
import type { Column, Table, Trigger } from '../../catalog/model.js'
import { is, mentions } from '../../catalog/sql-text/tokens.js'
import { fitName } from '../../catalog/standard-sql.js'
import { refusal } from '../../refusal.js'
import type { Draft } from '../draft/draft.js'
import { requiresKey } from '../keys/require-key.js'
import type { DeclaredColumn } from '../request.js'

const RAISES = 'keywright_version_'
const STARTS = 'keywright_first_version_'

const OBSTACLES: Record<NonNullable<Catalog['triggerObstacle']>, string> = {
  privilege: 'it lacks the TRIGGER privilege. Grant that',
  'binary-log':
    'the server keeps a binary log, and the account lacks SUPER. Set log_bin_trust_function_creators = 1',
}

/** Gives the table the triggers that its version should have. One that raises another column is refused. */
export function addVersionTriggers(draft: Draft, table: Table, column: string): void {
  const { catalog } = draft
  const { ownTriggers } = catalog.capabilities
  const old = raisingTrigger(catalog, table)
  if (old && old.column !== column) {
    throw refusal(
      `The trigger ${old.trigger.name} raises ${label(table, old.column)}, and a table has one version. Drop it first.`,
    )
  }
  const oldStart = table.triggers.find(startsVersions)
  const starts = keysComeAgain(table, draft.declared)
  const addsStart = starts && (!oldStart || oldStart.disabled)
  // An earlier release's trigger would undo the update by which a first version is set.
  const addsRaise = !old || old.trigger.disabled || (addsStart && ownTriggers.writeByUpdate)
  const added = [
    ...(addsRaise ? [ownTriggers.raiseVersion(table, column, fitName(RAISES + table.name))] : []),
    ...(addsStart ? [ownTriggers.startVersion(table, column, fitName(STARTS + table.name))] : []),
  ]
  const dropped = [addsRaise && old?.trigger, (addsStart || !starts) && oldStart]
  const kept = table.triggers.filter((trigger) => !dropped.includes(trigger))
  if (added.length === 0) {
    if (kept.length < table.triggers.length) draft.update(table, { triggers: kept })
    return
  }
  if (catalog.triggerObstacle) {
    throw refusal(
      `This account cannot create the trigger that raises ${label(table, column)}: ${OBSTACLES[catalog.triggerObstacle]}, or use another account. With --no-trigger the change runs, but raw SQL then leaves versions as they are.`,
    )
  }
  // The newest trigger fires first. A search index must get a write before it gets Keywright's second update.
  const first = ownTriggers.writeByUpdate ? kept.filter((trigger) => feedsVirtualTable(catalog, trigger)) : []
  const others = kept.filter((trigger) => !first.includes(trigger))
  draft.update(table, { triggers: [...others, ...added, ...first.map((trigger) => ({ ...trigger }))] })
  if (addsStart) draft.notes.push(['random-first-version', label(table)])
  if (ownTriggers.writeByUpdate && kept.some(({ name }) => !name.startsWith('keywright_'))) {
    draft.warnings.push(['triggers-fire-twice', catalog.product, table.name])
  }
}

/**
 * Fits the version triggers to the primary key that the draft has given the table. `taken` is the column that a
 * strategy takes over. A trigger goes if it no longer suits the key, and is written anew if it finds its row by it.
 */
export function refitVersionTriggers(draft: Draft, table: Table, taken?: DeclaredColumn): void {
  const { catalog } = draft
  const { ownTriggers } = catalog.capabilities
  const current = draft.current(table)
  const raising = raisingTrigger(catalog, table)
  const refit = (trigger: Trigger): Trigger[] => {
    const starts = startsVersions(trigger)
    if (trigger !== raising?.trigger && !starts) return [trigger]
    const drop = (why: string): Trigger[] => {
      draft.notes.push(['trigger-dropped', trigger.name, why])
      return []
    }
    if (!raising) return drop('no trigger raises a version')
    const { column } = raising
    if (current.primaryKey?.columns.includes(column))
      return drop(`${label(table, column)} is now part of the key`)
    if (starts && !keysComeAgain(table, [...(taken ? [taken] : []), ...draft.declared], current))
      return drop(`new rows of ${label(table)} now start at version 1`)
    const make = starts ? ownTriggers.startVersion : ownTriggers.raiseVersion
    const [before, after] = [make(table, column, trigger.name), make(current, column, trigger.name)]
    return [before.definition === after.definition ? trigger : after]
  }
  const triggers = current.triggers.flatMap(refit)
  if (current.triggers.some((trigger) => !triggers.includes(trigger))) draft.update(table, { triggers })
}

/** Keywright's trigger that raises a version of this table, and that column. */
export function raisingTrigger(
  { syntax }: Catalog,
  { triggers }: Table,
): { trigger: Trigger; column: string } | undefined {
  for (const trigger of triggers.filter(raisesVersions)) {
    const tokens = syntax.tokenize(trigger.routine?.create ?? trigger.definition)
    const raised = tokens.find((_token, at) => is(tokens[at - 2], 'old') && is(tokens[at + 1], '+'))
    if (raised) return { trigger, column: raised.text }
  }
  return undefined
}

export function raisesVersions({ name }: Trigger): boolean {
  return name.startsWith(RAISES)
}

export function startsVersions({ name }: Trigger): boolean {
  return name.startsWith(STARTS)
}

/** Whether a later row can surely have the key of a deleted one, once `table` has become `after`. */
export function keysComeAgain(
  table: Table,
  declared: readonly DeclaredColumn[],
  after: Table = table,
): boolean {
  const key = after.primaryKey?.columns ?? []
  const wasSure = table.triggers.some(startsVersions)
  const repeats = (name: string): boolean => {
    const { generator, default: fallback } = columnOf(after, name) as Column
    const old = columnOf(table, name)
    const role = declaredRole(declared, table, name)
    if (role === 'unique') return false
    if (generator) return generator.kind === 'rowid' && (role !== undefined || !requiresKey(after, name))
    if (fallback !== undefined) return false
    if (role === 'chosen' || role === 'derived') return true
    // The application supplies a column that the change adds, or whose generator it takes away.
    if (!old || old.generator) return true
    return role === undefined && wasSure && table.primaryKey?.columns.includes(name) === true
  }
  return key.length > 0 && key.every(repeats)
}

function feedsVirtualTable({ dependents, syntax }: Catalog, { definition }: Trigger): boolean {
  const tokens = syntax.tokenize(definition)
  return dependents.some(({ kind, name }) => kind === 'virtual table' && mentions(tokens, name))
}

/** What the ORM's schema says of a column. `undefined` if there is none, or it does not show. */
export function declaredRole(
  declared: readonly DeclaredColumn[],
  table: TableName,
  column: string,
): DeclaredColumn['role'] | undefined {
  return declared.find((each) => each.column === column && sameTable(each.table, table))?.role
}

/** The role of a column that takes its keys from this strategy. */
export function roleOfKeys(strategy: Strategy): DeclaredColumn['role'] {
  const { kind } = definitionOf(strategy).source
  if (kind === 'database') return 'counter'
  // An application id is shared by all the rows that its holder makes.
  return kind === 'derived' || kind === 'app-id' ? 'derived' : 'unique'
}
