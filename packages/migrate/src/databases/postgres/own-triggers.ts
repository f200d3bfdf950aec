import type { Table, Trigger } from '../../catalog/model.js'
import { FIRST_VERSIONS, type OwnTriggers } from '../../catalog/own-triggers.js'
import { dollarQuoted, syntax } from './syntax.js'

const { quote } = syntax
const { lowest, end } = FIRST_VERSIONS

export const ownTriggers: OwnTriggers = {
  raiseVersion: (table, column, name) =>
    beforeEachRow('update', table, name, `new.${quote(column)} := old.${quote(column)} + 1`),
  startVersion(table, column, name) {
    const version = `new.${quote(column)}`
    const random = `${lowest} + floor(random() * ${end - lowest})`
    return beforeEachRow('insert', table, name, `if ${version} = 1 then ${version} := ${random}; end if`)
  },
  requireKey: () => undefined,
  writeByUpdate: false,
  firedByCascades: true,
}

function beforeEachRow(event: 'insert' | 'update', table: Table, name: string, statement: string): Trigger {
  const routine = `${syntax.table({ schema: table.schema, name })}()`
  const body = dollarQuoted(`begin ${statement}; return new; end`)
  return {
    name,
    definition: `create trigger ${quote(name)} before ${event} on ${syntax.table(table)} for each row execute function ${routine}`,
    routine: {
      create: `create or replace function ${routine} returns trigger language plpgsql as ${body}`,
      drop: `drop function ${routine}`,
    },
  }
}
