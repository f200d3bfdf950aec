import type { OwnTable } from './own-table.js'

/**
 * A row for each run of `keywright apply`. `record` is JSON that says what is to be done, and is written once;
 * `progress` is JSON that changes with each step. Times are Unix milliseconds.
 */
export const journalTable: OwnTable = {
  name: 'keywright_changes',
  columns: [
    { name: 'id', type: 'int32' },
    { name: 'title', type: 'text' },
    { name: 'state', type: 'text' },
    { name: 'record', type: 'text' },
    { name: 'progress', type: 'text' },
    { name: 'started_at', type: 'int64' },
    { name: 'finished_at', type: 'int64', nullable: true },
  ],
  primaryKey: ['id'],
}

export const changeTables: readonly OwnTable[] = [journalTable]
