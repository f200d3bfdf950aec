import { keyMapTable, REKEY_PREFIX } from '@keywright/sql/internal'
import { label } from '../../catalog/lookup.js'
import { isOwnMap } from '../../changes/draft/own-names.js'
import { changeOf } from '../../changes/index.js'
import { readRows } from '../../connection.js'
import type { ChangeStatus } from '../../run/model.js'
import { hasOwnTable } from '../../run/read-catalog.js'
import type { Examination } from '../examination.js'
import { command } from '../fixes.js'
import type { Finding } from '../model.js'

export function checkUnfinished({ records: { unfinished } }: Examination): Finding[] {
  if (!unfinished) return []
  const { title, startedAt, online } = unfinished
  // A change that only retypes needs no new application, so `finish` can take it all the way.
  const needsDeploy = online !== undefined && !changeOf(unfinished).onlyRetypes
  const [state, verb] = stateOf(unfinished, needsDeploy)
  return [
    {
      code: 'UNFINISHED_CHANGE',
      // The application goes on working during an online change.
      severity: online ? 'warning' : 'error',
      message: `"${title}" began at ${startedAt.toISOString()} and ${state}. No other change can start until it ends, and its tables were not checked.`,
      fix: { kind: 'command', args: [verb] },
    },
  ]
}

function stateOf(
  { stepsDone, steps, online }: ChangeStatus,
  needsDeploy: boolean,
): [state: string, verb: string] {
  const progress = `has done ${stepsDone} of ${steps} steps`
  if (online?.phase === 'aborting') return ['is partly taken back', 'abort']
  if (online?.phase === 'ready')
    return [
      `waits for "keywright finish"${needsDeploy ? ', after which only the new application can write' : ''}`,
      'finish',
    ]
  if (needsDeploy && online?.phase !== 'cleanup')
    return [
      `${progress}. Unless it is still running, resume it with the same "apply --online", or take it back with the fix`,
      'abort',
    ]
  return [`${progress}. Unless it is still running, finish or abort it`, 'finish']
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
      fix: command({ kind: 'setup' }),
    },
  ]
}

export async function checkExposed(examination: Examination): Promise<Finding[]> {
  if (!hasOwnTable(examination.catalog, keyMapTable)) return []
  return [...(await checkPrivacy(examination)), ...(await checkOldKeyReaders(examination))]
}

/** Where rows cannot be hidden, only another grant helps. */
async function checkOldKeyReaders({ catalog, reader, records }: Examination): Promise<Finding[]> {
  const { syntax, capabilities } = catalog
  const findings: Finding[] = []
  for (const table of catalog.tables.filter((each) => records.applied.has(label(each)))) {
    const readers = capabilities.access?.oldKeyReaders?.(table)
    if (readers === undefined) return []
    const isOwn = isOwnMap(syntax, 'map', REKEY_PREFIX, [REKEY_PREFIX + label(table)])
    const query = `select account from (${readers}) as found where exists (select 1 from ${keyMapTable.name} where ${isOwn})`
    const rows = await reader.attempt(keyMapTable.name, () => readRows(reader.connection, query))
    const accounts = (rows ?? []).map(({ account }) => account).join(', ')
    if (accounts === '') continue
    findings.push({
      code: 'TABLES_EXPOSED',
      severity: 'error',
      message: `${accounts} may read the old keys of ${label(table)} in ${keyMapTable.name}, but not that table.`,
      fix: {
        kind: 'edit',
        text: `Grant ${accounts} SELECT on ${label(table)}, or revoke its SELECT on ${keyMapTable.name}.`,
      },
    })
  }
  return findings
}

async function checkPrivacy({ catalog, reader }: Examination): Promise<Finding[]> {
  const privacy = catalog.capabilities.access?.privacy
  if (!privacy) return []
  const exposures: string[] = []
  for (const query of [privacy.exposedTables, privacy.exposedOldKeys]) {
    const rows = await reader.attempt(keyMapTable.name, () => readRows(reader.connection, query))
    exposures.push(...(rows ?? []).map(({ found }) => String(found)).sort())
  }
  if (exposures.length === 0) return []
  return [
    {
      code: 'TABLES_EXPOSED',
      severity: 'error',
      message: `Keywright's tables are not private: ${exposures.join('; ')}.`,
      fix: command({ kind: 'setup' }),
    },
  ]
}
