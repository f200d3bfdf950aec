import { FIRST_VERSIONS, missingKeyMessage, type OwnTriggers } from '../../catalog/own-triggers.js'
import { literal, standard } from './syntax.js'
import { beforeEachRow } from './triggers.js'

const { quote } = standard
const { lowest, end } = FIRST_VERSIONS

export const ownTriggers: OwnTriggers = {
  raiseVersion: (table, column, name) => beforeEachRow('update', table, name, raising(column)),
  startVersion(table, column, name) {
    const version = `new.${quote(column)}`
    const random = `${lowest} + floor(rand() * ${end - lowest})`
    return beforeEachRow('insert', table, name, `set ${version} = if(${version} = 1, ${random}, ${version})`)
  },
  requireKey(table, column, name) {
    const key = `new.${quote(column)}`
    // `signal` needs a block, whose semicolon would split a script. An overflow is an error in every SQL mode,
    // and quotes its expression.
    const message = literal(missingKeyMessage(table, column).replace(/[^ -[\]-~]/g, '?'))
    const fail = `~0 + length(concat(${message}, ${key} is null))`
    const failUnlessGiven = `if(${isGiven(key)}, 0, ${fail})`
    return beforeEachRow('insert', table, name, `set ${key} = if(${failUnlessGiven}, ${key}, ${key})`)
  },
  requireKeyByCheck: (column, name) => ({
    name,
    definition: `constraint ${quote(name)} check (${isGiven(quote(column))})`,
  }),
  writeByUpdate: false,
  firedByCascades: false,
}

/** The body of the trigger that raises a version. */
export function raising(column: string): string {
  return `set new.${quote(column)} = old.${quote(column)} + 1`
}

/** Outside the strict modes a column that an insert leaves out gets 0, an empty string or zero bytes. */
function isGiven(key: string): string {
  return `length(trim(both char(0) from trim(both '0' from cast(${key} as binary)))) > 0`
}
