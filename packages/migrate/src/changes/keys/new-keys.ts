// Makes a strategy's keys for existing rows in SQL, so that a migration file needs no JavaScript. The keys go into
// a work table beside the old ones, and references then take them from there.
import { definitionOf } from '@keywright/core/internal'
import { raw } from '@keywright/sql/internal'
import { append } from '../../catalog/lists.js'
import { findColumn, label } from '../../catalog/lookup.js'
import type { Column, Place } from '../../catalog/model.js'
import { placeLabel } from '../../catalog/references.js'
import type { Syntax } from '../../catalog/syntax.js'
import { familyOf, integerRange } from '../../catalog/types.js'
import { refusal } from '../../refusal.js'
import type { Draft } from '../draft/draft.js'
import { keyColumns, type Lookup, workColumn } from '../draft/reshape.js'
import { joinOnce, ONCE } from '../draft/work-tables.js'
import type { Target } from '../request.js'
import { claimKeys, counterOf, highestCounted, highestOf } from './counters.js'
import { formatOf, type RandomFormat, type TimeFormat } from './formats.js'

interface KeyRequest {
  readonly target: Target & { readonly timeColumn?: string | undefined }
  /** The column that takes the keys, as it will be. */
  readonly place: Place
  /** The rows that need a key, if they are not the table's own: SQL for `from`, without an alias. */
  readonly from?: string
  /** Selects one column: further values of `by` that need a key, although the table has no such row. */
  readonly further?: string
  /** The columns that tell those rows apart. */
  readonly by: readonly Column[]
  /** The columns whose order the keys keep; by default `by`. */
  readonly order?: readonly string[]
  /** The highest of the table's old integer keys, which a counter's keys must lie above. */
  readonly highestOld?: string | undefined
  /** Further such integers, from tables that may not exist while planning. */
  readonly above?: readonly (string | undefined)[]
}

/** The name of the field in which a lookup holds a new key. */
export const NEW_KEY = 'new_key'

/** Adds the lookup that gives each row a new key, with the guards and the counter that go with it. */
export function newKeys(draft: Draft, request: KeyRequest): Lookup {
  const { syntax } = draft
  const { target, place, by } = request
  const format = formatOf(syntax, target.to)
  if (target.timeColumn !== undefined && format.kind !== 'time') {
    throw refusal(`${target.to.name} keys hold no time. Leave --time-column out.`)
  }
  const keys = keyColumns(by)
  const rows = rowsOf(syntax, request, keys)
  const counter = counterOf(target.to, place)
  let select: string
  if (format.kind === 'time') select = timedKeys(draft, request, rows, format)
  else if (format.kind === 'random') select = randomKeys(syntax, place.column, rows, format)
  else {
    const above = [request.highestOld, ...(request.above ?? [])]
    guardRange(draft, request, [highestCounted(syntax, counter as string), ...above])
    const start = counterStart(draft, counter as string, above)
    select = `select ${rows.carried}, ${ONCE} + ${rows.rank([])} from ${rows.from} ${joinOnce(start)}`
  }
  const lookup = draft.up.addLookup({
    keys,
    fields: [workColumn(NEW_KEY, place.column)],
    select,
    source: place.table,
    reason: `Makes the ${target.to.name} keys of ${label(place.table)}, in a work table.`,
  })
  if (counter !== undefined) {
    draft.up.record.push(claimKeys(syntax, counter, lookup.name, NEW_KEY))
    append(draft.counted, counter, lookup.name)
  }
  return lookup
}

/** The rows that need a key, as parts of a `select`. */
interface KeylessRows {
  /** With the alias `t`. */
  readonly from: string
  /** The columns that tell them apart, each `as` its name in the lookup; and those names alone. */
  readonly carried: string
  readonly names: string
  /** The column of `--time-column`. */
  readonly time: Column | undefined
  /** A row's place, from 1, in the order of `first` and then of the request. */
  rank(first: readonly string[]): string
}

function rowsOf(syntax: Syntax, request: KeyRequest, keys: readonly Column[]): KeylessRows {
  const { target, place, by, order } = request
  const time = target.timeColumn === undefined ? undefined : findColumn(place.table, target.timeColumn)
  const sorted = (order ?? by.map(({ name }) => name)).map((name) => `t.${syntax.quote(name)}`)
  return {
    time,
    from: `${sourceOf(syntax, request, time)} as t`,
    carried: by.map(({ name }, at) => `t.${syntax.quote(name)} as ${keys[at]?.name}`).join(', '),
    names: keys.map(({ name }) => name).join(', '),
    rank: (first) => syntax.int64(`row_number() over (order by ${[...first, ...sorted].join(', ')})`),
  }
}

function sourceOf(syntax: Syntax, { place, from, further, by }: KeyRequest, time?: Column): string {
  const own = from ?? syntax.table(place.table)
  if (further === undefined) return own
  const extra = time && !by.some(({ name }) => name === time.name) ? [time] : []
  const columns = [...by, ...extra].map(({ name }) => syntax.quote(name)).join(', ')
  const nulls = extra.map(() => ', null').join('')
  return `(select ${columns} from ${own} union all select further.*${nulls} from (${further}) as further)`
}

function asKey(syntax: Syntax, key: string, column: Column): string {
  return familyOf(column) === 'integer' ? key : syntax.fromText(key, column)
}

/** The number after which a counter's new keys start. */
function counterStart({ syntax, counted }: Draft, counter: string, above: KeyRequest['above'] = []): string {
  const taken = (counted.get(counter) ?? []).map((name) => `(select max(${NEW_KEY}) from ${name})`)
  return highestOf(syntax, [...taken, highestCounted(syntax, counter), ...above])
}

/** Stops before a counter's keys would pass what their column, or a JavaScript number, can hold. */
function guardRange(draft: Draft, request: KeyRequest, earlier: readonly (string | undefined)[]): void {
  const { syntax, catalog, up } = draft
  const { target, place, highestOld } = request
  const [, columnMax] = integerRange(place.column, catalog)
  const numberMax = BigInt(Number.MAX_SAFE_INTEGER)
  const endsAsNumber = definitionOf(target.to).valueType === 'number' && columnMax > numberMax
  if (!endsAsNumber && columnMax > numberMax) return
  const max = endsAsNumber ? numberMax : columnMax
  const remedy = endsAsNumber ? 'Hold them as bigint and not as number.' : 'Add --type bigint.'
  const where = placeLabel(place)
  const problem = `new ${target.to.name} keys start above all earlier ones and would pass ${max} in ${where}. ${remedy}`
  const count = `(select count(*) from ${request.from ?? syntax.table(place.table)} as t)`
  const tooHigh = (values: readonly (string | undefined)[]): string =>
    `select ${syntax.dialect.asText(raw('highest')).text(syntax.dialect)} as highest_key from (select ${highestOf(syntax, values)} as highest) as earlier where highest > ${max} - ${count}`
  if (highestOld !== undefined)
    up.guardData(`Checks that ${where} has room above its old keys.`, problem, tooHigh([highestOld]))
  up.guard(`Checks that ${where} has room above every key that was given out.`, problem, tooHigh(earlier))
}

function randomKeys(syntax: Syntax, column: Column, rows: KeylessRows, format: RandomFormat): string {
  const noises = format.noises.map((name) => `, ${syntax.randomBits} as ${name}`).join('')
  const key = asKey(syntax, format.key, column)
  if (noises === '') return `select ${rows.carried}, ${key} from ${rows.from}`
  return `select ${rows.names}, ${key}\nfrom (select ${rows.carried}${noises} from ${rows.from}) as drawn`
}

function timedKeys(draft: Draft, request: KeyRequest, rows: KeylessRows, format: TimeFormat): string {
  const { target, place } = request
  const { syntax } = draft
  const { from, carried, names, rank } = rows
  const { perTick } = format
  const time = rows.time && timeOf(draft, { table: place.table, column: rows.time }, format)
  const tick = (ms: string): string => syntax.divide(`${syntax.int64(ms)} - ${format.epochMs}`, format.unitMs)
  const now = tick(nowMs(syntax))
  const total = `(select count(*) from ${from})`
  // The check also runs while planning, when the tables that `further` reads may not exist yet.
  const ticks = syntax.divide(
    `(select count(*) from ${request.from ?? syntax.table(place.table)} as t)`,
    perTick,
  )
  draft.up.guardData(
    `Checks that ${target.to.name} keys can hold the present time.`,
    `the database's clock lies outside the years that these ${target.to.name} keys can hold. Check it and the epoch.`,
    `select 1 as clock from (select 1 as one) as one where ${now} <= ${ticks} or ${now} + ${ticks} >= ${format.endTick - 1}`,
  )
  const noise = format.noisy ? `, ${syntax.randomBits} as noise` : ''
  // A slot counts keys from the epoch. Without times, the rows take the slots just before now. With them,
  // each takes the first slot of its own tick that earlier rows have left free.
  const slots = time
    ? syntax.withRunningMax(
        `select ${carried}, ${tick(time.ms)} as tick, ${rank(time.order)} as n from ${from}`,
        `tick * ${perTick} - n`,
        (highest) => `${names}, n + ${highest} as slot${noise}`,
      )
    : `select ${carried}, ${now} * ${perTick} - ${ONCE} + ${rank([])} - 1 as slot${noise} from ${from} ${joinOnce(total)}`
  const key = format.key(syntax.divide('slot', perTick), `(slot % ${perTick})`, 'noise')
  return `select ${names}, ${asKey(syntax, key, place.column)}\nfrom (\n  ${slots}\n) as slots`
}

/** A subquery, so that the clock is read once for all rows. */
export function nowMs(syntax: Syntax): string {
  return `(select ${syntax.dialect.nowMs.text(syntax.dialect)})`
}

/** A row's time in Unix milliseconds, and the order of the rows by it. It adds the guards for those times. */
function timeOf(draft: Draft, { table, column }: Place, format: TimeFormat): { ms: string; order: string[] } {
  const { syntax, catalog } = draft
  const where = label(table, column.name)
  if (catalog.capabilities.enforcesTypes && !['time', 'integer'].includes(familyOf(column))) {
    throw refusal(`${where} is ${column.type}. --time-column takes a date, a timestamp or a Unix time.`)
  }
  const value = `t.${syntax.quote(column.name)}`
  const ms = syntax.epochMs(value, column)
  const checks = [
    [`${ms} is null`, 'null or unreadable times'],
    [`${ms} > ${nowMs(syntax)}`, 'times in the future'],
    [
      `${ms} < ${format.epochMs}`,
      `times before the keys' epoch of ${new Date(format.epochMs).toISOString().slice(0, 10)}`,
    ],
  ] as const
  for (const [condition, what] of checks) {
    draft.up.guardRows(table, [column.name], {
      expected: `Checks that ${where} holds no ${what}.`,
      problem: `${where} holds ${what}. Correct them first.`,
      where: condition,
    })
  }
  // What has no row has no time, and counts as new.
  const known = `coalesce(${ms}, ${nowMs(syntax)})`
  return { ms: known, order: [known, value] }
}
