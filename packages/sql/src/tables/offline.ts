import type { OwnTable } from './own-table.js'

export const offlineTables: readonly OwnTable[] = []
