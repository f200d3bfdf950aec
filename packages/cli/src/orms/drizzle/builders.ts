import type { DialectName, OwnTable } from '@keywright/sql/internal'
import { dialects } from '@keywright/sql/internal'
import { CannotEdit } from '../orm.js'
import { sqlTypeOf } from '../sql-type.js'

/** The word for a database in Drizzle's modules and functions. */
export const FAMILY: Readonly<Record<DialectName, string>> = {
  postgres: 'pg',
  mysql: 'mysql',
  sqlite: 'sqlite',
}

export const coreModule = (dialect: DialectName): string => `drizzle-orm/${FAMILY[dialect]}-core`

/** Drizzle's own builder for a SQL type, and its options. */
export function builderOf(
  type: string,
  dialect: DialectName,
  serial = false,
): [builder: string, options: string] {
  const { name, length, unsigned } = sqlTypeOf(type.replace(/ collate .*/, ''))
  if (!/^((small|big)?int|uuid|(long)?text|(var)?(char|binary))$/.test(name))
    throw new CannotEdit(`its type is ${type}`)
  if (dialect === 'sqlite') return [name.endsWith('int') ? 'integer' : 'text', '']
  const options = [
    name === 'bigint' && "mode: 'number'",
    length && `length: ${length}`,
    unsigned && 'unsigned: true',
  ].filter(Boolean)
  const builder = serial
    ? name.replace(/int$/, 'serial')
    : name === 'int' && dialect === 'postgres'
      ? 'integer'
      : name
  return [builder, options.length > 0 ? `{ ${options.join(', ')} }` : '']
}

/** A schema file that keeps drizzle-kit from dropping Keywright's tables. */
export function ownTablesFile(
  tables: readonly OwnTable[],
  dialect: DialectName,
  schema: string | undefined,
): string {
  const used = new Set<string>()
  const use = (name: string): string => {
    used.add(name)
    return name
  }
  const declare =
    schema === undefined
      ? use(`${FAMILY[dialect]}Table`)
      : `${use('pgSchema')}(${JSON.stringify(schema)}).table`
  const members = (columns: readonly string[]): string => columns.map((column) => `t.${column}`).join(', ')
  const declarations = tables.map(({ name, columns, primaryKey, indexes = [] }) => {
    const fields = columns.map((column) => {
      const [builder, options] = builderOf(dialects[dialect].ownColumnType(column), dialect)
      return `    ${column.name}: ${use(builder)}('${column.name}'${options && `, ${options.replace('number', 'bigint')}`})${column.nullable ? '' : '.notNull()'},\n`
    })
    const extras = [
      `${use('primaryKey')}({ ${dialect === 'postgres' ? `name: '${name}_pkey', ` : ''}columns: [${members(primaryKey)}] })`,
      ...indexes.map(
        (index) =>
          `${use(index.unique ? 'uniqueIndex' : 'index')}('${index.name}').on(${members(index.columns)})`,
      ),
    ]
    const variable = name.replace(/_(.)/g, (_all, letter: string) => letter.toUpperCase())
    return `export const ${variable} = ${declare}(\n  '${name}',\n  {\n${fields.join('')}  },\n  (t) => [${extras.join(', ')}],\n)\n`
  })
  const imports = `import { ${[...used].sort().join(', ')} } from '${coreModule(dialect)}'\n`
  return [
    `// Keywright's own tables. drizzle-kit would drop them if they were not declared.\n${imports}`,
    ...declarations,
  ].join('\n')
}
