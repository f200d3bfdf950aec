import { KeywrightError } from '@keywright/core'
import { expectedVersionOf, keyOf, listOf } from '@keywright/sql/internal'
import type { Column } from '../columns/declaration.js'
import type { Model } from '../host/model.js'
import type { Builder } from '../internals/shapes.js'

type Clauses = Builder['expressionMap']['wheres']

export function versionRequired({ name, version }: Model, alternative: string): KeywrightError {
  return new KeywrightError(
    'VERSION_REQUIRED',
    `Every write to an existing "${name}" must name the "${version?.property}" that it read. ${alternative}`,
    { entity: name },
  )
}

/** Refuses an `undefined` key part or version, which TypeORM can be set to leave out of the filter. */
export function assertCompleteCriteria(model: Model, criteria: unknown): void {
  for (const filter of listOf(criteria)) {
    if (typeof filter !== 'object' || filter === null) continue
    const isBlank = (property: string): boolean =>
      Object.hasOwn(filter, property) && (Reflect.get(filter, property) ?? undefined) === undefined
    const blank = model.primaryKey.filter(({ property }) => isBlank(property))
    if (blank.length > 0) keyOf(model, filter)
    if (model.version && isBlank(model.version.property)) expectedVersionOf(model, undefined)
  }
}

/** Whether every row that the filter matches must have a version that it names. */
export function pinsVersion(clauses: Clauses, version: Column): boolean {
  const alternatives: Clauses[] = []
  for (const clause of clauses) {
    if (clause.type === 'or' || alternatives.length === 0) alternatives.push([])
    alternatives.at(-1)?.push(clause)
  }
  const pinned = (conjunction: Clauses): boolean =>
    conjunction.some(({ condition }) => pins(condition, version)) &&
    // TypeORM joins text as it is, so that an `or` inside one clause escapes the others.
    !conjunction.some(({ condition }) => typeof condition === 'string' && /\bx?or\b|\|\|/i.test(condition))
  return alternatives.length > 0 && alternatives.every(pinned)
}

function pins(condition: Clauses[number]['condition'], version: Column): boolean {
  if (Array.isArray(condition)) return pinsVersion(condition, version)
  if (typeof condition === 'string') {
    return condition.split(/\s+and\s+/i).some((part) => {
      const name = /^\s*["`]?([^"`=]+?)["`]?\s*=\s*(:\w+|\d+)\s*$/.exec(part)?.[1]
      return name === version.databaseName || name === version.propertyPath
    })
  }
  if ('condition' in condition) return condition.operator === 'brackets' && pins(condition.condition, version)
  return condition.operator === 'equal' && condition.parameters[0] === version.propertyPath
}
