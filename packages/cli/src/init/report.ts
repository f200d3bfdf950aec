import type { SchemaEdits } from '../changes/workspace.js'
import type { Colors } from '../terminal/terminal.js'
import type { HandEdit } from './wiring.js'

/** What `init` found. Paths start at `folder`. */
export interface Findings {
  readonly orm: string
  readonly title: string
  readonly version: string
  readonly folder: string
  readonly database: string
  readonly schemaFiles: readonly string[]
}

export interface InitOutcome {
  readonly status: 'written' | 'planned' | 'unchanged'
  /** The migration's files. */
  readonly files: readonly string[]
  readonly edits: SchemaEdits['edits']
  readonly manual: readonly HandEdit[]
  readonly notes: readonly string[]
  /** The command that creates Keywright's tables, unless the database has them. */
  readonly next: string | undefined
}

/** The lines around an edit are often the connection's settings. */
export function withoutPasswords(diff: string): string {
  return diff.replace(
    /((?:password|secret|token)\w*['"]?\s*[:=][^,;'"`\n]*)(['"`])(?:\\.|(?!\2).)*\2/gi,
    '$1$2***$2',
  )
}

const SHOWN_FILES = 4

export function findingLines(
  { title, version, folder, database, schemaFiles }: Findings,
  colors: Colors,
): string[] {
  const more = schemaFiles.length > SHOWN_FILES ? ` and ${schemaFiles.length - SHOWN_FILES} more` : ''
  return [
    `${colors.bold(`${title} ${version}`)}${folder === '.' ? '' : ` in ${folder}`}`,
    `  database  ${database}`,
    `  schema    ${schemaFiles.slice(0, SHOWN_FILES).join(', ') || 'no file is found'}${more}`,
  ]
}

export function outcomeLines({ folder }: Findings, outcome: InitOutcome, colors: Colors): string[] {
  const { status, files, edits, manual, notes, next } = outcome
  const summary = {
    written: [
      'Done.',
      ...new Set([...edits.map(({ file }) => file), ...files].map((file) => `  wrote  ${file}`)),
    ],
    planned: ['Nothing was written, as this is a dry run.'],
    unchanged: [manual.length > 0 ? 'Nothing was changed.' : 'Nothing to do: Keywright is wired in.'],
  }
  return [
    ...summary[status],
    ...manual.flatMap(({ file, reason, code }) => [
      '',
      colors.bold(colors.yellow(`To do by hand${file === undefined ? '' : `, for ${file}`}`)),
      `  ${reason}:`,
      '',
      code.replace(/^(?=.)/gm, '    '),
    ]),
    ...(notes.length > 0 ? ['', colors.bold('Notes'), ...notes.map((note) => `  ${note}`)] : []),
    ...(next === undefined || status === 'planned'
      ? []
      : ['', `Next${folder === '.' ? '' : `, in ${folder}`}: ${next}`]),
  ]
}
