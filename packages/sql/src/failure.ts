import { KeywrightError } from '@keywright/core'

/** The database errors that Keywright acts on. */
export type Failure = 'duplicate' | 'retry' | 'missing-table' | 'denied' | 'read-only' | 'login'

const BY_CODE: Readonly<Record<string, Failure>> = {
  // PostgreSQL
  '23505': 'duplicate',
  '40001': 'retry',
  '40P01': 'retry',
  '42P01': 'missing-table',
  '42501': 'denied',
  '25006': 'read-only',
  '28000': 'login',
  '28P01': 'login',
  '3D000': 'login',
  // MySQL and MariaDB. 1020 is a row that changed since the snapshot; Galera reports conflicts as 1213,
  // and Group Replication as 3101.
  '1062': 'duplicate',
  '1020': 'retry',
  '1205': 'retry',
  '1213': 'retry',
  '3101': 'retry',
  '1146': 'missing-table',
  '1142': 'denied',
  '1143': 'denied',
  '1290': 'read-only',
  '1792': 'read-only',
  '1836': 'read-only',
  '1044': 'login',
  '1045': 'login',
  '1049': 'login',
  // SQLite under Prisma 6, which keeps the code and rewrites the message.
  SQLITE_BUSY: 'retry',
  SQLITE_BUSY_SNAPSHOT: 'retry',
}

/** SQLite drivers disagree on codes, but pass the same untranslated messages on, after prefixes of their own. */
const BY_MESSAGE: readonly (readonly [RegExp, Failure])[] = [
  [/^UNIQUE constraint failed/, 'duplicate'],
  [/^database (table )?is locked/, 'retry'],
  // MySQL gives one code to every failed commit. This one lost to another node of its group.
  [/^Got error 149 - .* during COMMIT/, 'retry'],
  [/^no such table/, 'missing-table'],
  [/^attempt to write a readonly database/, 'read-only'],
]

const PREFIXES = /^(\w+: |SQLite error: )*/

/** PlanetScale has MySQL's number only in its text. The statement comes after it, and may hold any text. */
const NUMBER_IN_TEXT = /\(errno (\d+)\) \(sqlstate \w+\)/

type ErrorFields = Readonly<Record<string, unknown>>

/** An error and those that it wraps, outermost first. */
export function causesOf(error: unknown): ErrorFields[] {
  const chain: ErrorFields[] = []
  let link = error as ErrorFields | null | undefined
  while (typeof link === 'object' && link !== null && !chain.includes(link)) {
    chain.push(link)
    link = (link.driverError ??
      (link.meta as ErrorFields | undefined)?.driverAdapterError ??
      link.cause) as ErrorFields
  }
  return chain
}

/** Finds the driver's error under an ORM's wrappers. */
export function failureOf(error: unknown): Failure | undefined {
  for (const link of causesOf(error)) {
    if (link.code === 'RETRY_TRANSACTION') return 'retry'
    const message = String(link.originalMessage ?? link.message).replace(PREFIXES, '')
    const inText = link.name === 'DatabaseError' ? NUMBER_IN_TEXT.exec(message)?.[1] : undefined
    for (const code of [link.code, link.errno, link.originalCode, inText]) {
      if (Object.hasOwn(BY_CODE, String(code))) return BY_CODE[String(code)]
    }
    for (const [pattern, failure] of BY_MESSAGE) if (pattern.test(message)) return failure
  }
  return undefined
}

/** What the server said, without the statement and values that an ORM or a driver adds on further lines. */
export function serverMessageOf(error: unknown): string {
  const innermost = causesOf(error).at(-1)
  const message = String(innermost?.originalMessage ?? innermost?.sqlMessage ?? innermost?.message)
  return message.replace(/\.?(\n[\s\S]*)?$/, '')
}

export function retryTransaction(cause: unknown): KeywrightError {
  if (cause instanceof KeywrightError && cause.code === 'RETRY_TRANSACTION') return cause
  return new KeywrightError(
    'RETRY_TRANSACTION',
    'This transaction conflicts with a concurrent one. Roll it back and run all of it again.',
    { cause },
  )
}
