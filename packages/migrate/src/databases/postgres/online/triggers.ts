import { label, sameTable } from '../../../catalog/lookup.js'
import type { Table } from '../../../catalog/model.js'
import { treeOf } from '../../../catalog/partitions.js'
import { refersTo } from '../../../changes/draft/guards.js'
import type { Edit } from '../../../changes/draft/reshape.js'
import { raisingTrigger } from '../../../changes/versions/version-trigger.js'
import { BACKFILLING, type OnlineStep, WORK } from '../../online.js'
import { alter, syntax } from '../syntax.js'
import { changed } from './either-way.js'
import { fillingsOf, grownLinks } from './filling.js'
import { movedByShadow } from './held-filling.js'
import { toNew } from './maps.js'
import { restartGuard } from './sequences.js'
import { addedIn, type Pair, pairsIn, type Shape, type WorkMap } from './shape.js'
import { locking, routine, transaction } from './step.js'

const { quote, literal } = syntax

/** Triggers fire in the order of their names: this one after the user's, to see what they wrote. */
export const LAST: string = quote(`~${WORK}`)
/** And this one before those that check foreign keys. */
const FIRST = quote(`!${WORK}`)

interface WorkTrigger {
  /** As SQL. */
  readonly name: string
  /** Begins the name of its function. */
  readonly job: string
  readonly event: string
  readonly when: string
  readonly each?: 'row' | 'statement'
  readonly body: string
}

/** Replacing the trigger waits for the transactions that ran its earlier form. */
export function trigger(
  shape: Shape,
  table: Table,
  { name, job, event, when, each = 'row', body }: WorkTrigger,
): string[] {
  const number = shape.edits.findIndex(({ before }) => before === table) + 1
  const head = `${WORK}.${job}_${number}()`
  const source = `#variable_conflict use_column\nbegin\n  ${body}\n  return new;\nend`
  return [
    routine(shape.facts, head, 'trigger', source),
    `create or replace trigger ${name} ${event} on ${syntax.table(table)} for each ${each} when (${when}) execute function ${head}`,
    alter(table, `enable always trigger ${name}`),
  ]
}

function beforeWrites(
  shape: Shape,
  table: Table,
  reason: string,
  body: string,
  others: readonly WorkTrigger[] = [],
): OnlineStep {
  const when = `current_setting('${BACKFILLING}', true) is distinct from 'on'`
  const fill = { name: LAST, job: 'fill', event: 'before insert or update', when, body }
  const sql = [fill, ...others].flatMap((each) => trigger(shape, table, each))
  return transaction('expand', reason, sql, locking('share row exclusive', [table]))
}

/**
 * Completes a map before any referring row asks it. If those made the missing mappings, two transactions that
 * share no row could wait for each other.
 */
export function completeMap(shape: Shape, map: WorkMap): OnlineStep[] {
  const { table, column } = map.root
  const key = quote(column.name)
  const body = `if tg_op = 'INSERT' or ${changed(key)} then perform ${toNew(map, `new.${key}`)}; end if;`
  const missed = `select t.${key} as old_key from ${syntax.table(table)} as t
  where not exists (select from ${map.workTable} as m where m.key_1 = t.${key}) order by 1`
  const catchUp = `select count(${toNew(map, 'old_key')}) from (${missed}) as missed`
  const reason = `Makes keys for the rows that were added to ${label(table)} meanwhile.`
  return [
    ...treeOf(shape.draft.catalog, table)
      .filter(({ isPartition }) => !isPartition)
      .map((each) =>
        beforeWrites(
          shape,
          each,
          `Adds a trigger that makes a new key for each row that is added to ${label(each)}.`,
          body,
        ),
      ),
    transaction('expand', reason, [catchUp], 'row locks'),
  ]
}

export function keepInStep(shape: Shape, edit: Edit): OnlineStep[] {
  const body = fillingsOf(shape, edit).map(({ onWrite }) => onWrite)
  const reason = `Adds a trigger that keeps the new columns of ${label(edit.before)} up to date.`
  const others = furtherTriggers(shape, edit.before)
  return body.length > 0 ? [beforeWrites(shape, edit.before, reason, body.join('\n  '), others)] : []
}

/** The triggers beside the one that fills the new columns. */
function furtherTriggers(shape: Shape, table: Table): WorkTrigger[] {
  const moves = pairsIn(shape, table).flatMap((pair, at): WorkTrigger[] => {
    const moved = movedByShadow(pair)
    const [name, job] = [quote(`!${WORK}_move_${at + 1}`), `move_${at + 1}`]
    return moved ? [{ ...moved, name, job, event: `before update of ${quote(pair.shadow.name)}` }] : []
  })
  const restarts = pairsIn(shape, table).flatMap((pair): WorkTrigger[] => {
    const body = restartGuard(pair)
    const name = quote(`!${WORK}_restart`)
    return body
      ? [{ name, job: 'restart', event: 'after truncate', each: 'statement', when: 'true', body }]
      : []
  })
  return [...writeBackGuards(shape, table), ...moves, ...restarts, ...versionKeeper(shape, table)]
}

/**
 * The backfill must not make the application's copies stale. Muting the trigger that raises a version takes a
 * privilege that managed servers withhold, so this one runs after it and puts the version back.
 */
function versionKeeper({ draft }: Shape, table: Table): WorkTrigger[] {
  const raising = raisingTrigger(draft.catalog, table)
  if (!raising) return []
  const version = quote(raising.column)
  return [
    {
      name: quote(`~${WORK}_version`),
      job: 'keep_version',
      event: 'before update',
      when: `current_setting('${BACKFILLING}', true) = 'on'`,
      body: `new.${version} := old.${version};`,
    },
  ]
}

/**
 * A row that was read before its backfill and is written back whole has a null in the new column, which would
 * clear the old one too. An update that means to clear it does not also write the old key.
 */
function writeBackGuards(shape: Shape, table: Table): WorkTrigger[] {
  const clearable = ({ twoWay, old }: Pair): boolean => twoWay && old.nullable
  return pairsIn(shape, table)
    .filter(clearable)
    .map(({ old, shadow }, at) => {
      const [from, to] = [quote(old.name), quote(shadow.name)]
      const message = `Keywright: this update keeps ${label(table, old.name)} and clears ${shadow.name}, which holds the same reference. Read the row again, or write only one of the two columns.`
      return {
        name: quote(`!${WORK}_${at + 1}`),
        job: `guard_${at + 1}`,
        event: `before update of ${from}`,
        when: `new.${from} = old.${from} and new.${to} is null and old.${to} is not null`,
        body: `raise exception using errcode = 'check_violation', message = ${literal(message)};`,
      }
    })
}

/** A trigger after each update of a table, which passes a changed part of its key on to the rows that copied it. */
export function passOn(shape: Shape, { before: table }: Edit): OnlineStep[] {
  const columns = new Set<string>()
  const statements = shape.edits.flatMap((child) =>
    grownLinks(shape, child.before)
      .filter((link) => sameTable(link.target, table))
      .flatMap((link) =>
        addedIn(child).map((column) => {
          const name = quote(column.name)
          columns.add(name)
          // If the old key changes as well, its own cascade makes the rows look again.
          const stays = link.targetColumns.map((each) => `not (${changed(quote(each))})`).join(' and ')
          return `if ${changed(name)} and ${stays} then
    update ${syntax.table(child.before)} as t set ${name} = new.${name} where ${refersTo(syntax, link, 'new')};
  end if;`
        }),
      ),
  )
  if (columns.size === 0) return []
  const body = statements.join('\n  ')
  const when = [...columns].map(changed).join(' or ')
  const sql = trigger(shape, table, { name: FIRST, job: 'pass_on', event: 'after update', when, body })
  const reason = `Adds a trigger that passes a change of the key of ${label(table)} on to its references.`
  return [transaction('expand', reason, sql, locking('share row exclusive', [table]))]
}

export function dropTriggers(shape: Shape): string[] {
  return shape.edits.flatMap(({ before }) =>
    [FIRST, LAST, ...furtherTriggers(shape, before).map(({ name }) => name)].map(
      (name) => `drop trigger if exists ${name} on ${syntax.table(before)}`,
    ),
  )
}
