import { KeywrightError } from '@keywright/core'
import { isRecord, listOf, type Row } from '@keywright/sql/internal'
import type { Model } from '../client/models.js'
import type { RelationInfo } from '../declaration/schema-info.js'
import type { Call, Mark, Marks } from '../driver/marks.js'
import { flatten, isAbsent, pinnedFields } from './values.js'
import { assertNoUndefinedKey, isMarked, takeVersion } from './version-filter.js'

/** A write to one row that must have a given version. */
export interface Check {
  readonly mark: Mark
  readonly model: Model
  readonly expected: number
  /** The rest of the caller's filter. */
  readonly filter: Row
  /** Whether that names one row by itself, as a to-one relation's filter need not. */
  readonly unique: boolean
  readonly nested: boolean
}

export interface RowWrite {
  readonly upsert?: boolean
  /** The relation through which a nested write reaches the row. */
  readonly through?: RelationInfo | undefined
  /** Whether it sets a foreign key, which Prisma may do by id alone: the select must then check the version. */
  readonly relink?: boolean
  /** The data, if the write is an update. */
  readonly data?: unknown
}

/** Edits one call's filters and data, so that each write checks the version that it names and raises it. */
export class Checks {
  readonly call: Call
  readonly list: Check[] = []
  /** Whether the call writes to a model that has a version. */
  versioned = false
  readonly #marks: Marks

  constructor(marks: Marks) {
    this.call = { marks: [], startedAt: marks.now(), nested: false, ended: false }
    this.#marks = marks
  }

  /** Returns whether the write is checked. */
  row(model: Model, where: Row, { upsert, through, relink, data }: RowWrite): boolean {
    const field = this.#raise(model, data)
    if (field === undefined || isMarked(where, field)) return false
    const { expected, otherwise } = takeVersion(model, field, where)
    if (otherwise && (expected === undefined || (upsert && expected === 0))) {
      throw unsafe(
        model,
        `names "${field}" in a form that cannot be checked. Filter on { ${field}: n } beside the key, or use updateMany or deleteMany for other conditions.`,
      )
    }
    if (expected === undefined) {
      this.unchecked(model)
      if (this.#mayRelink(model, data)) this.#mark(model, where, 'watch').raises = true
      return false
    }
    const { [field]: _version, ...filter } = flatten(model, where)
    const unique = through?.list !== false
    // No row has version 0. Any other was read from a row, which an upsert must not bring back.
    const kind = upsert && expected === 0 ? 'upsert' : unique || relink ? 'row' : 'found-row'
    const mark = this.#mark(model, where, kind, expected)
    mark.raises = data !== undefined
    this.list.push({ mark, model, expected, filter, unique, nested: through !== undefined })
    return true
  }

  /** `updateMany` and `deleteMany`, which report a lost race by their count. `limited` holds their `limit`. */
  rows(model: Model, where: Row, data: unknown, limited: Row = {}): void {
    if (model.version || model.keys.length > 0) assertNoUndefinedKey(model, where)
    const field = this.#raise(model, data)
    if (field === undefined || isMarked(where, field)) return
    const { expected, otherwise } = takeVersion(model, field, where)
    if (expected === undefined) this.unchecked(model)
    if (expected === undefined && !otherwise) return
    if (!isAbsent(limited.limit) && limited.limit !== 0) {
      // Prisma then tests the filter in a subquery, which PostgreSQL does not repeat after a wait.
      const pinned = pinnedFields(model, where)
      if (model.primaryKey.length === 0 || !model.primaryKey.every(({ property }) => property in pinned)) {
        throw unsafe(
          model,
          `has a limit, with which Prisma does not check "${field}". Select the keys first, and filter on them.`,
        )
      }
      if (Number(limited.limit) > 0) delete limited.limit
    }
    this.#mark(model, where, 'rows', expected)
  }

  /** A write that names no version. */
  unchecked(model: Model): void {
    if (!model.version?.required) return
    throw new KeywrightError(
      'VERSION_REQUIRED',
      `Every write to "${model.name}" must name the version that was read: put "${model.version.property}" in its filter, or use kw.update.`,
      { entity: model.name },
    )
  }

  /** Whatever version the data holds, as from a row that was spread into it, the stored one rises by one. */
  #raise(model: Model, data: unknown): string | undefined {
    const field = model.version?.property
    if (field === undefined) return undefined
    this.versioned = true
    if (isRecord(data)) data[field] = { increment: 1 }
    return field
  }

  /** Whether Prisma may set the row's foreign key in a second statement, which must not raise it again. */
  #mayRelink({ info }: Model, data: unknown): boolean {
    return isRecord(data) && Object.keys(data).some((name) => info.relations[name]?.holder === 'this')
  }

  #mark(model: Model, where: Row, kind: Mark['kind'], version?: number): Mark {
    const [mark, condition] = this.#marks.add(this.call, model.info, kind, version)
    where.AND = isAbsent(where.AND) ? [condition] : [...listOf(where.AND), condition]
    return mark
  }
}

export function unsafe(model: Model, problem: string): KeywrightError {
  return new KeywrightError('UNSAFE_WRITE', `This write to "${model.name}" ${problem}`, {
    entity: model.name,
  })
}
