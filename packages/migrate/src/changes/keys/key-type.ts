import { KeywrightError } from '@keywright/core'
import { type ColumnSpec, definitionOf } from '@keywright/core/internal'
import { isCaseSensitive, needsByteOrder } from '@keywright/sql/internal'
import { columnOf, label } from '../../catalog/lookup.js'
import type { Column, Table, TypeFamily } from '../../catalog/model.js'
import { familyOf, integerRange, sameType, textLength } from '../../catalog/types.js'
import { refusal } from '../../refusal.js'
import type { Draft } from '../draft/draft.js'
import type { Target } from '../request.js'

export type KeyType = Pick<Column, 'type' | 'collation'>

const HOLDS: Record<ColumnSpec['kind'], readonly TypeFamily[]> = {
  uuid: ['uuid', 'text', 'binary'],
  text: ['text'],
  int64: ['integer'],
  int32: ['integer'],
}

/** Whether a column of this type holds every key of the spec. */
export function holds(draft: Draft, column: Pick<Column, 'type'>, spec: ColumnSpec): boolean {
  const family = familyOf(column)
  if (!HOLDS[spec.kind].includes(family)) return false
  if (family === 'integer')
    return integerRange(column, draft.catalog)[1] >= 2n ** (spec.kind === 'int64' ? 63n : 31n) - 1n
  return family !== 'text' || textLength(column) >= (spec.kind === 'text' ? spec.length : 36)
}

/** The type of the column that takes a strategy's keys. On MySQL all that refer to it must share its collation. */
export function keyType(draft: Draft, { to, type: wanted }: Target, table: Table, name: string): KeyType {
  const spec = definitionOf(to, 'The option --to').column
  if (wanted !== undefined && !/^[a-z][a-z ]*(\(\d+\))?( unsigned)?$/i.test(wanted.trim())) {
    throw new KeywrightError('INVALID_OPTION', `"${wanted}" is no SQL type. Write one such as binary(16).`)
  }
  const type = wanted?.trim() ?? draft.spell(draft.syntax.dialect.columnType(spec), table, name)
  const isUnfitBinary = familyOf({ type }) === 'binary' && !draft.catalog.capabilities.hasBinaryUuids
  if (!holds(draft, { type }, spec) || isUnfitBinary) {
    throw refusal(`${label(table, name)} cannot hold ${to.name} keys as ${type}. Choose another type.`)
  }
  const usual = sameType(type, draft.syntax.dialect.columnType(spec))
  if (usual && needsByteOrder(to, draft.catalog.dialect)) return { type, collation: draft.syntax.byteOrder }
  const collation = columnOf(table, name)?.collation ?? table.collation
  if (familyOf({ type }) !== 'text') return { type, collation: undefined }
  const { ignoresCase, bytewise } = draft.catalog.capabilities
  const text = { type, collation }
  return isCaseSensitive(to) && ignoresCase(text) ? { ...text, ...bytewise(text) } : text
}
