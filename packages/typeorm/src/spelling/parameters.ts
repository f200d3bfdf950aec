/** Puts each parameter of a query builder that stands for a key into the spelling that is stored. */
import type { Spell } from '@keywright/sql/internal'
import type { DataSource, EntityMetadata, ObjectLiteral, QueryRunner } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { binaryUuid } from '../columns/values.js'
import { RunnerSession } from '../host/session.js'
import { around, firstTime } from '../internals/around.js'
import { type DataSourceWiring, wiringOf } from '../wiring.js'
import { type Comparison, Comparisons } from './comparisons.js'
import { spellAtOnce } from './spellers.js'

type Escape = (sql: string, parameters: ObjectLiteral, ...rest: unknown[]) => [string, unknown[]]
type RunQuery = (sql: string, values?: QueryParameters, ...rest: unknown[]) => Promise<unknown>

/** By the wiring, or by the entities of a data source that has none. */
const comparisons = new WeakMap<DataSourceWiring | EntityMetadata[], Comparisons>()

/** Set on the values of a statement that holds a doubtful spelling. It settles them just before they are sent. */
const SETTLE: unique symbol = Symbol.for('keywright.typeorm.settle')

type QueryParameters = unknown[] & { [SETTLE]?: (runner: QueryRunner) => Promise<unknown[]> }

/**
 * Without `keywright()` this only converts binary(16) keys. Several of TypeORM's relation queries skip
 * transformers, as does every condition written as text, and would find nothing.
 */
export function spellParameters(dataSource: DataSource): void {
  if (!firstTime(dataSource.driver, 'parameters')) return
  around(dataSource.driver, 'escapeQueryWithParameters', (_, proceed: Escape, sql, parameters, ...rest) =>
    escapeSpelled(dataSource, sql, parameters ?? {}, (text, values) => proceed(text, values, ...rest)),
  )
}

/** TypeORM builds a statement without waiting, so the database is asked when a runner sends it. */
export function settleParameters(runner: QueryRunner): void {
  const prototype: object = Object.getPrototypeOf(runner)
  if (!firstTime(prototype, 'parameters')) return
  for (const name of ['query', 'stream']) {
    around(prototype, name, (self: QueryRunner, send: RunQuery, ...args) => {
      const [sql, values, ...rest] = args
      const settle = values?.[SETTLE]
      return settle ? settle(self).then((settled) => send(sql, settled, ...rest)) : send(...args)
    })
  }
}

function escapeSpelled(
  dataSource: DataSource,
  sql: string,
  given: ObjectLiteral,
  escapeAll: Escape,
): [string, unknown[]] {
  const wiring = wiringOf(dataSource)
  const spelled = ({ name, column, use }: Comparison, spell: Spell): unknown =>
    mapKeys(given[name], (key) =>
      isBinary(column) ? binaryUuid.to(key) : wiring?.spellers.get(column)?.(key, use, spell),
    )
  let doubts = 0
  const atOnce = spellAtOnce(() => doubts++)
  const changed = comparisonsOf(dataSource, wiring)
    .in(sql)
    .filter((comparison) => {
      const before = doubts
      return !Object.is(spelled(comparison, atOnce), given[comparison.name]) || doubts > before
    })
  if (changed.length === 0) return escapeAll(sql, given)

  // Each gets a name of its own, as the same parameter may also be compared with another column.
  const renamed = withNewNames(sql, changed)
  const parametersWith = (spell: Spell): ObjectLiteral => {
    const parameters = { ...given }
    for (const comparison of changed) parameters[newNameOf(comparison)] = spelled(comparison, spell)
    return parameters
  }
  const statement = escapeAll(renamed, parametersWith(atOnce))
  if (wiring && doubts > 0) {
    const settle = async (runner: QueryRunner): Promise<unknown[]> => {
      const session = new RunnerSession(wiring.host.dialect, (work) => work(runner))
      return escapeAll(renamed, await wiring.engine.keys.spellings.apply(() => session, parametersWith))[1]
    }
    Object.defineProperty(statement[1], SETTLE, { value: settle })
  }
  return statement
}

function comparisonsOf({ entityMetadatas }: DataSource, wiring: DataSourceWiring | undefined): Comparisons {
  const owner = wiring ?? entityMetadatas
  const known = comparisons.get(owner)
  if (known) return known
  const made = new Comparisons(
    entityMetadatas,
    (column) => isBinary(column) || Boolean(wiring?.spellers.has(column)),
  )
  comparisons.set(owner, made)
  return made
}

export function isBinary(column: TypeOrmColumn): boolean {
  return column.transformer === binaryUuid
}

/** Maps a key, or each of a list. A list in which nothing changes is returned itself. */
function mapKeys(value: unknown, map: (key: unknown) => unknown): unknown {
  if (!Array.isArray(value)) return map(value)
  const mapped = value.map((key) => map(key))
  return mapped.every((key, index) => Object.is(key, value[index])) ? value : mapped
}

function newNameOf({ at }: Comparison): string {
  return `keywright_key_${at}`
}

function withNewNames(sql: string, changed: readonly Comparison[]): string {
  let renamed = ''
  let end = 0
  for (const comparison of changed) {
    renamed += sql.slice(end, comparison.at) + newNameOf(comparison)
    end = comparison.at + comparison.name.length
  }
  return renamed + sql.slice(end)
}
