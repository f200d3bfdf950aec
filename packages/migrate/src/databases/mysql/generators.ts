import type { Generators } from '../../catalog/generators.js'
import type { Sequence, Table } from '../../catalog/model.js'
import { readRows } from '../../connection.js'
import { inSchema, type Server } from './server.js'
import { literal, sequenceIn, standard } from './syntax.js'

/** MariaDB's sequences stop one short of the ends of their type. */
const FURTHEST: bigint = 2n ** 63n - 2n

export const generators: Generators = {
  sequenceOf(column, catalog) {
    const named = sequenceIn(column.default)
    return named && inSchema(catalog, named.schema, named.name)
  },
  widen(sequence) {
    const { type, falls, end } = sequence
    if ((falls ? -BigInt(end) : BigInt(end)) >= FURTHEST) return undefined
    const alter = `alter sequence ${standard.table(sequence)}`
    const limit = falls ? 'minvalue' : 'maxvalue'
    // Sequences have other types from MariaDB 11.5, and take one only in a statement of its own.
    const retype = (to: string): string[] => (type === 'bigint' ? [] : [`${alter} as ${to}`])
    return {
      up: [...retype('bigint'), `${alter} no ${limit}`],
      down: [`${alter} ${limit} ${end}`, ...retype(type)],
    }
  },
  resume({ table }, last, sequence) {
    // Both statements take only a literal number.
    const parts = sequence
      ? [literal(`do setval(${standard.table(sequence)}, `), `coalesce(${last}, 0)`, "')'"]
      : [literal(`alter table ${standard.table(table)} auto_increment = `), `${last} + 1`]
    return [
      `set @keywright_resume = concat(${parts.join(', ')})`,
      'prepare keywright_resume from @keywright_resume',
      'execute keywright_resume',
      'deallocate prepare keywright_resume',
    ]
  },
}

/** MariaDB: the sequences that are the defaults of columns, as far as this account may read them. */
export async function readSequences(server: Server, tables: readonly Table[]): Promise<Sequence[]> {
  const used = tables.flatMap(({ columns }) => columns.flatMap((column) => sequenceIn(column.default) ?? []))
  const sequences: Sequence[] = []
  const distinct = new Map(used.map((each) => [standard.table(each), each]))
  for (const [quoted, { schema = server.schema, name }] of distinct) {
    const [column] = await readRows(
      server.connection,
      `select data_type as type from information_schema.columns where table_schema = ${literal(schema)}
        and table_name = ${literal(name)} and column_name = 'maximum_value' and find_in_set('select', privileges)`,
    )
    if (!column?.type) continue
    const [state] = await readRows(
      server.connection,
      `select increment < 0 as falls, cast(if(increment < 0, minimum_value, maximum_value) as char) as last from ${quoted}`,
    )
    const facts = { type: column.type, falls: state?.falls === '1', end: state?.last ?? '0' }
    sequences.push({ ...inSchema(server, schema, name), ...facts })
  }
  return sequences
}
