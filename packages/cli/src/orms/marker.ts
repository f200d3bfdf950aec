// The first line of a generated migration says what it does to which tables, as in
// `keywright-shapes v1: setup <table>=<shape before> {"kind":...}`. Tables and shapes are short digests.
import { createHash } from 'node:crypto'
import { KeywrightError } from '@keywright/core'
import { strategyCode } from '@keywright/core/internal'
import { type ChangeRequest, changeOf, label, type Plan, type Table } from '@keywright/migrate/internal'
import { readStrategy, type TargetStrategy } from '../changes/strategy.js'
import type { PastMigration } from './orm.js'
import { sqlTypeOf } from './sql-type.js'

/** What a generated migration's first line says of it. */
interface Marker {
  readonly createsOwnTables: boolean
  /** The table's shape before the migration: empty if that stays, and absent if the table is left alone. */
  shapeOf(table: Table): string | undefined
  /** Given where later changes can be planned on top of this one before it has run. */
  readonly change: ChangeRequest | undefined
}

const FORMAT = 1
const MARKER = /keywright-shapes v(\d+):( setup\b)?([^{\r\n]*)(\{.*\})?/

const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 8)

export function shapeOf({ columns, primaryKey }: Table): string {
  const types = columns.map(({ name, type, generator }) => [name, sqlTypeOf(type), generator !== undefined])
  return digest([types, primaryKey?.columns])
}

/** JSON may hold these, but they would end a comment or a statement. */
const UNSAFE = /[\u2028\u2029;]/g
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`

export function markerOf(plan: Plan, change: ChangeRequest, target: TargetStrategy | undefined): string {
  const shapes = plan.tables.map(({ before, after }) => {
    const shape = shapeOf(before) === shapeOf(after) ? '' : shapeOf(before)
    return `${digest(label(before))}=${shape}`
  })
  const json = JSON.stringify({ ...change, to: target && strategyCode(target.call) }).replace(UNSAFE, escaped)
  const start = `keywright-shapes v${FORMAT}:${plan.includesSetup ? ' setup' : ''}`
  return [start, ...shapes, ...(changeOf(change).replay ? [json] : [])].join(' ')
}

/** Absent for a migration that Keywright did not write. Throws `FORMAT_TOO_NEW`. */
export function readMarker({ name, text }: PastMigration): Marker | undefined {
  const [, format, setup, words = '', json] = MARKER.exec(text) ?? []
  if (format === undefined) return undefined
  if (Number(format) > FORMAT)
    throw new KeywrightError(
      'FORMAT_TOO_NEW',
      `A later release wrote the migration ${name}. Upgrade Keywright.`,
    )
  const entries = words.trim().split(' ')
  const shapes = new Map(entries.map((entry) => entry.split('=') as [string, string]))
  return {
    createsOwnTables: setup !== undefined,
    shapeOf: (table) => shapes.get(digest(label(table))),
    change: json === undefined ? undefined : changeIn(json),
  }
}

function changeIn(json: string): ChangeRequest | undefined {
  try {
    const { to, ...change } = JSON.parse(json)
    const request = to === undefined ? change : { ...change, to: readStrategy(to).strategy }
    return changeOf(request).replay?.(request)
  } catch {
    // A line that was edited by hand only means that the migration has to run before the next is planned.
    return undefined
  }
}

export const createsOwnTables = (migration: PastMigration): boolean =>
  readMarker(migration)?.createsOwnTables === true
