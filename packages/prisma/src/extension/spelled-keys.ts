/*
 * Finds every key in a call's arguments, and puts it in the spelling to send. The walk follows Prisma's
 * grammar and not names alone, because a model may have a field named `data` or `where`. It changes nothing
 * that it is given: an object is copied if a key in it changes.
 */
import {
  copyWith,
  isRecord,
  type KeyColumn,
  type KeyUse,
  type Row,
  type Spell,
} from '@keywright/sql/internal'
import type { BoundModel, Models } from '../client/models.js'
import { isWrapped, JUNCTIONS } from './values.js'

/** The operators whose operand is a key, or holds one. `contains` and its like take patterns. */
const OPERATORS: ReadonlySet<string> = new Set([
  ...['equals', 'in', 'notIn', 'not', 'lt', 'lte', 'gt', 'gte'],
  ...['set', '_min', '_max'],
  ...['has', 'hasEvery', 'hasSome', 'push'],
])
const QUANTIFIERS: readonly string[] = ['some', 'every', 'none', 'is', 'isNot']

export class SpelledKeys {
  readonly #models: Models
  readonly #spell: Spell

  constructor(models: Models, spell: Spell) {
    this.#models = models
    this.#spell = spell
  }

  /** The arguments of an operation, of a nested one, or of a relation that is read. */
  args(model: BoundModel, args: unknown, creates = false): unknown {
    return mapped(args, (name, value) => {
      switch (name) {
        case 'where':
        case 'cursor':
        case 'having':
          return this.#filter(model, value)
        case 'data':
          return this.#data(model, value, creates)
        case 'create':
        case 'update':
          return this.#data(model, value, name === 'create')
        case 'select':
        case 'include':
          return this.#selection(model, value)
        default:
          return value
      }
    })
  }

  #filter(model: BoundModel, filter: unknown): unknown {
    return mapped(filter, (name, value) => {
      const column = model.keyColumns.get(name)
      if (column) return this.#key(column, value, 'filter')
      if (JUNCTIONS.includes(name) || model.info.compounds.includes(name)) return this.#filter(model, value)
      const related = this.#models.relation(model, name)?.[1]
      if (related) return this.#filter(related, value)
      const quantifies = QUANTIFIERS.includes(name) && !Object.hasOwn(model.info.columns, name)
      return quantifies ? this.#filter(model, value) : value
    })
  }

  #data(model: BoundModel, data: unknown, creates: boolean): unknown {
    return mapped(data, (name, value) => {
      const column = model.keyColumns.get(name)
      if (column) {
        // A row that is spread into an update names itself by its primary key, which must not change.
        const namesRow = !creates && model.info.primaryKey.includes(name)
        return this.#key(column, value, namesRow ? 'filter' : 'value')
      }
      const related = this.#models.relation(model, name)
      return related ? this.#nestedWrites(related[1], value, related[0].list) : value
    })
  }

  #nestedWrites(model: BoundModel, writes: unknown, list: boolean): unknown {
    return mapped(writes, (operation, value) => {
      switch (operation) {
        case 'create':
          return this.#data(model, value, true)
        case 'update':
          return list || (isRecord(value) && isWrapped(model, value))
            ? this.args(model, value)
            : this.#data(model, value, false)
        case 'createMany':
        case 'updateMany':
        case 'upsert':
        case 'connectOrCreate':
          return this.args(model, value, operation === 'createMany')
        default:
          return this.#filter(model, value)
      }
    })
  }

  #selection(model: BoundModel, selection: unknown): unknown {
    return mapped(selection, (name, value) => {
      const related = name === '_count' ? model : this.#models.relation(model, name)?.[1]
      return related ? this.args(related, value) : value
    })
  }

  #key(column: KeyColumn, value: unknown, use: KeyUse): unknown {
    if (Array.isArray(value)) return mappedList(value, (each) => this.#key(column, each, use))
    if (!isRecord(value)) return this.#spell(column, value, use)
    return mapped(value, (name, operand) => (OPERATORS.has(name) ? this.#key(column, operand, use) : operand))
  }
}

/** An object, or each object of a list, with its values replaced. It is the same one if none changes. */
function mapped(given: unknown, replace: (name: string, value: unknown) => unknown): unknown {
  if (Array.isArray(given)) return mappedList(given, (each) => mapped(each, replace))
  if (!isRecord(given)) return given
  let result: Row = given
  for (const name in given) {
    const value = replace(name, given[name])
    if (!Object.is(value, given[name])) result = copyWith(result, name, value)
  }
  return result
}

function mappedList(list: readonly unknown[], replace: (value: unknown) => unknown): readonly unknown[] {
  const result = list.map(replace)
  return result.every((value, at) => value === list[at]) ? list : result
}
