// A foreign key's action fires no trigger. So before a row is deleted or its key changes, a trigger follows each
// path that the cascade can take, and logs the rows of the family that it finds there.
import { columnOf, findColumn, label, sameList, sameTable, tableAt } from '../../../catalog/lookup.js'
import type { ForeignKey, Table } from '../../../catalog/model.js'
import { rowAs } from '../../../changes/references/held-keys.js'
import { refusal } from '../../../refusal.js'
import { standard } from '../syntax.js'
import { differsExactly, type RowSpelling } from './copied-row.js'
import { acts, type FamilyMember, memberAt, type TableFamily } from './family.js'

const { quote } = standard

/** InnoDB fails a statement whose cascade goes deeper. */
const DEEPEST = 15
const MOST_PATHS = 300

/** Rows that a cascade has reached. */
interface Reached {
  readonly table: Table
  readonly row: RowSpelling
  /** The new values of the columns that change. Absent where the rows are deleted. */
  readonly changes: ReadonlyMap<string, string> | undefined
  /** The tables between the trigger's row and these, each with the condition that joins it. */
  readonly path: readonly { readonly source: string; readonly on: string }[]
}

/** A reference along which a change is passed on. `gained` are columns of the parent that its copy repeats. */
interface CascadeEdge extends Pick<ForeignKey, 'columns' | 'targetColumns' | 'onDelete' | 'onUpdate'> {
  readonly child: Table
  readonly gained: readonly string[]
}

/** The statement of a trigger that adds rows to a log. Each is the list of a row's identity. */
export function logging({ log }: FamilyMember, identity: readonly string[], from?: string): string {
  const values = ['uuid_short()', ...identity].join(', ')
  return `insert into ${log} ${from ? `select ${values} ${from}` : `values (${values})`}`
}

/** The statements of a `before` trigger that log what a delete or an update of this table's row will change. */
export function logCascades(family: TableFamily, table: Table, event: 'delete' | 'update'): string[] {
  const [old, now] = [rowAs(standard, 'old'), rowAs(standard, 'new')]
  const changes = event === 'update' ? new Map(table.columns.map(({ name }) => [name, now(name)])) : undefined
  let paths = 0

  function follow(from: Reached, edge: CascadeEdge): string[] {
    const reached = passOn(from, edge)
    if (!reached || reached.path.length > DEEPEST) return []
    if (++paths > MOST_PATHS) throw tooManyPaths(table)
    const member = memberAt(family, edge.child)
    const further = edgesFrom(family, edge.child).flatMap((next) => follow(reached, next))
    if (!member) return further
    // Where this level has no row, the next ones have none either.
    const deeper = further.length > 0 ? [`if row_count() > 0 then ${further.join(';\n')}; end if`] : []
    return [...logReached(member, reached), ...deeper]
  }

  return edgesFrom(family, table).flatMap((edge) => {
    const statements = follow({ table, row: old, changes, path: [] }, edge)
    if (event === 'delete' || statements.length === 0) return statements
    const watched = [...(acts(edge.onUpdate) ? edge.targetColumns : []), ...edge.gained]
    const moves = watched.map((name) => differsExactly(findColumn(table, name), old(name), now(name)))
    return `if ${moves.join(' or ')} then ${statements.join(';\n')}; end if`
  })
}

function tooManyPaths(table: Table): Error {
  return refusal(
    `A write to ${label(table)} can cascade along more than ${MOST_PATHS} paths, which no trigger can follow. Make one of the foreign keys in their cycles restrict for the time of the change, or run it without --online.`,
  )
}

function edgesFrom(family: TableFamily, parent: Table): CascadeEdge[] {
  const concerned = [...family.members.map(({ before }) => before), ...family.ancestors]
  return family.draft.links.flatMap((link) => {
    const child = tableAt(family.catalog, link.table)
    if (!child || !sameTable(link.target, parent) || !concerned.includes(child)) return []
    const { onDelete = 'no action', onUpdate = 'no action' } = link.constraint ?? {}
    const gained = gainedThrough(family, child, family.draft.relinked.get(link)?.columns ?? [], parent)
    return { ...link, child, onDelete, onUpdate, gained }
  })
}

/** The columns that a child gains from a composite key, and whose values its parent has already. */
export function gainedThrough(
  { draft }: TableFamily,
  child: Table,
  columns: readonly string[],
  parent: Table,
): string[] {
  return columns.filter((name) => draft.up.valuesOf(child).has(name) && columnOf(parent, name))
}

/** What becomes of the rows that refer to those reached. `undefined` if nothing does. */
function passOn(from: Reached, edge: CascadeEdge): Reached | undefined {
  const { child, columns, targetColumns } = edge
  const alias = `c${from.path.length + 1}`
  const row = rowAs(standard, alias)
  const on = columns
    .map((name, at) => `${row(name)} = ${from.row(targetColumns[at] as string)}`)
    .join(' and ')
  const path = [
    ...from.path,
    { source: `${standard.table(child)} as ${alias}${indexHint(child, columns)}`, on },
  ]
  const reaching = (changes: Reached['changes']): Reached => ({ table: child, row, changes, path })
  const cleared = new Map(columns.map((name) => [name, 'null']))

  const { changes } = from
  if (!changes)
    return acts(edge.onDelete) ? reaching(edge.onDelete === 'cascade' ? undefined : cleared) : undefined
  const moved = columns.flatMap((name, at): [string, string][] => {
    const value = changes.get(targetColumns[at] as string)
    return value === undefined ? [] : [[name, value]]
  })
  if (moved.length > 0 && acts(edge.onUpdate))
    return reaching(edge.onUpdate === 'cascade' ? new Map(moved) : cleared)
  return edge.gained.some((name) => changes.has(name)) ? reaching(new Map()) : undefined
}

/** A scan would lock every row of a small table. */
export function indexHint(child: Table, columns: readonly string[]): string {
  const index = [child.primaryKey, ...child.indexes].find((each) =>
    sameList(each?.columns.slice(0, columns.length) ?? [], columns),
  )
  return index ? ` force index (${quote(index.name as string)})` : ''
}

/** The read locks the rows that the cascade is about to lock, and so sees them as they are now. */
function logReached(member: FamilyMember, { row, changes, path }: Reached): string[] {
  const sources = path.map(({ source }) => source).join(' straight_join ')
  const from = `from ${sources} where ${path.map(({ on }) => on).join(' and ')} lock in share mode`
  const old = member.identity.map(({ name }) => row(name))
  const moved = member.identity.map(({ name }) => changes?.get(name) ?? row(name))
  const identities = sameList(old, moved) || moved.includes('null') ? [old] : [old, moved]
  return identities.map((identity) => logging(member, identity, from))
}
