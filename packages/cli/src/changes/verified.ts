import type { Verification } from '@keywright/migrate/internal'
import { keyMapTable } from '@keywright/sql/internal'
import { counted } from '../terminal/columns.js'
import type { Colors } from '../terminal/terminal.js'

type VerifiedCheck = Verification['checks'][number]

/** Says what failed, or else which links were counted. Either way it names what was left unchecked. */
export function verificationLines({ title, ok, checks, left }: Verification, colors: Colors): string[] {
  const unchecked =
    left.length > 0
      ? [`  ${colors.yellow('Left as they were')}, and not checked: ${left.map(leftLabel).join(', ')}`]
      : []
  if (!ok) {
    const failed = checks.filter((check) => !check.ok).map(({ table, message }) => `  ${table}: ${message}`)
    return [`${colors.red('Not verified')}: ${title}`, ...failed, ...unchecked]
  }
  const kinds = (['rows', 'links', 'constraints'] as const).filter((kind) =>
    checks.some((check) => check.kind === kind),
  )
  const what = new Intl.ListFormat('en-GB').format(kinds)
  return [
    `${colors.green('Verified')} ${title}${what && `: ${what} pass ${counted(checks.length, 'check')}`}.`,
    ...checks.filter(({ kind }) => kind === 'links').map(linkLine),
    ...unchecked,
  ]
}

/** As `--leave` takes it. */
function leftLabel({ table, column }: Verification['left'][number]): string {
  return table === keyMapTable.name ? column : `${table}.${column}`
}

function linkLine({ table, columns = [], where, target, before = 0, after = 0 }: VerifiedCheck): string {
  const from = columns.length === 1 ? `${table}.${columns[0]}` : `${table} (${columns.join(', ')})`
  const rows = where ? ` where ${where.column}=${where.value}` : ''
  return `  ${from}${rows} to ${target}: ${counted(before, 'link')} before, ${after.toLocaleString('en-US')} after`
}
