import type { Finding, Fix } from '@keywright/migrate/internal'
import { counted } from '../terminal/columns.js'
import { commandLine, configFlag, SECRET_URL, SECRET_URL_NOTE } from '../terminal/command-line.js'
import type { Colors } from '../terminal/terminal.js'

/** A finding as it is printed. */
interface Reported extends Omit<Finding, 'fix' | 'table' | 'column'> {
  readonly table: string | null
  readonly column: string | null
  readonly fix: string
  readonly fixKind: Fix['kind']
}

export interface Report {
  readonly database: string
  readonly tables: number
  readonly findings: readonly Reported[]
  readonly ignored: number
  readonly unchecked: readonly string[]
}

const BAR_WIDTH = 30

/** A fix repeats the command's `--url` and `--config`. */
export function reported(
  { code, severity, table, column, message, fix, usedShare }: Finding,
  { url, config }: { readonly url?: string; readonly config?: string },
): Reported {
  return {
    ...{ code, severity, table: table ?? null, column: column ?? null, message },
    fix: fix.kind === 'command' ? commandLine([...configFlag(config), ...fix.args], url) : fix.text,
    fixKind: fix.kind,
    ...(usedShare === undefined ? {} : { usedShare }),
  }
}

export function reportLines(
  { database, tables, findings, ignored, unchecked }: Report,
  colors: Colors,
): string[] {
  const paint = { error: colors.red, warning: colors.yellow, info: colors.cyan }
  const blocks = findings.flatMap(({ code, severity, table, column, message, fix, fixKind, usedShare }) => [
    `${paint[severity](severity)} ${colors.bold(code)} ${[table, column].filter(Boolean).join('.')}`.trimEnd(),
    ...(usedShare === undefined ? [] : [`  ${bar(usedShare, paint[severity])}`]),
    `  ${message}`,
    // Indenting the later lines of a statement could change a string inside it.
    ...(fix.includes('\n')
      ? [`  Fix (${fixKind}):`, fix]
      : [`  Fix${fixKind === 'sql' ? ' (sql)' : ''}: ${fix}`]),
    '',
  ])
  const printed = (text: string): boolean => findings.some(({ fix }) => fix.includes(text))
  const total = findings.length === 0 ? colors.green('No findings') : counted(findings.length, 'finding')
  return [
    ...blocks,
    ...(unchecked.length > 0
      ? [colors.bold('Not checked'), ...unchecked.map((line) => `  ${line}`), '']
      : []),
    `${total} in ${counted(tables, 'table')} of ${database}${ignored > 0 ? ` (${ignored} ignored)` : ''}.`,
    ...(printed('keywright apply')
      ? [
          'In place of "apply", write "plan" to see first what a fix would do, or "generate" to get a migration.',
        ]
      : []),
    ...(printed(SECRET_URL) ? [SECRET_URL_NOTE] : []),
  ]
}

function bar(share: number, paint: (text: string) => string): string {
  const filled = Math.floor(share * BAR_WIDTH)
  return `[${paint('#'.repeat(filled))}${'.'.repeat(BAR_WIDTH - filled)}] ${(Math.floor(share * 1000) / 10).toFixed(1)}%`
}
