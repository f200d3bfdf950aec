/**
 * `updateFirst` finds its row before it writes, and sends no write if it finds none, or if only related rows
 * change. No middleware sees a statement that is not sent. So a version in the data is copied into the filter,
 * where the search is checked, and a row whose relations change is always written.
 */
import { expectedVersionOf, generatedKeyOf, isRecord, type Row } from '@keywright/sql/internal'
import type { ModelTable, RelatedTable } from '../contract/table.js'
import { isVersioned, severalRows, type VersionedTable } from '../statements/checks.js'
import { conjunctsOf, equalitiesOf, namesOneRow } from '../statements/conditions.js'
import { NEXT_VERSION } from '../statements/placeholders.js'
import type { ModelCollection } from './shape.js'

type Filters = ModelCollection['state']['filters']

/** What a relation's callback is given. */
interface RelationMutator {
  where(filter: unknown): RelationMutator
  variant?(value: unknown): RelationMutator
  updateFirst(data: unknown): { readonly state: { readonly filters: Filters }; readonly data: Row }
}

export function columnsNamedIn(filters: Filters): string[] {
  return equalitiesOf(filters.flatMap(conjunctsOf)).map(({ column }) => column)
}

/** The filter that demands the version of `data`, if it has one that counts. Throws `UNSAFE_WRITE`. */
export function filterFor(
  table: VersionedTable,
  filters: Filters,
  data: Row,
  through?: RelatedTable,
): Row | undefined {
  const { property, column } = table.version
  const carried = data[property]
  const isExpression = typeof carried === 'object' && carried !== null
  const named = columnsNamedIn(filters)
  if (carried === undefined || isExpression || named.includes(column)) return undefined
  if (!through?.isToOne && !namesOneRow(table, [...named, ...(through?.columns ?? [])]))
    throw severalRows(table)
  const filter: Row = { [property]: expectedVersionOf(table, carried) }
  for (const part of generatedKeyOf(table)) if (data[part] !== undefined) filter[part] = data[part]
  return filter
}

/** `data`, with checks in its nested writes, and with the row's next version where the ORM would leave it out. */
export function withChecks(table: ModelTable, filters: Filters, data: Row): Row {
  const checked = { ...data }
  let isNested = false
  for (const [name, callback] of Object.entries(data)) {
    if (typeof callback !== 'function') continue
    isNested = true
    const relation = table.relations.get(name)
    if (relation) checked[name] = (mutator: RelationMutator): unknown => callback(checking(mutator, relation))
  }
  const { version } = table
  if (version && data[version.property] === undefined) {
    if (isNested || columnsNamedIn(filters).includes(version.column)) checked[version.property] = NEXT_VERSION
  }
  return checked
}

function checking(mutator: RelationMutator, relation: RelatedTable): RelationMutator {
  const { to } = relation
  if (!isVersioned(to)) return mutator
  const { variant } = mutator
  return {
    ...mutator,
    ...(variant && { variant: (value) => checking(variant(value), relation) }),
    where: (filter) => checking(mutator.where(filter), relation),
    updateFirst(data) {
      const { state, data: given } = mutator.updateFirst(data)
      const filter = isRecord(given) ? filterFor(to, state.filters, given, relation) : undefined
      return (filter ? mutator.where(filter) : mutator).updateFirst(withChecks(to, state.filters, given))
    },
  }
}
