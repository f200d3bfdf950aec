import { type ErrorCode, KeywrightError } from 'keywright'

export function hasCode(error: unknown, ...codes: ErrorCode[]): boolean {
  return error instanceof KeywrightError && codes.includes(error.code)
}
