import { existsSync, statSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import type { TableName } from '@keywright/sql/internal'
import { filesUnder } from '../../project/files.js'
import type { Project } from '../../project/project.js'
import { readText } from '../../project/read-text.js'
import type { Environment } from '../../project/variables.js'
import { configPath, configValue } from '../../source/config.js'
import { isCommonJs } from '../../source/imports.js'
import { SOURCE_FILE, SourceFile } from '../../source/source-file.js'
import { sourcesMatching } from '../../source/sources.js'
import { elementsOf, optionOf, requiredBy, stringOf } from '../../source/values.js'
import { refusal } from '../../terminal/refusal.js'
import type { LoadedConfig } from '../loading/loaded-config.js'
import { runConfig } from '../loading/run-config.js'
import type { OrmContext } from '../orm.js'
import { ANY_FAMILY, DIALECTS, spellDialect } from './dialects.js'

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

const LEDGER = '__drizzle_migrations'

function findConfig({ root, config }: Project): string | undefined {
  return config ?? ['ts', 'js'].map((ending) => join(root, `drizzle.config.${ending}`)).find(existsSync)
}

export function configFiles(project: Project): string[] {
  const path = findConfig(project)
  // Without credentials of its own or from another file, it has nothing to tell that is worth a process.
  return path !== undefined && /\b(dbCredentials|import|require|from)\b/.test(readText(path)) ? [path] : []
}

export function loadConfig(project: Project, path: string, environment: Environment): Promise<LoadedConfig> {
  // drizzle-kit loads `.env` before the configuration, which then cannot replace those variables.
  const fromEnvFile = Object.entries(environment.variables).filter(
    ([name]) => environment.fileOf(name) === join(project.root, '.env'),
  )
  const fixed = { ...Object.fromEntries(fromEnvFile), ...environment.fixed }
  return runConfig(project, new URL('./read-config.js', import.meta.url), path, { ...environment, fixed })
}

export function readConfig({ project, draft, catalog, out }: OrmContext): DrizzleConfig {
  const path = findConfig(project)
  const usualFolder = join(project.root, 'drizzle')
  if (path === undefined) {
    const files = sourcesMatching(project, draft, new RegExp(`\\b${ANY_FAMILY}(Table|Schema)\\(`))
    return { path, folder: usualFolder, entries: files, files, covers: () => false, ledger: { name: LEDGER } }
  }
  const config = new SourceFile(draft, path)
  const dialect = spellDialect(stringOf(configValue(config, 'dialect')))
  if (dialect?.startsWith(catalog.dialect) === false)
    throw refusal(`${path} is for ${dialect}, and the database is ${catalog.dialect}. Check the URL.`)
  // drizzle-kit starts its paths where it is run, wherever the configuration is.
  const folder = configPath(config, configValue(config, 'out'), project.root) ?? usualFolder
  if (out !== undefined && out !== folder)
    throw refusal(
      `drizzle-kit keeps its migrations in ${folder}. Leave out --out, or change "out" in ${path}.`,
    )
  const patterns = elementsOf(configValue(config, 'schema')).flatMap(
    (entry) => configPath(config, entry, project.root) ?? [],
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
  const { schemas } = DIALECTS[catalog.dialect]
  const schema = schemas && (stringOf(optionOf(migrations, 'schema')) ?? schemas.ledger)
  const ledger = { schema, name: stringOf(optionOf(migrations, 'table')) ?? LEDGER }
  return { path, folder, entries, files: [...files.values()], covers, ledger }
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
  const exports = file.findAll('ExportAllDeclaration', 'ExportNamedDeclaration')
  const modules = isCommonJs(file)
    ? file.callsTo(/^require$/).map(requiredBy)
    : exports.map(({ source }) => source?.value)
  return modules.flatMap((module) => {
    if (!module?.startsWith('.')) return []
    const [, stem = '', flavour = ''] = /^(.*?)(?:\.([cm]?)[jt]s)?$/.exec(module) ?? []
    const endings = [`.${flavour}ts`, `.${flavour}js`, '/index.ts', '/index.js']
    return endings.map((ending) => join(dirname(file.path), stem + ending)).find(existsSync) ?? []
  })
}
