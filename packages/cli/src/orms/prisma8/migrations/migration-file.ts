import { changeOf, renderStatements } from '@keywright/migrate/internal'
import { refusal } from '../../../terminal/refusal.js'
import type { NewMigration } from '../../orm.js'
import { DATABASE } from '../dialects.js'

const IMPORTS = /^import \{ Migration, MigrationCLI/m
const LINE_BREAKS = /[\r\n\u2028\u2029]/g
const NO_OPERATIONS = /^( *)return \[\];?$/m

/** SQL and names stay text, and keep their line ends whatever those of the file become. */
const template = (text: string): string =>
  `\`${text.replace(/[\\`]|\$\{/g, '\\$&').replaceAll('\r', '\\r')}\``

/**
 * Fills the empty `migration.ts` of "prisma migration new" with one operation. It has no checks, so Prisma always
 * runs it: its SQL has the guards, and asks Keywright's journal whether the change has run.
 */
export function filled(scaffold: string, { name, plan, marker }: NewMigration): string {
  if (!NO_OPERATIONS.test(scaffold) || !IMPORTS.test(scaffold))
    throw refusal(
      'This release of Prisma writes a migration.ts that Keywright does not know. Upgrade Keywright.',
    )
  // Prisma shows the description before the reason for a failure.
  const title = template(`Keywright: ${plan.title}`)
  const steps = renderStatements(plan, { transaction: 'inherited' }).flatMap(({ sql, comment }) => [
    ...(comment === undefined ? [] : [`    // ${comment.replace(LINE_BREAKS, ' ')}`]),
    ...['    {', `      description: ${title},`, `      sql: ${template(sql)},`, '    },'],
  ])
  const operation = [
    'rawSql({',
    `  id: '${name}',`,
    `  label: ${title},`,
    `  operationClass: '${changeOf(plan).onlyOwnTables ? 'additive' : 'data'}',`,
    `  target: { id: '${DATABASE.target}' },`,
    '  precheck: [],',
    '  execute: [',
    ...steps,
    '  ],',
    '  postcheck: [],',
    '}),',
  ]
  return scaffold
    .replace(IMPORTS, '$&, rawSql')
    .replace(NO_OPERATIONS, (_line, indent: string) => {
      const lines = ['return [', ...operation.map((line) => `  ${line}`), '];']
      return lines.map((line) => indent + line).join('\n')
    })
    .replace(/^(#!.*\n)?/, (shebang) => `${shebang}// ${marker}\n`)
}
