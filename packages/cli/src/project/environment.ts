import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'dotenv'
import { SCHEMA_FOLDERS } from '../orms/index.js'
import { foldersUp, type Project, shown } from './project.js'
import { readText } from './read-text.js'

export interface Setting {
  readonly value: string
  /** Where the value came from, for messages. */
  readonly source: string
}

/** A variable from the environment, else from the nearest `.env` in the project that sets it. */
export function readSetting(project: Project, name: string): Setting | undefined {
  const direct = process.env[name]?.trim()
  if (direct) return { value: direct, source: name }
  for (const path of envFiles(project)) {
    const value = readEnvFile(path)[name]?.trim()
    if (value) return { value, source: `${name} in ${shown(project, path)}` }
  }
  return undefined
}

/** The environment for an ORM's own command, whose configuration may expect `.env` to be loaded. */
export function environmentOf(project: Project): NodeJS.ProcessEnv {
  return Object.assign({}, ...envFiles(project).reverse().map(readEnvFile), process.env)
}

/** Nearest first, up to the root of a monorepo. `.env.local` fills in what the `.env` beside it leaves out. */
function envFiles(project: Project): string[] {
  const top = foldersUp(project.root).find(isWorkspaceRoot) ?? project.root
  const within = (base: string): string[] =>
    foldersUp(project.cwd).filter(({ length }) => length >= base.length)
  const besideSchemas = SCHEMA_FOLDERS.map((name) => join(project.root, name))
  const folders = new Set([...within(project.root), ...besideSchemas, ...within(top)])
  return [...folders]
    .flatMap((folder) => [join(folder, '.env'), join(folder, '.env.local')])
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === false)
}

function isWorkspaceRoot(folder: string): boolean {
  const manifest = join(folder, 'package.json')
  return (
    existsSync(join(folder, 'pnpm-workspace.yaml')) ||
    (existsSync(manifest) && /"workspaces"\s*:/.test(readText(manifest)))
  )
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
