import type { OwnTable } from './own-table.js'

export const leaseTables: readonly OwnTable[] = []
