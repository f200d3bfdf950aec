import { existsSync, statSync } from 'node:fs'
import { dirname, join, resolve, sep } from 'node:path'
import type { TableName } from '@keywright/sql/internal'
import { filesUnder } from '../../project/files.js'
import { isCommonJs } from '../../source/imports.js'
import { SOURCE_FILE, SourceFile } from '../../source/source-file.js'
import { sourcesMatching } from '../../source/sources.js'
import { requiredBy } from '../../source/values.js'
import { refusal } from '../../terminal/refusal.js'
import type { ConfigLoad, LoadedConfig } from '../loading/loaded-config.js'
import { runConfig } from '../loading/run-config.js'
import type { OrmContext } from '../orm.js'
import { ANY_FAMILY, DIALECTS, type KitLayout, spellDialect } from './dialects.js'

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

export function loadConfig(load: ConfigLoad): Promise<LoadedConfig> {
  const { project, environment } = load
  // drizzle-kit loads `.env` before the configuration, which then cannot replace those variables.
  const fromEnvFile = Object.entries(environment.variables).filter(
    ([name]) => environment.fileOf(name) === join(project.root, '.env'),
  )
  const fixed = { ...Object.fromEntries(fromEnvFile), ...environment.fixed }
  return runConfig(new URL('./read-config.js', import.meta.url), {
    ...load,
    environment: { ...environment, fixed },
  })
}

export function readConfig({ project, draft, catalog, out, loaded }: OrmContext): DrizzleConfig {
  const path = loaded?.path
  const usualFolder = join(project.root, 'drizzle')
  if (path === undefined) {
    const files = sourcesMatching(project, draft, new RegExp(`\\b${ANY_FAMILY}(Table|Schema)\\(`))
    return { path, folder: usualFolder, entries: files, files, covers: () => false, ledger: { name: LEDGER } }
  }
  const settings = loaded?.details as KitLayout
  const dialect = spellDialect(settings.dialect)
  if (dialect?.startsWith(catalog.dialect) === false)
    throw refusal(`${path} is for ${dialect}, and the database is ${catalog.dialect}. Check the URL.`)
  // drizzle-kit starts its paths where it is run, wherever the configuration is.
  const folder = resolve(project.root, settings.out ?? usualFolder)
  if (out !== undefined && out !== folder)
    throw refusal(
      `drizzle-kit keeps its migrations in ${folder}. Leave out --out, or change "out" in ${path}.`,
    )
  const patterns = [settings.schema ?? []].flat().map((entry) => resolve(project.root, entry))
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
  const { schemas } = DIALECTS[catalog.dialect]
  const schema = schemas && (settings.migrations?.schema ?? schemas.ledger)
  const ledger = { schema, name: settings.migrations?.table ?? LEDGER }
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
