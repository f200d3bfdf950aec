import { existsSync, statSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import type { TableName } from '@keywright/sql/internal'
import { filesUnder } from '../../project/files.js'
import type { Project } from '../../project/project.js'
import { configPath, configValue } from '../../source/config.js'
import { isCommonJs } from '../../source/imports.js'
import { SOURCE_FILE, SourceFile } from '../../source/source-file.js'
import { sourcesMatching } from '../../source/sources.js'
import { callsTo, elementsOf, findAll, optionOf, requiredBy, stringOf } from '../../source/syntax.js'
import { refusal } from '../../terminal/refusal.js'
import type { OrmContext } from '../orm.js'

export interface DrizzleConfig {
  /** Absent where the project has no configuration, and so no migrations. */
  readonly path: string | undefined
  readonly folder: string
  /** The files that `schema` names. */
  readonly entries: readonly SourceFile[]
  /** Those, and the files that they export from. */
  readonly files: readonly SourceFile[]
  readonly ledger: TableName
  /** Whether `schema` would take in a file at this path. */
  covers(path: string): boolean
}

export function drizzleConfigPath({ root }: Project): string | undefined {
  return ['ts', 'js'].map((ending) => join(root, `drizzle.config.${ending}`)).find(existsSync)
}

export function readConfig({ project, draft, catalog, out }: OrmContext): DrizzleConfig {
  const path = drizzleConfigPath(project)
  if (path === undefined) {
    const files = sourcesMatching(project, draft, /\b(pg|mysql|sqlite)(Table|Schema)\(/)
    const folder = join(project.root, 'drizzle')
    return {
      path,
      folder,
      entries: files,
      files,
      covers: () => false,
      ledger: { name: '__drizzle_migrations' },
    }
  }
  const config = new SourceFile(draft, path)
  const dialect = stringOf(configValue(config, 'dialect'))?.replace('turso', 'sqlite')
  if (dialect?.startsWith(catalog.dialect) === false)
    throw refusal(`${path} is for ${dialect}, and the database is ${catalog.dialect}. Check the URL.`)
  const folder = configPath(config, configValue(config, 'out')) ?? join(project.root, 'drizzle')
  if (out !== undefined && out !== folder)
    throw refusal(
      `drizzle-kit keeps its migrations in ${folder}. Leave out --out, or change "out" in ${path}.`,
    )
  const patterns = elementsOf(configValue(config, 'schema')).flatMap(
    (entry) => configPath(config, entry) ?? [],
  )
  const covers = (file: string): boolean =>
    patterns.some((pattern) => dirname(file) === pattern || globOf(pattern).test(file.replaceAll(sep, '/')))
  const found = patterns.flatMap((pattern) =>
    statSync(pattern, { throwIfNoEntry: false })?.isFile()
      ? pattern
      : filesUnder(pattern.replace(/[^/\\]*[*{].*/, ''), SOURCE_FILE).filter(covers),
  )
  if (found.length === 0) throw refusal(`"schema" in ${path} names no file. Correct it.`)
  const files = new Map(found.map((file) => [file, new SourceFile(draft, file)]))
  const entries = [...files.values()]
  for (const file of files.values()) {
    for (const other of exportedFrom(file))
      if (!files.has(other)) files.set(other, new SourceFile(draft, other))
  }
  const migrations = configValue(config, 'migrations')
  const schema =
    catalog.dialect === 'postgres' ? (stringOf(optionOf(migrations, 'schema')) ?? 'drizzle') : undefined
  return {
    path,
    folder,
    entries,
    files: [...files.values()],
    covers,
    ledger: { schema, name: stringOf(optionOf(migrations, 'table')) ?? '__drizzle_migrations' },
  }
}

function globOf(pattern: string): RegExp {
  const parts: Readonly<Record<string, string>> = {
    '**/': '(?:.*/)?',
    '**': '.*',
    '*': '[^/]*',
    '{': '(?:',
    '}': ')',
    ',': '|',
  }
  return new RegExp(
    `^${pattern.replaceAll(sep, '/').replace(/\*\*\/?|[^\w/]/g, (token) => parts[token] ?? `\\${token}`)}$`,
  )
}

/** CommonJS does not show what it passes on, so there every file that is required counts. */
function exportedFrom(file: SourceFile): string[] {
  const exports = [
    ...findAll(file.program, 'ExportAllDeclaration'),
    ...findAll(file.program, 'ExportNamedDeclaration'),
  ]
  const modules = isCommonJs(file)
    ? callsTo(file.program, /^require$/).map(requiredBy)
    : exports.map(({ source }) => source?.value)
  return modules.flatMap((module) => {
    if (!module?.startsWith('.')) return []
    const [, stem = '', flavour = ''] = /^(.*?)(?:\.([cm]?)[jt]s)?$/.exec(module) ?? []
    const endings = [`.${flavour}ts`, `.${flavour}js`, '/index.ts', '/index.js']
    return endings.map((ending) => join(dirname(file.path), stem + ending)).find(existsSync) ?? []
  })
}
