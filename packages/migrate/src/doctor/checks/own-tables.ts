import type { Examination } from '../examination.js'
import type { Finding } from '../model.js'

export function checkUnfinished({ records: { unfinished } }: Examination): Finding[] {
  if (!unfinished) return []
  const { title, startedAt, stepsDone, steps } = unfinished
  return [
    {
      code: 'UNFINISHED_CHANGE',
      severity: 'error',
      message: `"${title}" began at ${startedAt.toISOString()} and has done ${stepsDone} of ${steps} steps. Unless it is still running, finish it, or take it back with "keywright abort". No other change can start until then, and its tables were not checked.`,
      fix: { kind: 'command', args: ['finish'] },
    },
  ]
}

export function checkSetUp({ catalog, project }: Examination): Finding[] {
  // A handle may be told to look in any schema.
  const present = new Set(catalog.tables.map(({ name }) => name))
  const unmet = project.needs.filter(({ tables }) => tables.some(({ name }) => !present.has(name)))
  const missing = new Set(
    unmet.flatMap(({ tables }) => tables.map(({ name }) => name)).filter((name) => !present.has(name)),
  )
  if (!unmet[0]) return []
  return [
    {
      code: 'NOT_SET_UP',
      severity: 'error',
      message: `${unmet[0].reason}, but the database lacks ${[...missing].join(', ')}.`,
      fix: { kind: 'command', args: ['apply', 'setup'] },
    },
  ]
}
