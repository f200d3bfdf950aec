import { KeywrightError } from '@keywright/core'
import { JOURNAL_FORMAT, type StoredRecord } from '../journal-format.js'

/** Format 1 has more in its plan than format 2, under the same names, and has the strategy only in its title. */
interface RecordOfFormat1 extends Omit<StoredRecord, 'format' | 'strategy'> {
  readonly format: 1
}

/** A record of any format so far, in today's. Throws `FORMAT_TOO_NEW`. */
export function readRecord(json: string, title: string): StoredRecord {
  const record: StoredRecord | RecordOfFormat1 = JSON.parse(json)
  if (record.format > JOURNAL_FORMAT)
    throw new KeywrightError('FORMAT_TOO_NEW', `A later release began "${title}". Upgrade Keywright.`)
  return record.format === 1 ? upgrade(record) : record
}

function upgrade(record: RecordOfFormat1): StoredRecord {
  const [, tables, name] = /^(?:adopt|rekey) (.*) to (\w+)/s.exec(record.plan.title) ?? []
  const strategy = tables && name ? { name, tables: tables.split(', ') } : undefined
  return { ...record, format: JOURNAL_FORMAT, strategy }
}
