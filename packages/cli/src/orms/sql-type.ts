import type { Column } from '@keywright/migrate/internal'
import { CannotEdit } from './orm.js'

interface ParsedType {
  /** One spelling for each type: `int`, `bigint`, `varchar`, `char`, and others as they are. */
  readonly name: string
  readonly length: string | undefined
  readonly unsigned: boolean
}

const SPELLINGS: Readonly<Record<string, string>> = {
  integer: 'int',
  int4: 'int',
  int8: 'bigint',
  'character varying': 'varchar',
  nvarchar: 'varchar',
  character: 'char',
}

export function sqlTypeOf(type: string): ParsedType {
  const [, spelled = type, length, unsigned] =
    /^([a-z][\w ]*?)\s*(?:\((\d+)\))?( unsigned)?$/.exec(type.toLowerCase()) ?? []
  const name = SPELLINGS[spelled] ?? spelled
  return { name, length: name.endsWith('int') ? undefined : length, unsigned: unsigned !== undefined }
}

export function sameType(a: string, b: string): boolean {
  return JSON.stringify(sqlTypeOf(a)) === JSON.stringify(sqlTypeOf(b))
}

/** A column's constant default as a JavaScript literal, in double quotes if it is text. */
export function defaultOf(column: Column): string | undefined {
  if (column.default === undefined || column.generator) return undefined
  const [, number, text] = /^(?:(-?\d+)|'((?:[^']|'')*)'(?:::[\w ]+)?)$/.exec(column.default) ?? []
  if (number === undefined && text === undefined) throw new CannotEdit('its default is an expression')
  if (sqlTypeOf(column.type).name.endsWith('int') && /^-?\d+$/.test(text ?? '')) return text
  return number ?? JSON.stringify(text?.replaceAll("''", "'"))
}
