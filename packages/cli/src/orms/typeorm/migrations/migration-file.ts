import { type Plan, renderStatements } from '@keywright/migrate/internal'
import { journalTable } from '@keywright/sql/internal'
import { DIALECTS } from '../dialects.js'

type Flavour = 'typescript' | 'module' | 'commonjs'

/** A migration class. It runs in the transaction that TypeORM opens. */
export function migrationFile(className: string, plan: Plan, marker: string, flavour: Flavour): string {
  const typed = flavour === 'typescript'
  const method = (direction: 'up' | 'down'): string => {
    const statements = renderStatements(plan, { transaction: 'inherited', direction }).map(
      ({ sql, comment }) =>
        `${comment ? `    // ${comment}\n` : ''}    await queryRunner.query(${literal(sql)})\n`,
    )
    // Without a transaction, a failure would leave the change half made.
    const check =
      DIALECTS[plan.dialect].commitsSchemaChanges || statements.length === 0
        ? ''
        : `    if (!queryRunner.isTransactionActive) throw new Error('Run this migration in a transaction: pass "-t each".')\n`
    return `  async ${direction}(${statements.length === 0 ? '_' : ''}queryRunner${typed ? ': QueryRunner): Promise<void>' : ')'} {\n${check}${direction === 'up' ? skipIfRun(plan) : ''}${statements.join('')}  }\n`
  }
  return [
    `// ${marker}\n`,
    typed ? "import type { MigrationInterface, QueryRunner } from 'typeorm'\n\n" : '',
    flavour === 'commonjs' ? `exports.${className} = ` : 'export ',
    `class ${className}${typed ? ' implements MigrationInterface' : ''} {\n  name = '${className}'\n\n`,
    `${method('up')}\n${method('down')}}\n`,
  ].join('')
}

/** Unlike plain SQL, code can pass over a change that this database has had. */
function skipIfRun({ hasRun }: Plan): string {
  if (hasRun === undefined) return ''
  return `    // Does nothing where this database has had the change.
    if (await queryRunner.hasTable('${journalTable.name}')) {
      const runs = await queryRunner.query(${literal(hasRun)})
      if (runs.length > 0) return
    }
`
}

function literal(sql: string): string {
  if (sql.includes('`') && !sql.includes('\n')) return JSON.stringify(sql)
  return `\`${sql.replace(/[\\`]|\$(?=\{)/g, '\\$&').replaceAll('\r', '\\r')}\``
}
