import { KeywrightError } from '@keywright/core'
import type { OwnTable } from './own-table.js'

/** The version of the layout of all `keywright_*` tables. */
export const FORMAT_VERSION = 1

/** A row for each format that the tables were brought to. Empty, as after an ORM's `push`, means 1. */
export const formatTable: OwnTable = {
  name: 'keywright_format',
  columns: [{ name: 'version', type: 'int64' }],
  primaryKey: ['version'],
}

/** Throws `FORMAT_TOO_NEW` for tables that a later release wrote. */
export function assertKnownFormat(stored: number): void {
  if (stored <= FORMAT_VERSION) return
  throw new KeywrightError(
    'FORMAT_TOO_NEW',
    `The keywright_* tables have format ${stored}, and this release reads up to ${FORMAT_VERSION}. Upgrade Keywright.`,
  )
}
