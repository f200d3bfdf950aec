import { KeywrightError } from '@keywright/core'

/** The database errors that Keywright acts on. */
export type Failure = 'duplicate' | 'retry' | 'missing-table'

const BY_CODE: Readonly<Record<string, Failure>> = {
  // PostgreSQL
  '23505': 'duplicate',
  '40001': 'retry',
  '40P01': 'retry',
  '42P01': 'missing-table',
  // MySQL and MariaDB. 1020 is a row that changed since the snapshot; Galera reports conflicts as 1213.
  '1062': 'duplicate',
  '1020': 'retry',
  '1205': 'retry',
  '1213': 'retry',
  '1146': 'missing-table',
  // SQLite under Prisma 6, which keeps the code and rewrites the message.
  SQLITE_BUSY: 'retry',
  SQLITE_BUSY_SNAPSHOT: 'retry',
}

/** SQLite drivers disagree on codes, but pass the same untranslated messages on. */
const BY_MESSAGE: readonly (readonly [RegExp, Failure])[] = [
  [/^(\w+: )*UNIQUE constraint failed/, 'duplicate'],
  [/^(\w+: )*database (table )?is locked/, 'retry'],
  [/^(\w+: )*no such table/, 'missing-table'],
]

type Link = Readonly<Record<string, unknown>>

/** An error and those that it wraps, outermost first. */
export function causesOf(error: unknown): Link[] {
  const chain: Link[] = []
  let link = error as Link | null | undefined
  while (typeof link === 'object' && link !== null && !chain.includes(link)) {
    chain.push(link)
    link = (link.driverError ?? (link.meta as Link | undefined)?.driverAdapterError ?? link.cause) as Link
  }
  return chain
}

/** Finds the driver's error under an ORM's wrappers. */
export function failureOf(error: unknown): Failure | undefined {
  for (const link of causesOf(error)) {
    if (link.code === 'RETRY_TRANSACTION') return 'retry'
    for (const code of [link.code, link.errno, link.originalCode]) {
      if (Object.hasOwn(BY_CODE, String(code))) return BY_CODE[String(code)]
    }
    const message = String(link.originalMessage ?? link.message)
    for (const [pattern, failure] of BY_MESSAGE) if (pattern.test(message)) return failure
  }
  return undefined
}

export function retryTransaction(cause: unknown): KeywrightError {
  if (cause instanceof KeywrightError && cause.code === 'RETRY_TRANSACTION') return cause
  return new KeywrightError(
    'RETRY_TRANSACTION',
    'This transaction conflicts with a concurrent one. Roll it back and run all of it again.',
    { cause },
  )
}
