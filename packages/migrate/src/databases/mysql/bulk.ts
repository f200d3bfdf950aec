// A row-based log holds the whole of a row, twice, for each update. An entry of the journal is updated after every
// step, and its record, title and counts grow with the number of steps, so the log would grow with the square of that.
// While a change is unfinished, they therefore lie in a row of their own, under the negative of the entry's id.
// The journal can be read after each of these statements.
import { journalTable } from '@keywright/sql/internal'
import { ASIDE, JOURNAL_FORMAT } from '../../journal-format.js'
import type { JournalBulk } from '../database.js'
import { literal } from './syntax.js'

const JOURNAL: string = journalTable.name
const STAND_IN = literal(JSON.stringify({ format: JOURNAL_FORMAT, [ASIDE]: true }))
const BOTH_ROWS = `${JOURNAL} as entry join ${JOURNAL} as bulk on bulk.id = -entry.id`

/** Both branches are cast, so that they have one collation whatever the table's is. */
const WHOLE_PROGRESS = `if(json_unquote(json_extract(entry.progress, '$.baseline')) = '${ASIDE}',
  cast(json_set(entry.progress, '$.baseline', json_extract(bulk.progress, '$.baseline')) as char character set utf8mb4),
  cast(entry.progress as char character set utf8mb4))`

export const bulk: JournalBulk = {
  entries: `(select entry.id, coalesce(bulk.title, entry.title) as title, entry.state, entry.started_at, entry.finished_at,
    if(entry.record = ${STAND_IN}, bulk.record, entry.record) as record, ${WHOLE_PROGRESS} as progress,
    if(entry.record = ${STAND_IN}, 'yes', null) as is_aside
    from ${JOURNAL} as entry left join ${JOURNAL} as bulk on bulk.id = -entry.id where entry.id > 0) as entries`,
  setRecordAside: (id) => [
    `replace into ${JOURNAL} (id, title, state, record, progress, started_at)
select -id, title, '${ASIDE}', record, '{}', started_at from ${JOURNAL} where id = ${id}`,
    `update ${JOURNAL} set record = ${STAND_IN}, title = left(title, 80) where id = ${id}`,
  ],
  setCountsAside: (id) => [
    `update ${BOTH_ROWS} set bulk.progress = entry.progress where entry.id = ${id}`,
    `update ${JOURNAL} set progress = json_set(progress, '$.baseline', '${ASIDE}') where id = ${id}`,
  ],
  putBack: (id) => [
    `update ${BOTH_ROWS} set entry.record = bulk.record, entry.title = bulk.title, entry.progress = ${WHOLE_PROGRESS} where entry.id = ${id}`,
    `delete from ${JOURNAL} where id = -${id}`,
  ],
}
