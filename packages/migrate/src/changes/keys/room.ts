// `adopt` may leave a column as it is, and yet the keys that come after it are unlike the old ones. If a partition
// bound or a check keeps them out, the migration succeeds and every later insert fails. This file finds that first.
import type { Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { inlineChecksOf, label } from '../../catalog/lookup.js'
import { treeOf } from '../../catalog/partitions.js'
import { type Follower, placeLabel, placesOf } from '../../catalog/references.js'
import { mentions } from '../../catalog/sql-text/tokens.js'
import { refuseAny } from '../../refusal.js'
import type { Draft } from '../draft/draft.js'

export function requireRoom(draft: Draft, root: Follower, strategy: Strategy): void {
  const { kind } = definitionOf(strategy).source
  // These count on from the old keys.
  if (kind === 'hilo' || kind === 'pooled') return
  refuseBounds(draft, root, strategy)
  tryChecks(draft, root, strategy)
}

function refuseBounds({ catalog }: Draft, root: Follower, strategy: Strategy): void {
  const problems = placesOf(root).flatMap(({ table, column }) =>
    treeOf(catalog, table)
      .filter(({ partitionKey }) => partitionKey?.columns.includes(column.name) && !partitionKey.hashed)
      .map((each) => `${label(each)} is partitioned by ranges or lists of ${column.name}.`),
  )
  const outcome = `Partitions that were made for the old keys would refuse ${strategy.name} keys, or one would take them all. Keywright has changed nothing. Partition by hash or by another column first, or for integers adopt hilo, which counts on from the old keys.`
  refuseAny(outcome, problems)
}

/** Has the database try a new key on each check that reads no other column. */
function tryChecks(draft: Draft, root: Follower, strategy: Strategy): void {
  const { syntax } = draft
  const { table, column } = root
  for (const { name, definition } of [...table.checks, ...inlineChecksOf(table)]) {
    const condition = syntax.tokenize(definition).find(({ kind }) => kind === 'group')
    if (!condition) continue
    const read = table.columns.filter((each) => mentions(condition.children, each.name))
    if (read.length !== 1 || read[0]?.name !== column.name) continue
    const example = exampleKey(strategy)
    if (example === undefined) return
    const value = syntax.fromText(syntax.literal(example), draft.currentColumn(root))
    const row = `(select ${value} as ${syntax.quote(column.name)}) as ${syntax.quote(table.name)}`
    const check = `check ${name ?? definition} of ${label(table)}`
    draft.up.guardData(
      `Checks that the ${check} accepts ${strategy.name} keys.`,
      `the ${check} would refuse ${strategy.name} keys in ${placeLabel(root)}. Drop or rewrite it first.`,
      `select ${syntax.literal(example)} as ${syntax.quote(column.name)} from ${row} where not ${definition.slice(condition.start, condition.end)}`,
    )
  }
}

/** A key such as the strategy would make now, if that can be told without a database or a row. */
function exampleKey(strategy: Strategy): string | undefined {
  const { source } = definitionOf(strategy)
  if (source.kind === 'local') return String(strategy.next())
  if (!('layout' in source)) return undefined
  const { epochMs, unitMs, timeShift } = source.layout
  return String(BigInt(Math.floor((Date.now() - epochMs) / unitMs)) << BigInt(timeShift))
}
