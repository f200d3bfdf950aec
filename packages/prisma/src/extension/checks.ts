import { KeywrightError } from '@keywright/core'
import { generatedKeyOf, isRecord, listOf, type Row, uncheckable } from '@keywright/sql/internal'
import type { BoundModel } from '../client/models.js'
import type { RelationInfo } from '../declaration/schema-info.js'
import type { Mark, MarkedCall, Marks } from '../driver/marks.js'
import { flatten, isAbsent, pinnedFields, plainValue } from './values.js'
import { assertNoUndefinedKey, isMarked, takeVersion, versionInData } from './version-filter.js'

/** A write to one row that must have a given version. */
export interface RowCheck {
  readonly mark: Mark
  readonly model: BoundModel
  readonly expected: number
  /** The rest of the caller's filter. */
  readonly filter: Row
  /** Whether that names one row by itself, as a to-one relation's filter need not. */
  readonly unique: boolean
  /** Whether the row is reached through a relation, of which the filter says nothing. */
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
  /** An upsert's new row. */
  readonly create?: unknown
}

/** Edits one call's filters and data, so that each write checks the version that it names and raises it. */
export class Checks {
  readonly call: MarkedCall
  readonly list: RowCheck[] = []
  /** The marks that the driver sees in any call that succeeds. */
  readonly certain: Mark[] = []
  /** Whether the call writes to a model that has a version. */
  versioned = false
  readonly #marks: Marks
  #branches = 0

  constructor(marks: Marks) {
    this.call = { marks: [], startedAt: marks.now(), nested: false, ended: false, failed: false }
    this.#marks = marks
  }

  /** Returns whether the write is checked. */
  row(model: BoundModel, where: Row, { upsert, through, relink, data, create }: RowWrite): boolean {
    const field = model.version?.property
    if (field === undefined) return false
    if (isMarked(where, field)) {
      this.#raise(field, data)
      return false
    }
    const inFilter = takeVersion(model, field, where)
    if (inFilter.otherwise && (inFilter.expected === undefined || (upsert && inFilter.expected === 0))) {
      throw unsafe(
        model,
        `names "${field}" in a form that cannot be checked. Filter on { ${field}: n } beside the key, or use updateMany or deleteMany for other conditions.`,
      )
    }
    const copy = inFilter.expected === undefined ? copyIn(field, data, create) : undefined
    const expected = inFilter.expected ?? versionInData(model, field, copy)
    this.#raise(field, data)
    if (expected === undefined) {
      this.unchecked(model)
      if (this.#mayRelink(model, data)) this.#mark(model, where, 'watch').raises = true
      return false
    }
    // No row has version 0. Any other was read from a row, which an upsert must not bring back.
    const creates = upsert && expected === 0
    if (creates && isRecord(create) && Number(create[field]) === 0) delete create[field]
    if (!creates) narrowTo(model, where, copy)
    const ofOneRow = through?.list === false ? 'found-row' : 'row'
    this.#check(model, where, creates ? 'upsert' : relink ? 'locked-row' : ofOneRow, expected, {
      through,
      data,
    })
    return true
  }

  /** `updateMany` and `deleteMany`. A miss on the filter's version shows in their count; one on the data's throws. */
  rows(model: BoundModel, where: Row, { through, data }: RowWrite, limited: Row = {}): void {
    if (model.version || model.keys.length > 0) assertNoUndefinedKey(model, where)
    const field = model.version?.property
    if (field === undefined) return
    if (isMarked(where, field)) {
      this.#raise(field, data)
      return
    }
    const { expected, otherwise } = takeVersion(model, field, where)
    const carried = expected === undefined ? versionInData(model, field, data) : undefined
    this.#raise(field, data)
    if (carried !== undefined) assertOneRow(model, field, where, through)
    else if (expected === undefined) this.unchecked(model)
    if (expected === undefined && carried === undefined && !otherwise) return
    if (limited.limit === 0) return
    if (!isAbsent(limited.limit)) {
      // Prisma then tests the filter in a subquery, which PostgreSQL does not repeat after a wait.
      if (!pinsOneRow(model, where)) {
        throw unsafe(
          model,
          `has a limit, with which Prisma does not check "${field}". Select the keys first, and filter on them.`,
        )
      }
      if (Number(limited.limit) > 0) delete limited.limit
    }
    if (carried === undefined) {
      this.#mark(model, where, 'rows', expected, through)
      return
    }
    narrowTo(model, where, data)
    this.#check(model, where, 'locked-row', carried, { through, data })
  }

  /** Runs `visit` for writes that Prisma may leave out, such as one half of an upsert. */
  perhaps(visit: () => void): void {
    this.#branches++
    visit()
    this.#branches--
  }

  /** A write that names no version. */
  unchecked(model: BoundModel): void {
    if (!model.version?.required) return
    throw new KeywrightError(
      'VERSION_REQUIRED',
      `Every write to "${model.name}" must name the version that was read: put "${model.version.property}" in its filter or its data, or use kw.update.`,
      { entity: model.name },
    )
  }

  /** Whatever the data holds, the stored version rises by one. */
  #raise(field: string, data: unknown): void {
    this.versioned = true
    if (isRecord(data)) data[field] = { increment: 1 }
  }

  #check(
    model: BoundModel,
    where: Row,
    kind: Mark['kind'],
    expected: number,
    { through, data }: RowWrite,
  ): void {
    const filter = flatten(model, where)
    delete filter[model.version?.property as string]
    const mark = this.#mark(model, where, kind, expected, through)
    mark.raises = data !== undefined
    const unique = !through || (through.list && (kind !== 'locked-row' || pinsOneRow(model, filter)))
    this.list.push({ mark, model, expected, filter, unique, nested: through !== undefined })
  }

  /** Whether Prisma may set the row's foreign key in a second statement, which must not raise it again. */
  #mayRelink({ info }: BoundModel, data: unknown): boolean {
    return isRecord(data) && Object.keys(data).some((name) => info.relations[name]?.holder === 'this')
  }

  #mark(model: BoundModel, where: Row, kind: Mark['kind'], version?: number, through?: RelationInfo): Mark {
    const [mark, condition] = this.#marks.add(this.call, model.info, kind, version)
    // Prisma need not look for related rows where it knows that there are none.
    const certain = this.#branches === 0 && !(through && kind === 'rows')
    if (certain && kind !== 'watch') this.certain.push(mark)
    addCondition(where, condition)
    return mark
  }
}

function addCondition(where: Row, condition: object): void {
  where.AND = isAbsent(where.AND) ? [condition] : [...listOf(where.AND), condition]
}

/** The data whose version counts: an upsert's new row, if its update changes fields and is silent on the version. */
function copyIn(field: string, data: unknown, create: unknown): unknown {
  if (create === undefined || !isRecord(data) || !isAbsent(data[field])) return data
  return Object.values(data).every(isAbsent) ? data : create
}

/** Lets a filter find only the row that `copy` was read from, if that has its generated key. */
function narrowTo(model: BoundModel, where: Row, copy: unknown): void {
  if (!isRecord(copy)) return
  const pinned = pinnedFields(model, where)
  for (const part of generatedKeyOf(model)) {
    const value = plainValue(copy[part])
    if (value !== undefined && !(part in pinned)) addCondition(where, { [part]: value })
  }
}

/** Whether a filter sets every field of some unique key. A parent sets the foreign key of its children. */
function pinsOneRow(model: BoundModel, where: Row, through?: RelationInfo): boolean {
  const ofParent = through?.pairs.map(([, there]) => there) ?? []
  const pinned = [...Object.keys(pinnedFields(model, where)), ...ofParent]
  return model.uniques.some((fields) => fields.every((field) => pinned.includes(field)))
}

function assertOneRow(model: BoundModel, field: string, where: Row, through: RelationInfo | undefined): void {
  if (pinsOneRow(model, where, through)) return
  throw uncheckable(
    model,
    'its filter can match several rows',
    `Filter on a whole primary or unique key, or leave "${field}" out of the data.`,
  )
}

export function unsafe(model: BoundModel, problem: string): KeywrightError {
  return new KeywrightError('UNSAFE_WRITE', `This write to "${model.name}" ${problem}`, {
    entity: model.name,
  })
}
