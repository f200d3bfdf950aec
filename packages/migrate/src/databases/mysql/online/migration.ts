// The migration of an online change is that of the locking one. It only asks the journal another question.
import { journalTable } from '@keywright/sql/internal'
import type { Syntax } from '../../../catalog/syntax.js'
import { guard } from '../../../changes/draft/guards.js'
import type { OnlineRun } from '../../online.js'
import { bulk } from '../bulk.js'

/** A deployment starts the new application once its migrations have passed, so they fail until that one can run. */
export function onlineRunOf(syntax: Syntax, id: string): OnlineRun {
  const read = (column: string, path: string): string => `json_unquote(json_extract(${column}, '$.${path}'))`
  const planned = (field: string): string => read('record', `plan.online.${field}`)
  const isThis = `cast(${planned('id')} as binary) = '${id}'`
  const isFarEnough = `${read('progress', 'step')} + 0 >= coalesce(${planned('deployAt')}, ${planned('finishAt')}) + 0 and ${read('progress', 'online.aborting')} is null`
  const unfinished = `select 1 from ${bulk.entries} where state = 'unfinished'`
  return {
    hasRun: `select 1 from ${bulk.entries} where ${isThis} and (state = 'done' or state = 'unfinished' and ${isFarEnough})`,
    checks: [
      guard(
        syntax,
        'Checks that the online change is far enough, if it has begun.',
        'this change is under way online and the new application cannot run yet. Run "keywright finish" once it is ready and migrate again.',
        `${unfinished} and ${isThis} and not (${isFarEnough})`,
      ),
      guard(
        syntax,
        `Checks that ${journalTable.name} shows no other unfinished change.`,
        'a change is unfinished. Run "keywright finish" or "keywright abort" first.',
        `${unfinished} and (${isThis}) is not true`,
      ),
    ],
  }
}
