import { statSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'dotenv'
import { SCHEMA_FOLDERS } from '../orms/index.js'
import { foldersUp, type Project, shown, workspaceRootOf } from './project.js'
import { readText } from './read-text.js'
import { type Environment, withCallers } from './variables.js'

export interface Setting {
  readonly value: string
  /** Where the value came from, for messages. */
  readonly source: string
}

type FileSetting = Setting & { readonly path: string }

/** In one folder, `.env.local` fills in what `.env` leaves out. */
const ENV_FILES = ['.env', '.env.local']

/** A variable from the environment, else from the nearest `.env` in the project that sets it. */
export function readSetting(project: Project, name: string): Setting | undefined {
  const [environment] = environmentsOf(project)
  const value = withCallers(environment.variables)[name]?.trim()
  return value ? { value, source: environment.sourceOf(name) } : undefined
}

/** The environment for an ORM's own command, whose configuration may expect `.env` to be loaded. */
export function environmentOf(project: Project): NodeJS.ProcessEnv {
  return withCallers(environmentsOf(project)[0].variables)
}

/**
 * The reading in which `.env` comes first. Next.js and Vite let `.env.local` win, so where the two files disagree
 * there is a second reading.
 */
export function environmentsOf(project: Project): [Environment, Environment?] {
  const usual = readVariables(project, ENV_FILES)
  const rival = readVariables(project, ENV_FILES.toReversed())
  const disputed = [...usual.keys()].filter((name) => usual.get(name)?.value !== rival.get(name)?.value)
  const environmentFrom = (settings: ReadonlyMap<string, FileSetting>): Environment => ({
    variables: Object.fromEntries([...settings].map(([name, { value }]) => [name, value])),
    fixed: Object.fromEntries(disputed.map((name) => [name, settings.get(name)?.value])),
    filesFirst: [...new Set(disputed.map((name) => settings.get(name)?.source))].join(' with '),
    fileOf: (name) => settings.get(name)?.path,
    sourceOf: (name) => (settings.has(name) ? `${name} in ${settings.get(name)?.source}` : name),
  })
  return disputed.length > 0 ? [environmentFrom(usual), environmentFrom(rival)] : [environmentFrom(usual)]
}

/** Each variable from the first file that gives it a value. An empty one counts as not set. */
function readVariables(project: Project, fileNames: readonly string[]): Map<string, FileSetting> {
  const settings = new Map<string, FileSetting>()
  for (const path of envFiles(project, fileNames)) {
    for (const [name, value] of Object.entries(readEnvFile(path))) {
      const isSet = process.env[name]?.trim() || settings.get(name)?.value.trim()
      if (!isSet) settings.set(name, { value, path, source: shown(project, path) })
    }
  }
  return settings
}

/** Nearest first, up to the root of a monorepo. */
function envFiles(project: Project, fileNames: readonly string[]): string[] {
  const top = workspaceRootOf(project)
  const within = (base: string): string[] =>
    foldersUp(project.cwd).filter(({ length }) => length >= base.length)
  const besideSchemas = SCHEMA_FOLDERS.map((name) => join(project.root, name))
  const folders = new Set([...within(project.root), ...besideSchemas, ...within(top)])
  return [...folders]
    .flatMap((folder) => fileNames.map((name) => join(folder, name)))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === false)
}

function readEnvFile(path: string): Record<string, string> {
  const values = parse(readText(path))
  // Only `${NAME}` is expanded: a bare `$` is common in passwords.
  const expand = (text: string, seen: readonly string[]): string =>
    text.replace(/\$\{(\w+)(?::?-([^}]*))?\}/g, (all, name: string, fallback: string | undefined) => {
      const own = seen.includes(name) ? undefined : values[name]
      return process.env[name] ?? (own === undefined ? (fallback ?? all) : expand(own, [...seen, name]))
    })
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expand(value, [name])]))
}
