import type { Cascade, Reference } from '@keywright/migrate/internal'
import { redact } from '../../terminal/redact.js'
import { refusal } from '../../terminal/refusal.js'
import type { ModelNames, OrmContext } from '../orm.js'
import { layoutOf } from './config.js'
import { DATABASE } from './dialects.js'
import type { ContractLayout } from './read-config.js'
import { type CompiledContract, type ContractModel, EXTENSION_ID, tableName } from './schema/contract.js'

/** A model, under the name of its table. The variants of a model may share one. */
export interface DomainModel extends ModelNames {
  readonly namespace: string
  /** The properties of those of its own fields that are in the primary key. */
  readonly primaryKey: readonly string[]
  readonly relations: NonNullable<ContractModel['relations']>
}

/** A project's contract as it was compiled, before any edit. */
export interface CompiledSchema extends Omit<ContractLayout, 'compiled'> {
  readonly contract: CompiledContract
  readonly models: readonly DomainModel[]
}

/** Where Prisma 8 keeps its own records. */
export const RECORDS_SCHEMA = 'prisma'

const DATASOURCE = /^\s*datasource\s+\w+\s*\{/m
const NO_EXTENSION =
  "If it uses Keywright's functions, add keywrightExtension of keywright/prisma8 to the configuration's extensions."

export function readSchema(context: OrmContext): CompiledSchema {
  const { catalog, draft } = context
  const { compiled, ...layout } = layoutOf(context)
  if (catalog.dialect !== DATABASE.dialect)
    throw refusal(
      `The contract is for ${DATABASE.title}, and the database is ${catalog.product}. Check the URL.`,
    )
  if (catalog.schema === RECORDS_SCHEMA)
    throw refusal(
      `The connection's search path starts at the schema "${RECORDS_SCHEMA}", which Prisma 8 keeps for itself. Give the role another search_path.`,
    )
  if (layout.sources.some((path) => DATASOURCE.test(draft.read(path) ?? '')))
    throw refusal(
      'The contract is a Prisma 7 schema, in which Prisma 8 reads no keys or versions. Make it a contract of its own with "prisma contract print", as docs/prisma8.md shows.',
    )
  if ('problems' in compiled) {
    const marked = layout.sources.find(
      (path) => path.endsWith('.prisma') && /^[\uFEFF\uFFFD]/.test(draft.read(path) ?? ''),
    )
    if (marked)
      throw refusal(
        `${marked} starts with a byte-order mark, which Prisma 8 rejects. Save it as plain UTF-8.`,
      )
    const said = redact(compiled.problems.join('\n')).replace(/^/gm, '  ')
    const remedy = layout.extensions.includes(EXTENSION_ID) ? 'Correct it.' : NO_EXTENSION
    throw refusal(`Prisma cannot compile the contract. It said:\n${said}\n${remedy}`)
  }
  return { ...layout, contract: compiled.contract, models: modelsOf(compiled.contract) }
}

function modelsOf({ domain, storage: stored }: CompiledContract): DomainModel[] {
  return Object.entries(domain.namespaces).flatMap(([namespace, { models = {} }]) =>
    Object.entries(models).map(([model, { storage, relations = {} }]) => {
      const home = storage.namespaceId ?? namespace
      const key = stored.namespaces[home]?.entries?.table?.[storage.table]?.primaryKey?.columns ?? []
      const fields = Object.entries(storage.fields ?? {}).map(([property, { column }]) => ({
        property,
        name: column,
      }))
      const primaryKey = fields.filter(({ name }) => key.includes(name)).map(({ property }) => property)
      return { ...tableName(home, storage.table), model, namespace, relations, fields, primaryKey }
    }),
  )
}

/** Each relation field with the model that it leads to. One into another package's contract is left out. */
function relationFields(models: readonly DomainModel[]) {
  const byName = new Map(models.map((each) => [`${each.namespace}.${each.model}`, each]))
  return models.flatMap((owner) =>
    Object.entries(owner.relations).flatMap(([property, relation]) => {
      const target = byName.get(`${relation.to.namespace}.${relation.to.model}`)
      return target ? { owner, property, target, ...relation } : []
    }),
  )
}

/** In the TypeScript builder either side may declare a relation alone, so both are read. */
export function relationsOf(models: readonly DomainModel[]): Reference[] {
  const columnsIn = ({ fields }: DomainModel, properties: readonly string[]): string[] =>
    properties.map((wanted) => fields.find(({ property }) => property === wanted)?.name ?? wanted)
  return relationFields(models).flatMap(({ owner, target, cardinality, on }) => {
    if (!on || cardinality === 'N:M') return []
    const [own, theirs] = [columnsIn(owner, on.localFields), columnsIn(target, on.targetFields)]
    if (cardinality === 'N:1') return { table: owner, columns: own, target, targetColumns: theirs }
    return { table: target, columns: theirs, target: owner, targetColumns: own }
  })
}

/** Every relation field allows nested writes. */
export function cascadesOf(models: readonly DomainModel[]): Cascade[] {
  return relationFields(models).map(({ owner, property, target }) => ({
    table: target,
    relation: `${owner.model}.${property}`,
    effect: 'raised-by-nested-write',
  }))
}
