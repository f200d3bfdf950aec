// Prisma's migrator compares the database with the contract after a migration, and rolls back if they differ.
// This makes that comparison beforehand, so that such a migration is never written: the edited contract has to
// describe the plan's tables as they will be, and every other table as it did.
import { type Catalog, elementOf, label, type Plan, type TableChange } from '@keywright/migrate/internal'
import { declaredAnew } from '../../edit-schema.js'
import { findTable, sameList } from '../../names.js'
import { sameType } from '../../sql-type.js'
import { type CompiledContract, type CompiledTable, tablesOf, typeOf } from '../schema/contract.js'

/** One sentence for each difference that the plan does not account for. */
export function misfits(
  catalog: Catalog,
  plan: Plan,
  origin: CompiledContract,
  edited: CompiledContract,
): string[] {
  const [before, after] = [tablesOf(origin), tablesOf(edited)]
  const changes = [...plan.tables, ...declaredAnew(plan)]
  const changed = after.flatMap((table) => {
    const old = findTable(catalog, before, table)?.storage
    const change = changes.find((each) => findTable(catalog, [table], each.after))
    if (change) return misfitsOf(change, old, table.storage).map((text) => `${label(change.after)} ${text}`)
    if (table.name.startsWith('keywright_') || inDatabase(old) === inDatabase(table.storage)) return []
    return `${table.name} ${old ? 'has changed' : 'is new'}`
  })
  const gone = before.filter((table) => !findTable(catalog, after, table))
  return [...changed, ...gone.map(({ name }) => `${name} is gone`)]
}

/** A codec says only how the application reads a column. Prisma writes a contract's entries in a fixed order. */
function inDatabase(table: CompiledTable | undefined): string | undefined {
  return JSON.stringify(table, (key, value: unknown) => (key === 'codecId' ? undefined : value))
}

function misfitsOf(
  { after: table }: TableChange,
  old: CompiledTable | undefined,
  declared: CompiledTable,
): string[] {
  const found: string[] = []
  for (const [name, field] of Object.entries(declared.columns)) {
    const column = table.columns.find((each) => each.name === name)
    const was = old?.columns[name]
    const hasDefault = column?.default !== undefined || column?.generator !== undefined
    if (!column) found.push(`will have no column ${name}`)
    else if (column.nullable !== field.nullable) found.push(`differs in whether ${name} may be null`)
    else if (field.default && !hasDefault) found.push(`will have no default for ${name}`)
    else if (was?.default && !field.default && hasDefault) found.push(`will keep the default of ${name}`)
    else if ((!was || typeOf(was) !== typeOf(field)) && !sameType(typeOf(field), elementOf(column).type))
      found.push(`will have ${name} as ${column.type}`)
  }
  const left = table.columns.filter(({ name }) => old?.columns[name] && !declared.columns[name])
  found.push(...left.map(({ name }) => `will keep ${name}`))

  if (declared.primaryKey && !sameList(declared.primaryKey.columns, table.primaryKey?.columns ?? []))
    found.push('will have another primary key')
  for (const { name } of declared.indexes ?? [])
    if (!table.indexes.some((index) => index.name === name)) found.push(`will have no index ${name}`)
  for (const { columns } of declared.uniques ?? [])
    if (!table.indexes.some((index) => index.unique && sameList(index.columns, columns)))
      found.push(`will have no unique key on (${columns.join(', ')})`)
  for (const { source } of declared.foreignKeys ?? [])
    if (!table.foreignKeys.some((key) => sameList(key.columns, source.columns)))
      found.push(`will have no foreign key on (${source.columns.join(', ')})`)
  return found
}
