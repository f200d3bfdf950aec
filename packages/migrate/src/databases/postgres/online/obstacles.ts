import { columnOf, label, tableAt } from '../../../catalog/lookup.js'
import type { Dependent } from '../../../catalog/model.js'
import { flatten, is, mentions } from '../../../catalog/sql-text/tokens.js'
import { describeObstacle } from '../../../catalog/table-obstacles.js'
import { type Edit, foreignKeyWork } from '../../../changes/draft/reshape.js'
import { refuseAny } from '../../../refusal.js'
import { WORK } from '../../online.js'
import { dependentsInTheWay } from '../locking.js'
import { syntax, tokenize } from '../syntax.js'
import { reactsToUpdates } from './backfill.js'
import { reactionsOf } from './facts.js'
import { fillingsOf, grownLinks, parentConstant } from './filling.js'
import { countsDown } from './fresh-keys.js'
import type { Mirror } from './mirror.js'
import { addedIn, everyEdit, newColumnName, pairsIn, type Shape, usersOf } from './shape.js'
import { copiesRows } from './trigger-source.js'

/** Refuses, by name, what the locking change keeps safe and this one could not. */
export function checkOnlineObstacles(shape: Shape, mirrors: readonly Mirror[]): void {
  const problems = [
    ...accessProblems(shape),
    ...everyEdit(shape).flatMap((edit) => [...tableProblems(shape, edit), ...columnProblems(shape, edit)]),
    ...shape.edits.flatMap((edit) => [...gainProblems(shape, edit), ...identityProblems(shape, edit)]),
    ...constraintProblems(shape, mirrors),
    ...refillProblems(dependentsInTheWay(shape.draft.catalog, everyEdit(shape))),
  ]
  refuseAny('Keywright cannot make this change safely online, and has changed nothing.', problems)
}

export function* refillProblems(dependents: readonly Dependent[]): Iterable<string> {
  for (const view of dependents.filter(({ kind }) => kind === 'materialized view'))
    yield `The materialized view ${label(view)} would be refilled while the tables are locked. Drop it first.`
}

function* accessProblems({ facts }: Shape): Iterable<string> {
  if (!facts.canCreateSchema)
    yield `${facts.user} may not create the schema ${WORK}. Grant it create on the database.`
  if (facts.workSchemaExists) yield `A schema ${WORK} is in the way. Drop or rename it.`
}

function* tableProblems(shape: Shape, edit: Edit): Iterable<string> {
  const { user, canMuteTriggers } = shape.facts
  const { owned, filtered } = edit.before
  const reactions = reactionsOf(edit.before)
  const table = label(edit.before)
  const grows =
    pairsIn(shape, edit.before).length > 0 || edit.after.columns.length > edit.before.columns.length
  const filled = fillingsOf(shape, edit).length > 0
  if (!owned) yield `${user} does not own ${table}. Connect as its owner.`
  if (filtered) yield `Row policies hide rows of ${table} from ${user}. Connect as a role with bypassrls.`
  if (grows) yield* describeObstacle(edit.before)
  for (const name of grows ? (edit.before.publications ?? []) : [])
    yield `The publication ${name} replicates ${table}, and its subscribers would stop at the new columns. Take the table out of it first.`
  if (filled && reactsToUpdates(edit.before) && !canMuteTriggers) {
    const names = reactions.filter(({ onUpdate }) => onUpdate).map(({ kind, name }) => `the ${kind} ${name}`)
    yield `Filling the new columns would set off ${names.join(' and ')} of ${table}. Have a superuser run: grant set on parameter session_replication_role to ${syntax.quote(user)}`
  }
  for (const reaction of reactions) {
    const { kind, name, enabled, onUpdate } = reaction
    if (filled && onUpdate && 'AR'.includes(enabled))
      yield `The ${kind} ${name} of ${table} is enabled for replicas, so filling the new columns would set it off. Disable it for the time of the change.`
    if (grows && enabled !== 'D' && copiesRows(reaction))
      yield `The trigger ${name} of ${table} copies whole rows, and would fail at a new column. Name the columns in it.`
  }
}

function* columnProblems(shape: Shape, edit: Edit): Iterable<string> {
  const table = edit.before
  for (const { old, map, twoWay } of pairsIn(shape, table)) {
    const where = label(table, old.name)
    for (const { name, columns } of table.statistics ?? [])
      if (columns.includes(old.name))
        yield `The statistics ${name} would be lost with ${where}. Drop them first.`
    if (old.constrained)
      yield `The domain of ${where} has a rule or a default, and the old column must take nulls. Give the column its base type first.`
    if (!map || !twoWay) continue
    for (const { kind, name } of usersOf(shape, { table, old })) {
      if (kind === 'trigger' || kind === 'rule')
        yield `The ${kind} ${name} watches ${where}, and would miss the new application's writes to it. Drop it first, or leave --suffix out.`
    }
    for (const { name, definition } of countsDown(map.root.column) ? table.checks : []) {
      if (mentions(tokenize(definition), old.name))
        yield `The check ${name} might refuse the negative ${where} that the new application's rows get. Drop it first, or leave --suffix out.`
    }
  }
  const mapped = pairsIn(shape, table).flatMap(({ old, map }) => (map ? old.name : []))
  for (const { name } of table.checks.filter(({ definition }) => ordersTwo(definition, mapped))) {
    yield `The check ${name} of ${label(table)} compares two keys by order, and the old and the new keys are not in one order. Drop it first.`
  }
}

/** Of the columns that a table gains from a composite key. */
function* gainProblems(shape: Shape, edit: Edit): Iterable<string> {
  const table = edit.before
  for (const link of grownLinks(shape, table)) {
    for (const { name, constrained } of tableAt(shape.draft.catalog, link.target)?.columns ?? []) {
      if (constrained && addedIn(edit).some((column) => column.name === name))
        yield `The domain of ${label(link.target, name)} has a rule or a default, so ${label(table)} cannot gain it as an empty column. Give the column its base type first.`
    }
    const unknown = addedIn(edit).find((column) => parentConstant(shape, link, column) === undefined)
    if (unknown && link.constraint?.options?.includes('deferrable')) {
      yield `The foreign key ${link.constraint.name} is deferrable, so a row of ${label(table)} may come before the one that has its ${unknown.name}. Make it not deferrable first.`
    }
  }
}

function* identityProblems(shape: Shape, { before: table, after }: Edit): Iterable<string> {
  for (const { name, generator } of table.columns) {
    const goes = !columnOf(after, name)?.generator || newColumnName(shape, table, name) !== name
    if (goes && generator?.kind === 'identity' && !generator.owned)
      yield `Something else uses ${label(generator.sequence)}, which goes with the identity of ${label(table, name)}. Give it a sequence of its own first.`
  }
}

/** Whether a check holds something like `a < b`, for two of these columns. */
function ordersTwo(definition: string, columns: readonly string[]): boolean {
  return flatten(tokenize(definition)).some(({ children }) => {
    const at = children.findIndex((token) => is(token, '<', '<=', '>', '>='))
    const sides = [children.slice(0, at), children.slice(at + 1)]
    return at > 0 && sides.every((side) => columns.some((column) => mentions(side, column)))
  })
}

function* constraintProblems(shape: Shape, mirrors: readonly Mirror[]): Iterable<string> {
  const replaced = foreignKeyWork(shape.draft.catalog, everyEdit(shape)).flatMap(({ drop }) => drop)
  for (const { name, onDelete, onUpdate } of replaced) {
    if (onDelete === 'set default' || onUpdate === 'set default')
      yield `The foreign key ${name} sets a default, which its copy would not have. Change its action first.`
  }
  for (const { replaces: index } of mirrors) {
    if (!index) continue
    if (index.constraint && !index.unique)
      yield `The exclusion constraint ${index.name} cannot be built concurrently. Drop it first.`
    else if (!index.immediate)
      yield `The constraint ${index.name} is deferrable, which its copy cannot be. Make it not deferrable first.`
    if (!index.valid) yield `The index ${index.name} is invalid. Drop or rebuild it first.`
    for (const name of index.referrers.filter((referrer) => !replaced.some((key) => key.name === referrer)))
      yield `The foreign key ${name} rests on the index ${index.name}, which is replaced. Drop that foreign key first.`
  }
}
