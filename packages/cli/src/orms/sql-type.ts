import type { Column } from '@keywright/migrate/internal'
import { CannotEdit, type ColumnEdit } from './orm.js'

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

/** A type in the short spelling that the ORMs' tools compare with, as `varchar(30)` for `character varying(30)`. */
export function shortType(type: string): string {
  return type
    .toLowerCase()
    .replace(/^character varying/, 'varchar')
    .replace(/^character\b/, 'char')
}

/** Whether a key's column has a default or a generator, which `adopt --keep-default` leaves. */
export function keepsDefault({ role, column }: ColumnEdit): boolean {
  return role === 'key' && (column.generator !== undefined || column.default !== undefined)
}

/** A column's constant default as a JavaScript literal, in double quotes if it is text. */
export function defaultOf(column: Column): string | undefined {
  if (column.default === undefined || column.generator) return undefined
  const [, number, text] = /^(?:(-?\d+)|'((?:[^']|'')*)'(?:::[\w ]+)?)$/.exec(column.default) ?? []
  if (number === undefined && text === undefined) throw new CannotEdit('its default is an expression')
  if (sqlTypeOf(column.type).name.endsWith('int') && /^-?\d+$/.test(text ?? '')) return text
  return number ?? JSON.stringify(text?.replaceAll("''", "'"))
}
