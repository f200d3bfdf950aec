import { columnOf } from '../../catalog/lookup.js'
import type { Table, Trigger } from '../../catalog/model.js'
import { FIRST_VERSIONS, missingKeyMessage, type OwnTriggers } from '../../catalog/own-triggers.js'
import { keyIsRowid, rowidOf } from './create-table.js'
import { syntax } from './syntax.js'

const { quote, literal } = syntax
const { lowest, end } = FIRST_VERSIONS

export const ownTriggers: OwnTriggers = {
  raiseVersion(table, column, name) {
    const [before, after] = [`old.${quote(column)}`, `new.${quote(column)}`]
    // The update that `startVersion` makes must stand.
    const starts = `${before} = 1 and ${after} between ${lowest} and ${end}`
    const when = `${after} is not ${before} + 1 and not (${starts})`
    return forEachRow('after update', table, name, when, setInRow(table, column, `${before} + 1`))
  },
  startVersion(table, column, name) {
    const random = `${lowest} + ${syntax.randomBits} % ${end - lowest}`
    const isFirst = `new.${quote(column)} = 1`
    return forEachRow('after insert', table, name, isFirst, setInRow(table, column, random))
  },
  requireKey(table, column, name) {
    // SQLite numbers a key that is the rowid whatever its declaration says, and most other keys may be null.
    const isRowid = keyIsRowid(table) && table.primaryKey?.columns[0] === column
    if (!isRowid && !columnOf(table, column)?.nullable) return undefined
    // A rowid that is still to be chosen reads as -1.
    const missing = `coalesce(new.${quote(column)}, -1) = -1`
    const fail = `select raise(abort, ${literal(missingKeyMessage(table, column))})`
    return forEachRow('before insert', table, name, missing, fail)
  },
  writeByUpdate: true,
  firedByCascades: true,
}

function forEachRow(event: string, table: Table, name: string, when: string, statement: string): Trigger {
  return {
    name,
    definition: `create trigger ${quote(name)} ${event} on ${quote(table.name)} for each row when ${when} begin ${statement}; end`,
  }
}

function setInRow(table: Table, column: string, value: string): string {
  const rowid = rowidOf(table)
  const key = rowid ? [rowid] : (table.primaryKey?.columns ?? []).map(quote)
  const row = key.map((part) => `${part} = new.${part}`).join(' and ')
  return `update ${quote(table.name)} set ${quote(column)} = ${value} where ${row}`
}
