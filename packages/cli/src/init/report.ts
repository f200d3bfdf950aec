import { section } from '../changes/report.js'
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

/** What stands for the edits that declare Keywright's tables in `files`, and for their migration. */
export function ownTableLines(files: readonly string[], migrates: boolean, colors: Colors): string[] {
  const declared = `  They are declared in ${files.join(' and ')}, so that your ORM does not drop them. --json shows those edits.`
  return section(
    "Keywright's own tables (keywright_*)",
    [...(migrates ? ['  A new migration creates them.'] : []), ...(files.length > 0 ? [declared] : [])],
    colors,
  )
}

/** `doctor` is the command to go on with. */
export function outcomeLines(
  { folder }: Findings,
  outcome: InitOutcome,
  doctor: string,
  colors: Colors,
): string[] {
  const { status, files, edits, manual, notes, next } = outcome
  const summary = {
    written: [
      manual.length > 0 ? 'Not finished: some of the code is left to you.' : 'Done.',
      ...new Set([...edits.map(({ file }) => file), ...files].map((file) => `  wrote  ${file}`)),
    ],
    planned: ['Nothing was written, as this is a dry run.'],
    unchanged: [
      manual.length > 0 ? 'Nothing was changed.' : 'Nothing to do: the project already starts Keywright.',
    ],
  }
  return [
    ...summary[status],
    ...handLines(manual, colors),
    ...(notes.length > 0 ? ['', colors.bold('Notes'), ...notes.map((note) => `  ${note}`)] : []),
    ...(status === 'planned' ? [] : ['', `Next${folder === '.' ? '' : `, in ${folder}`}: ${next ?? doctor}`]),
    ...(status === 'planned' || next === undefined ? [] : [`Then: ${doctor}`]),
  ]
}

/** Each piece of code once, below every reason for it, and each reason once, with its files. */
function handLines(manual: readonly HandEdit[], colors: Colors): string[] {
  const distinct = (values: readonly (string | undefined)[]): string[] => [
    ...new Set(values.flatMap((each) => each ?? [])),
  ]
  return distinct(manual.map(({ code }) => code)).flatMap((code) => {
    const edits = manual.filter((edit) => edit.code === code)
    const reasons = distinct(edits.map(({ reason }) => reason)).map((reason) => {
      const files = distinct(edits.filter((edit) => edit.reason === reason).map(({ file }) => file))
      return `  ${files.length > 0 ? `${files.join(', ')}: ` : ''}${reason}:`
    })
    return ['', colors.bold(colors.yellow('To do by hand')), ...reasons, '', code.replace(/^(?=.)/gm, '    ')]
  })
}
