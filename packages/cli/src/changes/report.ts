import { changeOf, label, type Plan, type PreparedChange, type TreeNode } from '@keywright/migrate/internal'
import { counted } from '../terminal/columns.js'
import type { Colors } from '../terminal/terminal.js'
import { adviceLines, type Invocation } from './suspects.js'
import type { SchemaEdits } from './workspace.js'

/** It says nothing of the ORM's schema, which may still need edits. */
export const DATABASE_STAYS = 'Nothing to do in the database: it already is as this change would leave it.'

const section = (title: string, lines: readonly string[], colors: Colors): string[] =>
  lines.length > 0 ? ['', colors.bold(title), ...lines] : []

function treeLines(nodes: readonly TreeNode[], prefix: string, top: boolean): string[] {
  return nodes.flatMap(({ table, columns, declared, where, children }, at) => {
    const [branch, below] = top ? ['', ''] : at === nodes.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  ']
    return [
      `${prefix}${branch}${label(table)} (${columns.join(', ')})${where ? ` ${where}` : ''}${declared ? ', no constraint' : ''}`,
      ...treeLines(children, prefix + below, false),
    ]
  })
}

/** Each table counts once, however many steps write it. */
export function rowsTouched({ steps }: Plan): number {
  const byTable = new Map(
    steps.flatMap(({ table, rewrites, rows = 0 }) =>
      table && rewrites ? [[label(table), rows] as const] : [],
    ),
  )
  return [...byTable.values()].reduce((sum, rows) => sum + rows, 0)
}

export function planLines(
  prepared: PreparedChange,
  database: string,
  colors: Colors,
  withSql = false,
): string[] {
  const { plan } = prepared
  const steps = plan.steps.flatMap(({ reason, lock, rows, rewrites, sql }, at) => [
    ...(at === plan.online?.finishAt ? [colors.bold('Steps of "keywright finish"')] : []),
    `  ${String(at + 1).padStart(String(plan.steps.length).length)}. ${reason} ${colors.dim(`[lock: ${lock}${rewrites && rows !== undefined ? `; ${counted(rows, 'row')}` : ''}]`)}`,
    ...(withSql ? sql.map((statement) => colors.cyan(`${statement};`.replace(/^/gm, '       '))) : []),
  ])
  return [
    `${colors.bold(plan.title)} on ${database}`,
    ...section('Tables', treeLines(plan.tree, '  ', true), colors),
    ...section('Steps', steps, colors),
    '',
    steps.length > 0 ? `${counted(rowsTouched(plan), 'row')} to rewrite.` : DATABASE_STAYS,
    ...remarkLines(prepared, colors),
  ]
}

export function remarkLines({ plan, merged }: PreparedChange, colors: Colors): string[] {
  const examples = (merged?.examples ?? []).map(
    ({ externalId, internalIds }) => `  ${externalId}: ${counted(internalIds, 'internal id')}`,
  )
  return [
    ...section(
      `${counted(merged?.count ?? 0, 'external id')} under several internal ids, merged`,
      examples,
      colors,
    ),
    ...section(
      'Warnings',
      plan.warnings.map((warning) => `  ${colors.yellow(warning)}`),
      colors,
    ),
    ...section(
      'Notes',
      plan.notes.map((note) => `  ${note}`),
      colors,
    ),
  ]
}

/** A change that only retypes runs whatever its suspects, and has them among its warnings. */
export function suspectLines(
  { kind, suspects = [] }: Plan,
  invocation: Invocation | undefined,
  colors: Colors,
): string[] {
  if (changeOf({ kind }).onlyRetypes || suspects.length === 0) return []
  return section(
    'Suspected references. "generate" and "apply" refuse until each has --also or --leave',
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
