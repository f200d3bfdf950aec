/** All tables of a contract, and the relations and references between them. */
import { KeywrightError } from '@keywright/core'
import { keyColumnOf, type RowStore } from '@keywright/sql/internal'
import type { TableSource } from '@prisma/orm-postgres/relational-core/ast'
import type { NamedStrategies } from './calls.js'
import { FIELD_TYPES } from './field-types.js'
import type { Contract, Model } from './shape.js'
import { type FieldGenerators, idOf, type ModelTable, type NamedModel, readTable } from './table.js'

export class ModelTables {
  readonly all: readonly ModelTable[]
  /** Those with a key strategy or a version. */
  readonly managed: readonly ModelTable[]
  readonly #byName = new Map<string, ModelTable[]>()
  readonly #bases = new Map<ModelTable | undefined, ModelTable | undefined>()

  constructor(
    contract: Contract,
    strategies: NamedStrategies,
    rowsOf: (table: () => ModelTable) => RowStore,
  ) {
    const generators = new Map<string, FieldGenerators>()
    for (const each of contract.execution?.mutations.defaults ?? []) {
      generators.set(idOf(each.ref.namespace, each.ref.entry, each.ref.field), each)
    }
    const groups = modelsByTable(contract)
    this.all = groups.map((places) => {
      const table: ModelTable = readTable(
        contract,
        places,
        generators,
        strategies,
        rowsOf(() => table),
      )
      this.#byName.set(table.table.name, [...(this.#byName.get(table.table.name) ?? []), table])
      return table
    })
    this.managed = this.all.filter((table) => table.keys.length > 0 || table.version)
    for (const [owner] of groups) {
      const { model } = owner as NamedModel
      const base = model.base && contract.domain.namespaces[model.base.namespace]?.models[model.base.model]
      if (base) this.#bases.set(this.#ofModel(model), this.#ofModel(base))
    }
    const links = groups.flatMap((places) => places.flatMap(({ model }) => this.#relate(contract, model)))
    // A reference may point at another reference, so this repeats until none is new.
    while (links.filter(addReference).length > 0);
  }

  of({ name, namespaceId }: Pick<TableSource, 'name' | 'namespaceId'>): ModelTable | undefined {
    return this.#byName
      .get(name)
      ?.find((table) => namespaceId === undefined || table.namespace === namespaceId)
  }

  /** For the own table of a variant, the table that holds the rest of its rows. */
  baseOf(table: ModelTable): ModelTable | undefined {
    return this.#bases.get(table)
  }

  /** The table of the model that `kw` was given, as `User` or as `public.User`. */
  named(reference: unknown): ModelTable {
    const found = this.all.filter(
      ({ name, namespace, isVariant }) =>
        !isVariant && (reference === name || reference === `${namespace}.${name}`),
    )
    const [table] = found
    if (table && found.length === 1) return table
    const given = typeof reference === 'string' ? JSON.stringify(reference) : 'This'
    const problem = table
      ? `${given} is a model in several schemas. Name one, as in "${table.namespace}.${table.name}".`
      : `${given} is no model of the contract, or is a variant of one. Pass a model's name, such as "${this.all[0]?.name ?? 'User'}".`
    throw new KeywrightError('INVALID_OPTION', problem)
  }

  #ofModel({ storage }: Model): ModelTable | undefined {
    return this.of({ name: storage.table, namespaceId: storage.namespaceId })
  }

  /** Records a model's relations, and returns the links of which it holds the foreign key. */
  #relate(contract: Contract, model: Model): ColumnLink[] {
    const from = this.#ofModel(model) as ModelTable
    const links: ColumnLink[] = []
    for (const [name, { to: target, cardinality, on, through }] of Object.entries(model.relations)) {
      const related = contract.domain.namespaces[target.namespace]?.models[target.model]
      const to = related && this.#ofModel(related)
      if (!related || !to || !on) continue
      const theirs = through
        ? []
        : on.targetFields.map((field) => related.storage.fields[field]?.column ?? field)
      from.relations.set(name, { to, isToOne: cardinality.endsWith(':1'), columns: theirs })
      if (!cardinality.endsWith(':1')) continue
      for (const [at, targetColumn] of theirs.entries()) {
        const column = model.storage.fields[on.localFields[at] as string]?.column
        if (column) links.push({ from, column, to, targetColumn })
      }
    }
    return links
  }
}

interface ColumnLink {
  readonly from: ModelTable
  readonly column: string
  readonly to: ModelTable
  readonly targetColumn: string
}

/** Returns whether the link made its column a reference. */
function addReference({ from, column, to, targetColumn }: ColumnLink): boolean {
  const target = to.keyColumns.get(targetColumn)
  const field = from.fields.get(column)
  const type = field && FIELD_TYPES.get(field.codec.codecId)
  if (!target || !field || !type || from.keyColumns.has(column)) return false
  const reference = { ...field, strategy: target.strategy, valueType: type.valueType, target }
  from.references.push(reference)
  from.keyColumns.set(column, keyColumnOf(from, reference))
  return true
}

/** The models of each table, the one that owns it first. */
function modelsByTable(contract: Contract): NamedModel[][] {
  const groups = new Map<string, NamedModel[]>()
  for (const [namespace, { models }] of Object.entries(contract.domain.namespaces)) {
    for (const [name, model] of Object.entries(models)) {
      const id = idOf(model.storage.namespaceId, model.storage.table)
      const others = groups.get(id) ?? []
      const place = { namespace, name, model }
      groups.set(id, model.base ? [...others, place] : [place, ...others])
    }
  }
  return [...groups.values()]
}
