import { isRecord, type Row, uncheckable } from '@keywright/sql/internal'
import type { BoundModel, Models } from '../client/models.js'
import type { RelationInfo } from '../declaration/schema-info.js'
import { type Checks, type RowWrite, unsafe } from './checks.js'
import type { Insert, NewRow } from './new-rows.js'
import { isAbsent, isWrapped, pinnedFields, recordsOf } from './values.js'
import { mentions } from './version-filter.js'

/** The row that a nested write hangs from. */
interface Parent {
  readonly relation: RelationInfo
  /** Its fields, as far as they are known. A new row's keys appear here once they are filled in. */
  readonly values: Row
}

/**
 * Prisma calls a hook for the top operation only, with a deep copy of its arguments. This finds every
 * write in them, and edits them in place.
 */
export class Writes {
  /** Ordered so that a row comes after the new rows that it refers to. */
  readonly inserts: Insert[] = []
  readonly #models: Models
  readonly #checks: Checks

  constructor(models: Models, checks: Checks) {
    this.#models = models
    this.#checks = checks
  }

  visit(model: BoundModel, operation: string, args: Row): void {
    switch (operation) {
      case 'create':
      case 'createMany':
      case 'createManyAndReturn':
        this.#create(model, recordsOf(args.data))
        break
      case 'update':
        this.#update(model, args.where, { data: args.data })
        break
      case 'upsert':
        this.#upsert(model, args)
        break
      case 'delete':
        if (isRecord(args.where)) this.#checks.row(model, args.where, {})
        break
      case 'updateMany':
      case 'updateManyAndReturn':
      case 'deleteMany':
        if (isRecord(whereOf(args))) this.#checks.rows(model, args.where as Row, { data: args.data }, args)
        break
    }
  }

  #create(model: BoundModel, list: readonly Row[], parent?: Parent): NewRow[] {
    const rows = list.map((data): NewRow => ({ data, values: {}, links: [] }))
    for (const row of rows) {
      if (parent?.relation.holder === 'other') {
        row.links.push({
          pairs: parent.relation.pairs.map(([there, here]) => [here, there]),
          to: parent.values,
        })
      }
      this.#nested(model, row.data, row.values, row, (holder) => holder === 'this')
    }
    if (rows.length > 0) this.inserts.push({ model, rows })
    for (const row of rows) this.#nested(model, row.data, row.values, row, (holder) => holder !== 'this')
    return rows
  }

  #update(model: BoundModel, where: unknown, write: RowWrite): void {
    if (!isRecord(where) || !isRecord(write.data)) return
    const nests = Object.keys(write.data).some((name) => Object.hasOwn(model.info.relations, name))
    // Read before the check edits the filter.
    const values = nests ? pinnedFields(model, where) : undefined
    this.#checks.row(model, where, write)
    if (!values) return
    const visit = (): void => this.#nested(model, write.data as Row, values)
    if (write.upsert) this.#checks.perhaps(visit)
    else visit()
  }

  #upsert(model: BoundModel, args: Row, parent?: Parent): void {
    const { where, create, update: data } = args
    this.#checks.perhaps(() => this.#create(model, recordsOf(create), parent))
    this.#update(model, where, { upsert: true, through: parent?.relation, data, create })
  }

  #nested(
    model: BoundModel,
    data: Row,
    values: Row,
    newRow?: NewRow,
    wanted: (holder: RelationInfo['holder']) => boolean = () => true,
  ): void {
    for (const name in data) {
      const writes = data[name]
      if (!isRecord(writes)) continue
      const related = this.#models.relation(model, name)
      if (!related || !wanted(related[0].holder)) continue
      const [relation, other] = related
      this.#checks.call.nested = true
      const parent = { relation, values }
      const [created] = this.#nestedCreates(other, writes, parent)
      if (newRow && relation.holder === 'this') {
        const connected = writes.connect ?? recordsOf(writes.connectOrCreate)[0]?.where
        newRow.links.push({
          pairs: relation.pairs,
          to: connected ? pinnedFields(other, connected) : (created?.values ?? {}),
        })
      }
      if (relation.list) this.#toMany(other, writes, parent)
      else this.#toOne(other, writes, parent)
      if (relation.holder === 'other') this.#relinks(other, writes, relation)
    }
  }

  #nestedCreates(model: BoundModel, writes: Row, parent: Parent): NewRow[] {
    const many = recordsOf(writes.createMany).flatMap((args) => recordsOf(args.data))
    for (const { where, create } of recordsOf(writes.connectOrCreate)) {
      assertNoVersion(model, where)
      this.#checks.perhaps(() => this.#create(model, recordsOf(create), parent))
    }
    return this.#create(model, [...recordsOf(writes.create), ...many], parent)
  }

  #toMany(model: BoundModel, writes: Row, parent: Parent): void {
    for (const { where, data } of recordsOf(writes.update)) {
      this.#update(model, where, { through: parent.relation, data })
    }
    for (const args of recordsOf(writes.upsert)) this.#upsert(model, args, parent)
    this.#together(model, 'delete', writes, parent.relation)
    for (const { where, data } of recordsOf(writes.updateMany)) {
      if (isRecord(where)) this.#checks.rows(model, where, { through: parent.relation, data })
    }
    for (const where of recordsOf(writes.deleteMany))
      this.#checks.rows(model, where, { through: parent.relation })
  }

  #toOne(model: BoundModel, writes: Row, parent: Parent): void {
    const write = { through: parent.relation }
    if (isRecord(writes.update)) {
      const args = isWrapped(model, writes.update) ? writes.update : { data: writes.update }
      this.#update(model, whereOf(args), { ...write, data: args.data })
      if (model.version) writes.update = args
    }
    if (isRecord(writes.upsert)) {
      whereOf(writes.upsert)
      this.#upsert(model, writes.upsert, parent)
    }
    if (writes.delete === true) this.#checks.unchecked(model)
    else if (isRecord(writes.delete)) this.#checks.row(model, writes.delete, write)
  }

  /** Operations that change the foreign key of `model`'s rows. The driver's wrapper raises their versions. */
  #relinks(model: BoundModel, writes: Row, relation: RelationInfo): void {
    for (const name of ['connect', 'disconnect', 'set']) this.#together(model, name, writes, relation)
    const unnamed = writes.disconnect === true || !isAbsent(writes.set) || !isAbsent(writes.connectOrCreate)
    if (unnamed) this.#checks.unchecked(model)
  }

  /** Filters that Prisma joins into one statement, whose count must then equal their number. */
  #together(model: BoundModel, operation: string, writes: Row, relation: RelationInfo): void {
    const write = { through: relation, relink: operation !== 'delete' }
    const checked = recordsOf(writes[operation]).map((where) => this.#checks.row(model, where, write))
    if (checked.includes(true) && checked.includes(false)) {
      throw unsafe(model, `names a version for only some rows of "${operation}". Name it for all or none.`)
    }
  }
}

/** Prisma would answer a miss on the version by creating the row, and so bring back one that was deleted. */
function assertNoVersion(model: BoundModel, where: unknown): void {
  if (!model.version || !isRecord(where) || !mentions(model, model.version.property, where)) return
  throw uncheckable(model, 'connectOrCreate would create the row on a miss', 'Use connect.')
}

/** The filter of an operation where it is optional, added if need be. */
function whereOf(args: Row): unknown {
  if (isAbsent(args.where)) args.where = {}
  return args.where
}
