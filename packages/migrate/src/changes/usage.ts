// How a change is typed on the command line, and the flags that several changes share.
import { KeywrightError } from '@keywright/core'

export interface Usage<Request, Flags> {
  readonly operands: '' | '<table>' | '<table...>' | '[table...]'
  readonly summary: string
  readonly flags: readonly Flag[]
  readonly example: string
  /** The fields of the request that name columns, for which a user may give the ORM's names. */
  readonly columnFields?: readonly string[]
  /** `flags` has each value under its flag's name in camel case. That of `--to` is the strategy. */
  request(tables: readonly string[], flags: Flags): Request
}

/** The flags of a change that has one for each field of its request. */
export type FlagsOf<Request> = Omit<Request, 'kind' | 'table' | 'tables'>

export interface Flag {
  readonly flags: string
  readonly help: string
  readonly required?: boolean
  /** A `list` is split at commas. Both may be given several times. */
  readonly many?: 'list' | 'repeat'
}

export const TO: readonly Flag[] = [
  { flags: '--to <strategy>', help: 'as in TypeScript: tsid, uuidv7, \'typeid("user")\'', required: true },
  { flags: '--type <sql>', help: "the key's SQL type in place of the usual one, such as binary(16)" },
]
export const ALSO: Flag = {
  flags: '--also <table.column>',
  help: 'a column that refers to the key without a foreign key, and must change with it; add =parent if several tables change, and " where other=Value" for some rows only',
  many: 'list',
}
export const LEAVE: Flag = {
  flags: '--leave <table.column>',
  help: 'a column that only looks like a reference, or may keep the old keys; or map:<name>',
  many: 'list',
}
export const TIME: Flag = {
  flags: '--time-column <column>',
  help: "take each new key's time from this column",
}

export function onlyTable([table, ...others]: readonly string[]): string {
  if (table === undefined || others.length > 0)
    throw new KeywrightError('INVALID_OPTION', 'This change takes one table. Run it once for each.')
  return table
}
