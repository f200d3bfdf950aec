// With `--suffix` the columns get new names for good. The ORM's schema is edited for that, but raw SQL is not, and
// until `finish` it goes on reading the old column without an error. So the plan lists where the old names stand.
import { readFileSync } from 'node:fs'
import { label, type Plan, type Shadow, sameTable } from '@keywright/migrate/internal'
import { filesUnder } from '../project/files.js'
import { type Project, shown } from '../project/project.js'
import type { Colors } from '../terminal/terminal.js'
import type { Workspace } from './workspace.js'

export interface OldNames {
  readonly file: string
  /** As `table.column`. */
  readonly columns: readonly string[]
}

const MAY_HOLD_SQL =
  /\.([cm]?[jt]sx?|vue|svelte|astro|p?g?sql|psql|py|rb|go|rs|php|java|kt|cs|exs?|sh|ya?ml|graphql)$/i
/** What has run on a database stays as it is. */
const HISTORY = /(^|[\\/])migrations?[\\/]|\.down\.sql$/i

/** The files that name a column which the plan renames. Call it after the schema's edits are made in the draft. */
export async function filesWithOldNames(
  project: Project,
  workspace: Workspace,
  plan: Plan,
): Promise<OldNames[]> {
  const { orm, database, draft } = workspace
  const renamed = plan.online?.shadows.filter(({ keepsName }) => keepsName) ?? []
  if (renamed.length === 0) return []
  const sought = renamed.map((shadow) => ({ shadow, patterns: patternsOf(workspace, renamed, shadow) }))
  const migrations = new Set((await orm.history(database)).map(({ text }) => text))
  const edited = new Map(draft.changes().map(({ path, after }) => [path, after]))
  return filesUnder(project.root, MAY_HOLD_SQL).flatMap((path) => {
    const file = shown(project, path)
    const text = HISTORY.test(file) ? '' : (edited.get(path) ?? textOf(path))
    if (migrations.has(text)) return []
    const columns = sought
      .filter(({ patterns }) => patterns.every((pattern) => pattern.test(text)))
      .map(({ shadow }) => label(shadow.table, shadow.column))
    return columns.length > 0 ? { file, columns } : []
  })
}

/** A name such as `id` says little by itself, so it counts only in a file whose SQL uses the table. */
function patternsOf({ catalog }: Workspace, renamed: readonly Shadow[], { table, column }: Shadow): RegExp[] {
  const isRenamed = (other: Shadow['table']): boolean =>
    renamed.some((each) => sameTable(each.table, other) && each.column === column)
  const isCommon =
    column.toLowerCase() === 'id' ||
    catalog.tables.some((other) => !isRenamed(other) && other.columns.some(({ name }) => name === column))
  const inSql = String.raw`\b(from|join|update|into|table|references)\s+(only\s+)?[\\"]*([\w$]+[\\"]*\.[\\"]*)?`
  const patterns = [word(column), ...(isCommon ? [inSql + word(table.name)] : [])]
  return patterns.map((pattern) => new RegExp(pattern, 'iu'))
}

function word(name: string): string {
  return String.raw`(?<![\p{L}\p{N}_])${name.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')}(?![\p{L}\p{N}_])`
}

/** A link that leads nowhere, or another user's file, holds nothing that the application runs. */
function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8')
  } catch (error) {
    if (/^(ENOENT|EISDIR|EACCES|EPERM)$/.test((error as NodeJS.ErrnoException).code ?? '')) return ''
    throw error
  }
}

export function oldNameLines(files: readonly OldNames[], colors: Colors): string[] {
  if (files.length === 0) return []
  return [
    '',
    colors.bold('These files name the old columns. Give their SQL the new names, or leave --suffix out'),
    ...files.map(({ file, columns }) => `  ${file}: ${columns.join(', ')}`),
  ]
}
