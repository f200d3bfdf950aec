import { dirname, extname, join } from 'node:path'
import { type DialectName, dialects, type OwnTable } from '@keywright/sql/internal'
import { isCommonJs, relativeImport } from '../../../source/imports.js'
import { refusal } from '../../../terminal/refusal.js'
import { camelCase } from '../../names.js'
import type { OrmContext } from '../../orm.js'
import type { DrizzleConfig } from '../config.js'
import { DIALECTS } from '../dialects.js'
import { builderOf, coreModule } from './builders.js'

/** The name of the file, without its ending. */
export const OWN_FILE = 'keywright-tables'
const HEADER = "// Keywright's own tables. drizzle-kit would drop them if they were not declared."

/** Writes a file beside the schema that declares Keywright's tables, and has the schema take it in. */
export function declareOwnTables(
  { project, draft, catalog }: OrmContext,
  config: DrizzleConfig,
  tables: readonly OwnTable[],
): void {
  const [entry] = config.entries
  if (!entry) return
  const path = join(dirname(entry.path), OWN_FILE + extname(entry.path))
  if (draft.read(path)?.includes(HEADER) === false)
    throw refusal(`Keywright declares its own tables in ${path}, and did not write that file. Rename it.`)
  const { schemas } = DIALECTS[catalog.dialect]
  const schema = schemas && catalog.schema !== schemas.tables ? catalog.schema : undefined
  const usesRequire = isCommonJs(entry)
  draft.write(path, ownTablesFile(tables, catalog.dialect, schema, usesRequire))
  if (config.covers(path) || config.files.some((file) => file.path === path)) return
  const source = entry.quote(relativeImport(project, entry, path))
  const line = usesRequire ? `Object.assign(module.exports, require(${source}))` : `export * from ${source}`
  const end = entry.text.trimEnd().length
  entry.insert(end, `\n\n${line}${entry.semicolon}`)
}

function ownTablesFile(
  tables: readonly OwnTable[],
  dialect: DialectName,
  schema: string | undefined,
  usesRequire: boolean,
): string {
  const { family, keyAsPushed } = DIALECTS[dialect]
  const used = new Set<string>()
  const use = (name: string): string => {
    used.add(name)
    return name
  }
  const declare =
    schema === undefined
      ? use(`${family}Table`)
      : `${use(`${family}Schema`)}(${JSON.stringify(schema)}).table`
  const members = (columns: readonly string[]): string => columns.map((column) => `t.${column}`).join(', ')
  const declarations = tables.map(({ name, columns, primaryKey, indexes = [] }) => {
    const key = keyAsPushed?.(name, primaryKey) ?? {}
    const fields = columns.map((column) => {
      const type = dialects[dialect].ownColumnType(column)
      const [builder, options] = builderOf({ type }, dialect, 'bigint')
      const notNull = column.nullable ? '' : '.notNull()'
      const constraint = column.name === key.onColumn ? '.primaryKey()' : notNull
      return `    ${column.name}: ${use(builder)}('${column.name}'${options && `, ${options}`})${constraint},\n`
    })
    const keyName = key.name ? `name: '${key.name}', ` : ''
    const extras = [
      ...(key.onColumn ? [] : [`${use('primaryKey')}({ ${keyName}columns: [${members(primaryKey)}] })`]),
      ...indexes.map(
        (index) =>
          `${use(index.unique ? 'uniqueIndex' : 'index')}('${index.name}').on(${members(index.columns)})`,
      ),
    ]
    const listed = extras.length > 0 ? `  (t) => [${extras.join(', ')}],\n` : ''
    return `${usesRequire ? '' : 'export '}const ${camelCase(name)} = ${declare}(\n  '${name}',\n  {\n${fields.join('')}  },\n${listed})\n`
  })
  const [names, module] = [`{ ${[...used].sort().join(', ')} }`, `'${coreModule(dialect)}'`]
  const imports = usesRequire ? `const ${names} = require(${module})` : `import ${names} from ${module}`
  const exported = `module.exports = { ${tables.map(({ name }) => camelCase(name)).join(', ')} }\n`
  return [`${HEADER}\n${imports}\n`, ...declarations, ...(usesRequire ? [exported] : [])].join('\n')
}
