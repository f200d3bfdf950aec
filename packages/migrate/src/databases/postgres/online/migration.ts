import { journalTable } from '@keywright/sql/internal'
import { forgetRun, setupSteps } from '../../../changes/draft/own-tables.js'
import type { Step } from '../../../changes/draft/step.js'
import { counterOf, highestStored, raiseCounter } from '../../../changes/keys/counters.js'
import { changeId, type LockingSteps, type OnlinePlan } from '../../online.js'
import { executed } from '../generated.js'
import { lockStep } from '../locks.js'
import { dollarQuoted, syntax } from '../syntax.js'
import type { Renames } from './renames.js'
import type { Shape } from './shape.js'
import { sharedMapsOf } from './user-maps.js'

export function idOf(shape: Shape, { tables }: Renames): string {
  return changeId(shape, tables, shape.sideBySide ? 'without layouts' : 'with layouts')
}

/**
 * The locking change and its renames, as one statement that does nothing where the journal shows the online one.
 * A deployment starts the new application once its migrations have passed, so it fails until that one can run.
 */
export function migrationOf(shape: Shape, locking: LockingSteps, renames: Renames): OnlinePlan['migration'] {
  const id = idOf(shape, renames)
  const step = (reason: string, sql: readonly string[]): Step => ({
    kind: 'schema',
    reason,
    sql,
    lock: 'access exclusive',
  })
  // A counter is named after its column.
  const counters = (shape.sideBySide ? shape.maps : []).flatMap(({ root: { table, strategy }, column }) => {
    const key = { table, column }
    const counter = strategy && counterOf(strategy, key)
    return counter ? raiseCounter(syntax, counter, highestStored(syntax, key)) : []
  })
  const records = (direction: 'up' | 'down'): string[] =>
    sharedMapsOf(shape).flatMap((each) => each.renames(direction))
  const steps = [
    lockStep(locking.steps),
    ...(locking.includesSetup ? [] : setupSteps(shape.draft.catalog)),
    ...locking.journalled,
    step('Gives the new columns their own names.', [...renames.up, ...records('up')]),
    ...counters,
  ].filter(({ sql }) => sql.length > 0)
  const remaining = shape.sideBySide
    ? 'Let "keywright apply" or "keywright abort" end'
    : 'The new application cannot run yet. Run "keywright finish" once it is ready'
  const unready = `Keywright: "${shape.title}" is under way online. ${remaining}, and migrate again.`
  const online = (field: string): string => `record::json #>> '{plan,online,${field}}'`
  const body = `declare
  in_step boolean;
begin
  if to_regclass('${journalTable.name}') is not null then
    select state = 'done' or ((progress::json ->> 'step')::integer >= coalesce(${online('deployAt')}, ${online('finishAt')})::integer
        and progress::json #>> '{online,aborting}' is null)
      into in_step from ${journalTable.name} where state <> 'aborted' and ${online('id')} = '${id}' order by id desc;
    if in_step then return; end if;
    if found then raise exception using message = ${syntax.literal(unready)}; end if;
  end if;
  ${executed(steps).join('\n  ')}
end`
  const down = [
    step('Gives the columns their old names.', [...renames.down, ...records('down')]),
    ...locking.down,
    ...(locking.includesSetup ? [] : [forgetRun(syntax, shape.title)]),
  ]
  const unfinished = `select from ${journalTable.name} where state = 'unfinished'`
  const remedy = 'Keywright: a change is unfinished. Take it back with "keywright abort".'
  const check = step('Checks that no change is unfinished.', [syntax.guard(unfinished, remedy)])
  const reason = 'Makes the whole change under locks, unless "keywright apply --online" has made it here.'
  return {
    steps: [step(reason, [`do ${dollarQuoted(body)}`])],
    down: [check, ...down.filter(({ sql }) => sql.length > 0)],
  }
}
