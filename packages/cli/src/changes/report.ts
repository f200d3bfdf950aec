import { changeOf, type Plan } from '@keywright/migrate/internal'
import type { Colors } from '../terminal/terminal.js'
import { adviceLines, type Invocation } from './suspects.js'
import type { SchemaEdits } from './workspace.js'

/** It says nothing of the ORM's schema, which may still need edits. */
export const DATABASE_STAYS = 'Nothing to do in the database: it already is as this change would leave it.'

export const section = (title: string, lines: readonly string[], colors: Colors): string[] =>
  lines.length > 0 ? ['', colors.bold(title), ...lines] : []

/** A change that only retypes runs whatever its suspects, and has them among its warnings. */
export function suspectLines(
  { kind, suspects = [] }: Plan,
  invocation: Invocation | undefined,
  colors: Colors,
): string[] {
  if (changeOf({ kind }).onlyRetypes || suspects.length === 0) return []
  return section(
    'Possible references. "generate" and "apply" refuse until each has --also (it gets the new keys) or --leave',
    [
      ...suspects.map(({ name, reason }) => `  ${colors.yellow(name)}: ${reason}`),
      ...(invocation ? adviceLines(invocation, suspects) : []),
    ],
    colors,
  )
}

export function diffLines({ edits }: SchemaEdits, title: string, colors: Colors): string[] {
  const paint = (line: string): string =>
    line.startsWith('+') ? colors.green(line) : line.startsWith('-') ? colors.red(line) : line
  return section(
    title,
    edits.flatMap(({ diff }) => diff.trimEnd().split(/\r?\n/).map(paint)),
    colors,
  )
}

export function manualLines({ manual }: SchemaEdits, colors: Colors): string[] {
  return section(
    'Edit the schema by hand',
    manual.map(({ table, edit, reason }) => `  ${table}: ${edit} (${reason}).`),
    colors,
  )
}
