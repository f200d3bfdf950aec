import { KeywrightError } from '@keywright/core'
import { failureOf, serverMessageOf } from '../failure.js'

/** The error for a lease that failed because of a grant or a setting, and so will fail again. */
export function settingError(name: string, cause: unknown): KeywrightError | undefined {
  const failure = failureOf(cause)
  const start = `"${name}" leases its keys, but`
  const said = serverMessageOf(cause)
  if (failure === 'denied') {
    return new KeywrightError(
      'NOT_SET_UP',
      `${start} this database role lacks a grant: ${said}. Grant it select on the key's table, and usage on its sequence if it has one.`,
      { cause },
    )
  }
  if (failure === 'read-only') {
    return new KeywrightError(
      'NOT_CONNECTED',
      `${start} its connection for leases is read-only: ${said}. Connect to the primary, or pass "leaseConnection" one that may write.`,
      { cause },
    )
  }
  if (failure !== 'login') return undefined
  return new KeywrightError(
    'NOT_CONNECTED',
    `${start} the server refuses its connection for leases: ${said}. Correct the connection's settings, or pass "leaseConnection".`,
    { cause },
  )
}
