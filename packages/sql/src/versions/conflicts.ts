import { KeywrightError } from '@keywright/core'
import type { Session } from '../connection.js'
import { causesOf } from '../failure.js'
import type { EntityModel, Host } from '../host.js'
import type { Row } from '../row.js'
import { type Task, wait } from '../task.js'
import { keyText } from './locator.js'

type NamedEntity = { readonly name: string }

function describe({ name }: NamedEntity, key: Row): string {
  const parts = Object.entries(key).map(([property, value]) => `${property} ${keyText(value)}`)
  return parts.length > 0 ? `"${name}" with ${parts.join(', ')}` : `This "${name}"`
}

export function staleVersion(
  model: NamedEntity,
  key: Row,
  expectedVersion: number,
  currentVersion?: number,
  cause?: unknown,
): KeywrightError {
  const now = currentVersion === undefined ? 'another version' : `version ${currentVersion}`
  return new KeywrightError(
    'STALE_VERSION',
    `${describe(model, key)} has ${now}, not ${expectedVersion}. Read it again and repeat the change, or use kw.modify.`,
    {
      entity: model.name,
      key,
      expectedVersion,
      ...(currentVersion !== undefined && { currentVersion }),
      cause,
    },
  )
}

export function notFound(model: NamedEntity, key: Row, cause?: unknown): KeywrightError {
  return new KeywrightError(
    'NOT_FOUND',
    `${describe(model, key)} does not exist. To create a row, leave the version out. To bring a deleted one back, insert it with the version that it last had.`,
    { entity: model.name, key, cause },
  )
}

export function alreadyExists(model: NamedEntity, key: Row, cause?: unknown): KeywrightError {
  return new KeywrightError(
    'ALREADY_EXISTS',
    `${describe(model, key)} exists already. To overwrite it, give its version; to add a row, give another key or none.`,
    { entity: model.name, key, cause },
  )
}

/** For a write that carries a version and cannot be checked. `why` ends a sentence, and `remedy` is a whole one. */
export function uncheckable(model: NamedEntity, why: string, remedy: string): KeywrightError {
  return new KeywrightError(
    'UNSAFE_WRITE',
    `This write to "${model.name}" carries a version that cannot be checked: ${why}. ${remedy}`,
    { entity: model.name },
  )
}

/** The row as the next write in this session would find it. */
export function* readCurrent<Tx>(
  host: Host<Tx>,
  model: EntityModel<Tx>,
  filter: Row,
  session: Session<Tx>,
): Task<Row | undefined> {
  const current = session.inTransaction && host.dialect.snapshotHidesCommits
  const [row] = yield* wait(model.rows.find(filter, { current, limit: 1 }, session))
  return row
}

/** Why a checked write matched no row: `STALE_VERSION` or `NOT_FOUND`. `key` may be any unique filter. */
export function* explainMiss<Tx>(
  host: Host<Tx>,
  model: EntityModel<Tx>,
  key: Row,
  expectedVersion: number,
  session: Session<Tx>,
): Task<KeywrightError> {
  const row = yield* readCurrent(host, model, key, session)
  if (!row) return notFound(model, key)
  const current = Number(model.version && row[model.version.property])
  // An equal version belongs to a row that was deleted and made again, or that got there since the write.
  const known = Number.isInteger(current) && current !== expectedVersion
  return staleVersion(model, key, expectedVersion, known ? current : undefined)
}

/** Whether an insert that broke a unique constraint found its primary key taken, rather than another value. */
export function* keyWasTaken<Tx>(
  host: Host<Tx>,
  model: EntityModel<Tx>,
  key: Row,
  error: unknown,
  session: Session<Tx>,
): Task<boolean> {
  if (session.inTransaction && host.dialect.errorAbortsTransaction) return blamesPrimaryKey(model, error)
  return (yield* readCurrent(host, model, key, session)) !== undefined
}

/** PostgreSQL lists the columns as `(a, "B")=(...)` in any language, and else names the constraint. */
function blamesPrimaryKey<Tx>(model: EntityModel<Tx>, error: unknown): boolean {
  const wanted = model.primaryKey.map((part) => part.column.replaceAll('"', '')).sort()
  for (const link of causesOf(error).reverse()) {
    const fields = (link.constraint as { fields?: string[] } | undefined)?.fields
    const columns = /\((.+?)\)=\(/.exec(String(link.detail))?.[1]?.split(', ') ?? fields
    if (columns) return String(columns.map((name) => name.replaceAll('"', '')).sort()) === String(wanted)
  }
  return causesOf(error).some((link) =>
    /"(PK_[^"]*|[^"]*_pk(ey)?)"/.test(String(link.originalMessage ?? link.message)),
  )
}
