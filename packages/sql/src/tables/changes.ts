import type { OwnTable } from './own-table.js'

export const changeTables: readonly OwnTable[] = []
