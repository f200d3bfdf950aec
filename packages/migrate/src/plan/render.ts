import { oneLine } from '../catalog/standard-sql.js'
import type { Step } from '../changes/draft/step.js'
import { databases } from '../databases/index.js'
import type { Plan } from './model.js'

interface RenderOptions {
  /**
   * `inherited`: the migrator has opened a transaction, as Drizzle's and TypeORM's do.
   * `own`: the SQL opens one itself where the database allows it, as plain files do.
   */
  readonly transaction: 'inherited' | 'own'
  readonly direction?: 'up' | 'down'
}

interface RenderedStatement {
  /** One statement, without a closing semicolon. */
  readonly sql: string
  /** One line, without a comment marker. */
  readonly comment?: string
}

/** The statements to run in order on one connection, stopping at the first error. */
export function renderStatements(
  plan: Pick<Plan, 'dialect' | 'steps' | 'down'>,
  options: RenderOptions,
): RenderedStatement[] {
  const steps = options.direction === 'down' ? plan.down : plan.steps
  if (steps.length === 0) return []
  const own = options.transaction === 'own' ? databases[plan.dialect].locking.transaction : undefined
  const { open = [], close = [] } = own ?? {}
  const bare = (sql: string): RenderedStatement => ({ sql })
  return [...open.map(bare), ...steps.flatMap(commented), ...close.map(bare)]
}

/**
 * One commented script, which does no harm under a client that carries on after an error. `separator` goes on a line
 * between statements, as Drizzle's breakpoints do.
 */
export function renderScript(plan: Plan, options: RenderOptions & { readonly separator?: string }): string {
  const title = `-- Keywright: ${options.direction === 'down' ? 'undo ' : ''}${oneLine(plan.title)}\n`
  const { script } = databases[plan.dialect].locking
  const steps = script(options.direction === 'down' ? plan.down : plan.steps, options.transaction === 'own')
  const statements = renderStatements({ ...plan, steps }, { transaction: options.transaction }).map(
    ({ sql, comment }) => `${comment ? `\n-- ${comment}\n` : ''}${sql};\n`,
  )
  return title + statements.join(options.separator ? `${options.separator}\n` : '')
}

function commented(step: Step): RenderedStatement[] {
  return step.sql.map((sql, index) => (index === 0 ? { sql, comment: oneLine(step.reason) } : { sql }))
}
