import { labels } from '../../catalog/lookup.js'
import { placeLabel } from '../../catalog/references.js'
import { readRows } from '../../connection.js'
import type { Candidate } from '../../plan/suspects/candidates.js'
import { describe } from '../../plan/suspects/describe.js'
import { findSuspicions, type Suspicion } from '../../plan/suspects/find-suspects.js'
import { contentOf, isIntegerKey, isUuidShaped } from '../../plan/suspects/holders.js'
import type { TryQuery } from '../../plan/suspects/sampler.js'
import type { Search } from '../../plan/suspects/search.js'
import { type Examination, isWholeKey } from '../examination.js'
import type { Finding } from '../model.js'
import { about } from '../wording.js'

/** The columns that a change of some key would ask about, where there is a sign that they do refer to it. */
export async function checkUndeclaredReferences(exam: Examination): Promise<Finding[]> {
  const { catalog, links, reader } = exam
  const { connection } = reader
  const own = new Set(exam.tables)
  const search: Search = {
    catalog,
    links,
    keys: exam
      .keys()
      .filter(isWholeKey)
      .map((key) => ({ ...key, holders: exam.holders(key) })),
    skips: ({ table }) => !own.has(table),
    canFollow: true,
    declaredWhole: new Map(),
  }
  const tryQuery: TryQuery = (tables, sql) => reader.attempt(tables, () => readRows(connection, sql))
  const found = await findSuspicions(search, tryQuery, isMadeForKeys)
  return found.filter(hasSign).map((suspicion) => {
    const { candidate, keys } = suspicion
    const { reason, name, choices } = describe(suspicion, search)
    const target = keys.length === 1 ? labels(keys.map(({ table }) => table)) : 'the table that it refers to'
    const text =
      choices.length > 0
        ? `Declare it, as a foreign key or in the ORM's schema. Otherwise pass --also or --leave for ${name} when the key of ${target} changes.`
        : `Move the keys into a column with a foreign key. Otherwise pass --leave ${name} when the key of ${target} changes.`
    return {
      code: 'UNDECLARED_REFERENCE',
      severity: 'info',
      ...about(candidate),
      message: `${placeLabel(candidate)} may be a reference, and nothing declares it. ${reason}`,
      fix: { kind: 'edit', text },
    }
  })
}

/** A change reads every column of text too. That would cost doctor a statement for nearly every table. */
function isMadeForKeys(candidate: Candidate): boolean {
  const { column } = candidate
  return contentOf(column) === 'json' || (isUuidShaped(column) && !isWholeKey(candidate))
}

/**
 * Some table has nearly any small number for a key, so a name such as `owner_id` needs all its values to match.
 * Those of a table's own key, such as `row_id`, do so by chance.
 */
function hasSign({ candidate, ground, keys, rows }: Suspicion): boolean {
  if (ground.kind === 'unreadable') return false
  if (ground.kind === 'trigger' || candidate.meaning.kind !== 'any') return true
  const isLikely = (key: Suspicion['keys'][number]): boolean =>
    !isIntegerKey(key.column) ||
    candidate.discriminator !== undefined ||
    (!isWholeKey(candidate) && rows.every((row) => row.keys.includes(key)))
  return ground.kind === 'values' && keys.some(isLikely)
}
