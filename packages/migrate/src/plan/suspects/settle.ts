import type { Catalog } from '../../catalog/catalog.js'
import { placesIn } from '../../catalog/lookup.js'
import type { Place } from '../../catalog/model.js'
import { placeLabel } from '../../catalog/references.js'
import { type DraftedChange, hasEffect } from '../../changes/change.js'
import { MAPS } from '../../changes/draft/own-tables.js'
import type { PlanOptions } from '../../changes/request.js'
import { type MigrationConnection, readRows } from '../../connection.js'
import type { Plan } from '../model.js'
import { describe } from './describe.js'
import { findSuspicions } from './find-suspects.js'
import { findSuspectMaps, replacedKeyMaps } from './key-maps.js'
import { SuspectsRefusal } from './model.js'
import type { TryQuery } from './sampler.js'
import { searchFor } from './search.js'

/**
 * The plan with its unsettled suspects. It throws `SuspectsRefusal` if there are any, unless they are only to be
 * listed, or the keys are only retyped, which harms no stored reference: the warnings then name them.
 */
export async function withSuspects(
  connection: MigrationConnection,
  change: DraftedChange,
  plan: Plan,
  { listSuspects, present = change.draft.catalog }: PlanOptions & { readonly present?: Catalog },
): Promise<Plan> {
  const planned = searchFor(change)
  const stored = new Set(placesIn(present.tables).map(placeLabel))
  const skips = (place: Place): boolean => planned.skips(place) || !stored.has(placeLabel(place))
  const search = { ...planned, skips }
  const failures = new Map<string, string>()
  const found = await findSuspicions(search, tryQueryOn(connection, failures))
  const isRetyped = hasEffect(change, 'retyped')
  const suspects = found.map((suspicion) => {
    // A column is widened whole, so advice on which of its rows follow would be wrong.
    const suspect = describe(suspicion, isRetyped ? { ...search, canFollow: false } : search)
    const failure = suspicion.ground.kind === 'unreadable' && failures.get(suspect.table)
    return failure ? { ...suspect, reason: `${suspect.reason} The database said: ${failure}` } : suspect
  })
  if (isRetyped) {
    const narrow = suspects.map(
      ({ name, reason }, at) =>
        `${name} stays ${found[at]?.candidate.column.type}, too narrow for the keys to come. ${reason} If it refers to them, add --also ${name}.`,
    )
    return { ...plan, suspects, warnings: [...plan.warnings, ...narrow] }
  }
  if (stored.has(`${MAPS}.map`)) {
    const sought = replacedKeyMaps(change).filter(({ key }) => stored.has(placeLabel(key)))
    suspects.push(...(await findSuspectMaps(connection, search, sought)))
  }
  // With a wrong `--also` there is no plan worth showing.
  const isShown = listSuspects && suspects.every(({ replaces }) => !replaces)
  if (suspects.length > 0 && !isShown) throw new SuspectsRefusal(plan.title, suspects)
  return { ...plan, suspects }
}

/** Notes in `failures` why each table could not be read. A lost connection fails the second query too, and so is thrown. */
function tryQueryOn(connection: MigrationConnection, failures: Map<string, string>): TryQuery {
  return (about, sql) =>
    readRows(connection, sql).catch(async (error: Error) => {
      await connection.query('select 1').catch(() => Promise.reject(error))
      failures.set(about, error.message.replace(/ - sql:.*|\n.*/s, ''))
      return undefined
    })
}
