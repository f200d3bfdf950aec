import type { TableName } from '@keywright/sql/internal'

/** A name as the command line reads it back, whatever it holds. */
export function typedName(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`
}

export function typedTable({ schema, name }: TableName): string {
  return (schema === undefined ? [name] : [schema, name]).map(typedName).join('.')
}
