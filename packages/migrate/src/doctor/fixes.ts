// A fix is a change: either the command that asks for it, or the SQL that the planner gives for a wanted shape.
import { KeywrightError } from '@keywright/core'
import type { TableName } from '@keywright/sql/internal'
import { sameTable } from '../catalog/lookup.js'
import type { Place, Table } from '../catalog/model.js'
import { Draft } from '../changes/draft/draft.js'
import type { ChangeRequest } from '../changes/index.js'
import { addCountedKey, linksAt, type Retyping, retypeColumns } from '../changes/repairs.js'
import { repairScript } from '../plan/plan-repair.js'
import type { Examination } from './examination.js'
import type { Fix } from './model.js'

/** The command line that asks for a change. It knows the options that doctor's fixes use. */
export function command(request: ChangeRequest, verb: 'apply' | 'generate' = 'apply'): Fix {
  const args: string[] = [verb, request.kind]
  if ('table' in request) args.push(request.table)
  if ('tables' in request) args.push(...request.tables)
  if ('column' in request && request.column) args.push('--column', request.column)
  if ('columns' in request) args.push('--columns', request.columns.join(','))
  if ('to' in request) args.push('--to', request.to.name)
  if ('type' in request && request.type) args.push('--type', request.type)
  return { kind: 'command', args }
}

export function runSql(statements: readonly string[]): Fix {
  return { kind: 'sql', text: statements.map((statement) => `${statement};`).join('\n') }
}

/** SQL that gives columns another type or collation, and changes no value. */
export function retype(exam: Examination, places: readonly Place[], parts: Retyping): Promise<Fix> {
  const links = linksAt(exam.links, places)
  const concerned = [...places, ...links].map(({ table }) => table)
  return repair(exam, concerned, (draft) => retypeColumns(draft, places, parts, links))
}

/** SQL that gives a table a counted primary key. */
export function addKey(exam: Examination, table: Table): Promise<Fix> {
  return repair(exam, [table], (draft) => addCountedKey(draft, table))
}

/** Plans the shape that `want` drafts. `concerned` are the tables that it changes, or whose foreign keys make way. */
async function repair(
  exam: Examination,
  concerned: readonly TableName[],
  want: (draft: Draft) => void,
): Promise<Fix> {
  const { catalog, database, reader } = exam
  const tables: Table[] = []
  for (const table of catalog.tables) {
    const isConcerned = concerned.some((name) => sameTable(name, table))
    tables.push(
      isConcerned && database.complete ? await database.complete(reader.connection, catalog, table) : table,
    )
  }
  const draft = new Draft({ ...catalog, tables }, {})
  try {
    want(draft)
    return { kind: 'sql', text: repairScript(draft) }
  } catch (error) {
    // The refusal says what to clear away first. The finding stands either way.
    if (error instanceof KeywrightError) return { kind: 'edit', text: error.message }
    throw error
  }
}
