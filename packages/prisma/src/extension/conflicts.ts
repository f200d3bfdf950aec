import { KeywrightError } from '@keywright/core'
import {
  classify,
  type Host,
  notFound,
  type Row,
  readCurrent,
  retryTransaction,
  type Session,
  staleVersion,
  type Task,
} from '@keywright/sql/internal'
import type { PrismaSession } from '../client/client-types.js'
import { knownRequestError } from '../client/internals.js'
import type { Models } from '../client/models.js'
import type { Checks, RowCheck } from './checks.js'
import { pinnedFields } from './values.js'

/** The error for a call that failed: ours if it lost a race, else the one that it threw. */
export function* explain(
  host: Host<PrismaSession>,
  checks: Checks,
  error: unknown,
  session: Session<PrismaSession>,
): Task<unknown> {
  const missed = checks.list.filter(({ mark }) => mark.missed)
  let gone: unknown
  // One statement may have stood for several rows, of which some are as expected.
  for (const check of missed) {
    const row = yield* rowOf(host, check, session)
    const key = keyOf(check, row)
    const current = versionOf(check, row)
    const wrote = check.mark.missed === 'write'
    if (current !== undefined && current !== check.expected)
      return staleVersion(check.model, key, check.expected, current)
    // Where the row cannot be read, it is gone only if a select for any version missed it.
    if (!check.unique && (wrote || check.mark.kind === 'locked-row')) continue
    // A row that is there may be another parent's. Else the batch that had changed it has been rolled back.
    if (!row || (check.nested && missed.length === 1 && !wrote)) gone ??= notFound(check.model, key)
  }
  const [first] = missed
  if (first) return gone ?? staleVersion(first.model, keyOf(first), first.expected)
  const failure = checks.versioned ? classify(host, error) : undefined
  if (failure === 'retry') return retryTransaction(error)
  return failure === 'duplicate' ? yield* explainDuplicate(host, checks, error, session) : error
}

/**
 * A failed check as Prisma's own P2025, if the version's annotation asks for that. One error cannot be both,
 * because Prisma's and ours are each told by their `code`.
 */
export function asDeclared(error: unknown, models: Models, client: PrismaSession): unknown {
  const missed = error instanceof KeywrightError && ['STALE_VERSION', 'NOT_FOUND'].includes(error.code)
  if (!missed || models.find(error.entity)?.info.version?.errors !== 'prisma') return error
  return knownRequestError(client, 'P2025', error)
}

/** Two checked upserts can both find no row. The one whose create fails has lost to the other. */
function* explainDuplicate(
  host: Host<PrismaSession>,
  checks: Checks,
  error: unknown,
  session: Session<PrismaSession>,
): Task<unknown> {
  if (session.inTransaction && host.dialect.errorAbortsTransaction) return error
  for (const check of checks.list) {
    const { kind, seen, matchedKey } = check.mark
    const row = kind === 'upsert' && seen && !matchedKey ? yield* rowOf(host, check, session) : undefined
    if (row) return staleVersion(check.model, keyOf(check, row), check.expected, versionOf(check, row), error)
  }
  return error
}

/** The row that a filter names. That of a to-one relation need not name any. */
function* rowOf(
  host: Host<PrismaSession>,
  check: RowCheck,
  session: Session<PrismaSession>,
): Task<Row | undefined> {
  return check.unique ? yield* readCurrent(host, check.model, { AND: [check.filter] }, session) : undefined
}

function versionOf({ model }: RowCheck, row: Row | undefined): number | undefined {
  return row && Number(row[model.version?.property as string])
}

function keyOf({ model, filter }: RowCheck, row?: Row): Row {
  const known = row ?? pinnedFields(model, filter)
  const complete = model.primaryKey.length > 0 && model.primaryKey.every(({ property }) => property in known)
  if (!complete) return pinnedFields(model, filter)
  return Object.fromEntries(model.primaryKey.map(({ property }) => [property, known[property]]))
}
