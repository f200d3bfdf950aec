import { type Plan, renderStatements } from '@keywright/migrate/internal'
import { dialects, journalTable } from '@keywright/sql/internal'
import { DIALECTS } from '../dialects.js'

type Flavour = 'typescript' | 'module' | 'commonjs'

/** A migration class. It runs in the transaction that TypeORM opens, and in `schema` if there is one. */
export function migrationFile(
  className: string,
  plan: Plan,
  marker: string,
  flavour: Flavour,
  schema: string | undefined,
): string {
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
    const [enter, leave] = statements.length === 0 ? ['', ''] : switchSchema(plan, schema)
    const skip = direction === 'up' ? skipIfRun(plan, leave) : ''
    return `  async ${direction}(${statements.length === 0 ? '_' : ''}queryRunner${typed ? ': QueryRunner): Promise<void>' : ')'} {\n${check}${enter}${skip}${statements.join('')}${leave}  }\n`
  }
  return [
    `// ${marker}\n`,
    typed ? "import type { MigrationInterface, QueryRunner } from 'typeorm'\n\n" : '',
    flavour === 'commonjs' ? `exports.${className} = ` : 'export ',
    `class ${className}${typed ? ' implements MigrationInterface' : ''} {\n  name = '${className}'\n\n`,
    `${method('up')}\n${method('down')}}\n`,
  ].join('')
}

/** The code before and after the statements. Later migrations may share the transaction, so the path is put back. */
function switchSchema({ dialect }: Plan, schema: string | undefined): [string, string] {
  if (schema === undefined) return ['', '']
  const enter = `    // TypeORM's sessions are not in the data source's schema.
    const [{ path }] = await queryRunner.query("select current_setting('search_path') as path")
    await queryRunner.query(${literal(`set local search_path to ${dialects[dialect].quote(schema)}`)})
`
  return [enter, `    await queryRunner.query("select set_config('search_path', $1, true)", [path])\n`]
}

/** Unlike plain SQL, code can pass over a change that this database has had. */
function skipIfRun({ hasRun }: Plan, leave: string): string {
  if (hasRun === undefined) return ''
  const stop = leave === '' ? 'return' : `{\n    ${leave}        return\n      }`
  return `    // Does nothing where this database has had the change.
    if (await queryRunner.hasTable('${journalTable.name}')) {
      const runs = await queryRunner.query(${literal(hasRun)})
      if (runs.length > 0) ${stop}
    }
`
}

function literal(sql: string): string {
  if (sql.includes('`') && !sql.includes('\n')) return JSON.stringify(sql)
  return `\`${sql.replace(/[\\`]|\$(?=\{)/g, '\\$&').replaceAll('\r', '\\r')}\``
}
