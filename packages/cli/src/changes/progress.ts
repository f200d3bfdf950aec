import type { Progress } from '@keywright/migrate/internal'
import { counted } from '../terminal/columns.js'
import type { Terminal } from '../terminal/terminal.js'

export function showProgress(terminal: Terminal, { step, index, total }: Progress): void {
  terminal.progress(
    `[${index + 1}/${total}] ${step.reason}${step.rewrites && step.rows !== undefined ? ` (${counted(step.rows, 'row')})` : ''}`,
  )
}
