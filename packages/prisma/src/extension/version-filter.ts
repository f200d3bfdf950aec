import { KeywrightError } from '@keywright/core'
import { expectedVersionOf, isRecord, type Row } from '@keywright/sql/internal'
import type { BoundModel } from '../client/models.js'
import { Marks } from '../driver/marks.js'
import { conjuncts, isAbsent, JUNCTIONS, plainValue, recordsOf } from './values.js'

/** What a write's filter says about the version. */
export interface VersionFilter {
  /** The one version that it demands. */
  readonly expected: number | undefined
  /** Whether it says more, as in a range, under `OR`, or in a compound selector. */
  readonly otherwise: boolean
}

function isUndefined(condition: unknown): boolean {
  return isAbsent(condition) || (isRecord(condition) && Object.values(condition).every(isAbsent))
}

export function isMarked(where: Row, field: string): boolean {
  return conjuncts(where).some((part) => Marks.isSignature(part[field]))
}

/** Removes a plain `version: n` from the filter, for the caller to put back. Throws `VERSION_REQUIRED`. */
export function takeVersion(model: BoundModel, field: string, where: Row): VersionFilter {
  let expected: number | undefined
  for (const part of conjuncts(where)) {
    if (!Object.hasOwn(part, field)) continue
    const condition = part[field]
    // Prisma drops an undefined condition, and the write would go unchecked.
    if (isUndefined(condition)) expectedVersionOf(model, undefined)
    const plain = !isRecord(condition) || String(Object.keys(condition)) === 'equals'
    if (!plain) continue
    const version = expectedVersionOf(model, isRecord(condition) ? condition.equals : condition)
    expected ??= version
    if (version === expected) delete part[field]
  }
  for (const name of model.info.compounds) {
    const compound = where[name]
    if (isRecord(compound) && field in compound) expected ??= expectedVersionOf(model, compound[field])
  }
  return { expected, otherwise: mentions(model, field, where) }
}

/** The version that a write's data holds, as from a row that was spread into it. An expression holds none. */
export function versionInData(model: BoundModel, field: string, data: unknown): number | undefined {
  const value = isRecord(data) ? plainValue(data[field]) : undefined
  return value === undefined ? undefined : expectedVersionOf(model, value)
}

export function mentions(model: BoundModel, field: string, where: Row): boolean {
  const nests = (name: string): boolean => JUNCTIONS.includes(name) || model.info.compounds.includes(name)
  return Object.keys(where).some(
    (name) =>
      name === field || (nests(name) && recordsOf(where[name]).some((part) => mentions(model, field, part))),
  )
}

/** Prisma drops an undefined condition, so that a bulk write meant for one row would hit them all. */
export function assertNoUndefinedKey(model: BoundModel, where: Row): void {
  const lacking = [...model.primaryKey, ...model.keys].find(({ property }) =>
    [...conjuncts(where), ...recordsOf(where.OR).flatMap(conjuncts)].some(
      (part) => Object.hasOwn(part, property) && isUndefined(part[property]),
    ),
  )
  if (!lacking) return
  throw new KeywrightError(
    'INVALID_KEY',
    `The filter of this write to "${model.name}" has "${lacking.property}" undefined, which would match every value. Give the key, or leave the field out.`,
    { entity: model.name },
  )
}
