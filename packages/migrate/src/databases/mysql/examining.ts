import type { Catalog } from '../../catalog/catalog.js'
import { textLength } from '../../catalog/types.js'
import { type Examining, LOCK_WAIT_S, type SequenceQueries } from '../examining.js'
import { withDefinitions } from './create-table.js'
import { sequenceIn, standard } from './syntax.js'

const sequences: SequenceQueries = {
  feeding: (column) => sequenceIn(column.default),
  state: (sequence) => `
    select concat_ws(' ', next_not_cached_value, if(increment = 0, @@auto_increment_increment, increment), maximum_value) as found
    from ${standard.table(sequence)} where cycle_option = 0`,
  catchUp: (_key, { name }, highest) => `select setval(${standard.table(name)}, ${highest})`,
}

export function examiningFor({ product }: Catalog): Examining {
  return {
    beginReading: [`set session lock_wait_timeout = ${LOCK_WAIT_S}`, 'start transaction read only'],
    complete: withDefinitions,
    sequences: product === 'MariaDB' ? sequences : undefined,
    uuidTextCost: (column) =>
      textLength(column) > 36 ? 'char(36) holds them too, and keeps longer text out.' : undefined,
    longestKeyText: 255,
  }
}
