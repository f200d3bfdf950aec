import { label, tableAt } from '../../../catalog/lookup.js'
import type { Dependent } from '../../../catalog/model.js'
import { flatten, is, mentions } from '../../../catalog/sql-text/tokens.js'
import { describeObstacle } from '../../../catalog/table-obstacles.js'
import { columnOf, type Edit, foreignKeyWork } from '../../../changes/draft/reshape.js'
import { refusal } from '../../../refusal.js'
import { WORK } from '../../online.js'
import { dependentsInTheWay } from '../locking.js'
import { syntax, tokenize } from '../syntax.js'
import { reactsToUpdates } from './backfill.js'
import { reactionsOf } from './facts.js'
import { fillingsOf, grownLinks, parentConstant } from './filling.js'
import { countsDown } from './fresh-keys.js'
import type { Mirror } from './mirrors.js'
import { addedIn, newColumnsIn, pairsIn, physical, type Shape, usersOf } from './shape.js'
import { copiesRows } from './trigger-source.js'

/** Refuses, by name, what the locking change keeps safe and this one could not. */
export function checkOnlineObstacles(shape: Shape, mirrors: readonly Mirror[]): void {
  const problems = [
    ...accessProblems(shape),
    ...shape.edits.flatMap((edit) => [...tableProblems(shape, edit), ...columnProblems(shape, edit)]),
    ...shape.edits.flatMap((edit) => [...gainProblems(shape, edit), ...identityProblems(shape, edit)]),
    ...constraintProblems(shape, mirrors),
    ...refillProblems(dependentsInTheWay(shape.draft.catalog, shape.edits)),
  ]
  refuseAny('Keywright cannot make this change safely online, and has changed nothing.', problems)
}

/** Throws `MIGRATION_REFUSED` with a list of the problems, if there are any. */
export function refuseAny(outcome: string, problems: readonly string[]): void {
  if (problems.length > 0) throw refusal([outcome, ...new Set(problems)].join('\n- '))
}

export function refillProblems(dependents: readonly Dependent[]): string[] {
  return dependents
    .filter(({ kind }) => kind === 'materialized view')
    .map(
      (view) =>
        `The materialized view ${label(view)} would be refilled while the tables are locked. Drop it first.`,
    )
}

function accessProblems({ facts }: Shape): string[] {
  return [
    ...(facts.canCreateSchema
      ? []
      : [`${facts.user} may not create the schema ${WORK}. Grant it create on the database.`]),
    ...(facts.workSchemaExists ? [`A schema ${WORK} is in the way. Drop or rename it.`] : []),
  ]
}

function tableProblems(shape: Shape, edit: Edit): string[] {
  const { user, canMuteTriggers } = shape.facts
  const { owned, filtered } = edit.before
  const reactions = reactionsOf(edit.before)
  const table = label(edit.before)
  const grows = newColumnsIn(shape, edit).length > 0
  const filled = fillingsOf(shape, edit).length > 0
  const problems: string[] = []
  if (!owned) problems.push(`${user} does not own ${table}. Connect as its owner.`)
  if (filtered)
    problems.push(`Row policies hide rows of ${table} from ${user}. Connect as a role with bypassrls.`)
  if (grows) problems.push(...describeObstacle(edit.before))
  for (const name of grows ? (edit.before.publications ?? []) : [])
    problems.push(
      `The publication ${name} replicates ${table}, and its subscribers would stop at the new columns.`,
    )
  if (filled && reactsToUpdates(edit.before) && !canMuteTriggers) {
    const names = reactions.filter(({ onUpdate }) => onUpdate).map(({ kind, name }) => `the ${kind} ${name}`)
    problems.push(
      `The backfill would set off ${names.join(' and ')} of ${table}. Have a superuser run: grant set on parameter session_replication_role to ${syntax.quote(user)}`,
    )
  }
  for (const reaction of reactions) {
    const { kind, name, enabled, onUpdate } = reaction
    if (filled && onUpdate && 'AR'.includes(enabled))
      problems.push(
        `The ${kind} ${name} of ${table} is enabled for replicas, so the backfill would set it off.`,
      )
    if (grows && enabled !== 'D' && copiesRows(reaction))
      problems.push(
        `The trigger ${name} of ${table} copies whole rows, and would fail at a new column. Name the columns in it.`,
      )
  }
  return problems
}

function columnProblems(shape: Shape, edit: Edit): string[] {
  const table = edit.before
  const problems: string[] = []
  for (const { old, map } of pairsIn(shape, table)) {
    const where = label(table, old.name)
    for (const { name, columns } of table.statistics ?? [])
      if (columns.includes(old.name))
        problems.push(`The statistics ${name} would be lost with ${where}. Drop them first.`)
    if (old.constrained)
      problems.push(
        `The domain of ${where} has a rule or a default, and the old column must take nulls. Give the column its base type first.`,
      )
    if (!map) continue
    for (const { kind, name } of usersOf(shape, { table, old })) {
      if (kind === 'trigger' || kind === 'rule')
        problems.push(
          `The ${kind} ${name} watches ${where}, and would miss the new application's writes to it.`,
        )
    }
    for (const { name, definition } of countsDown(map.root.column) ? table.checks : []) {
      if (mentions(tokenize(definition), old.name))
        problems.push(
          `The check ${name} might refuse the negative ${where} that the new application's rows get.`,
        )
    }
  }
  const mapped = pairsIn(shape, table).flatMap(({ old, map }) => (map ? old.name : []))
  for (const { name } of table.checks.filter(({ definition }) => ordersTwo(definition, mapped))) {
    problems.push(
      `The check ${name} of ${label(table)} compares two keys by order, and the old and the new keys are not in one order. Drop it first.`,
    )
  }
  return problems
}

/** Of the columns that a table gains from a composite key. */
function gainProblems(shape: Shape, edit: Edit): string[] {
  const table = edit.before
  const problems: string[] = []
  for (const link of grownLinks(shape, table)) {
    for (const { name, constrained } of tableAt(shape.draft.catalog, link.target)?.columns ?? []) {
      if (constrained && addedIn(edit).some((column) => column.name === name))
        problems.push(
          `The domain of ${label(link.target, name)} has a rule or a default, so ${label(table)} cannot gain it as an empty column. Give the column its base type first.`,
        )
    }
    const unknown = addedIn(edit).find((column) => parentConstant(shape, link, column) === undefined)
    if (unknown && link.constraint?.options?.includes('deferrable')) {
      problems.push(
        `The foreign key ${link.constraint.name} is deferrable, so a row of ${label(table)} may come before the one that has its ${unknown.name}.`,
      )
    }
  }
  return problems
}

function identityProblems(shape: Shape, { before: table, after }: Edit): string[] {
  return table.columns.flatMap(({ name, generator }) => {
    const goes = !columnOf(after, name)?.generator || physical(shape, table, name) !== name
    return goes && generator?.kind === 'identity' && !generator.owned
      ? `Something else uses ${label(generator.sequence)}, which goes with the identity of ${label(table, name)}. Give it a sequence of its own first.`
      : []
  })
}

/** Whether a check holds something like `a < b`, for two of these columns. */
function ordersTwo(definition: string, columns: readonly string[]): boolean {
  return flatten(tokenize(definition)).some(({ children }) => {
    const at = children.findIndex((token) => is(token, '<', '<=', '>', '>='))
    const sides = [children.slice(0, at), children.slice(at + 1)]
    return at > 0 && sides.every((side) => columns.some((column) => mentions(side, column)))
  })
}

function constraintProblems({ draft, edits }: Shape, mirrors: readonly Mirror[]): string[] {
  const work = foreignKeyWork(draft.catalog, edits)
  const replaced = work.flatMap(({ drop }) => drop)
  const problems = replaced
    .filter((key) => key.onDelete === 'set default' || key.onUpdate === 'set default')
    .map((key) => `The foreign key ${key.name} sets a default, which its copy would not have.`)
  for (const { table, drop } of work) {
    if (tableAt(draft.catalog, table)?.obstacle?.kind === 'partitioned')
      problems.push(
        `The foreign key ${drop[0]?.name} cannot be copied without a scan, as ${label(table)} is partitioned.`,
      )
  }
  for (const { replaces: index } of mirrors) {
    if (!index) continue
    if (index.constraint && !index.unique)
      problems.push(`The exclusion constraint ${index.name} cannot be built concurrently.`)
    else if (!index.immediate)
      problems.push(`The constraint ${index.name} is deferrable, which its copy cannot be.`)
    if (!index.valid) problems.push(`The index ${index.name} is invalid. Drop or rebuild it first.`)
    for (const name of index.referrers.filter((referrer) => !replaced.some((key) => key.name === referrer)))
      problems.push(`The foreign key ${name} rests on the index ${index.name}, which is replaced.`)
  }
  return problems
}
