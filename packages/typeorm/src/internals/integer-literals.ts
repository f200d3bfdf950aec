import type { ObjectLiteral } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { firstTime } from './around.js'
import type { EntityQueryBuilder } from './shapes.js'

type RenderValue = (
  this: EntityQueryBuilder,
  rows: readonly ObjectLiteral[],
  at: number,
  column: TypeOrmColumn,
) => string

/**
 * Has one insert spell the integer keys of these columns in its SQL. TypeORM spends microseconds on each
 * parameter, which would make a batch with its keys slower than one without. Anything but digits stays a
 * parameter, and so does everything if TypeORM loses this method.
 */
export function writeAsLiterals(builder: EntityQueryBuilder, columns: readonly TypeOrmColumn[]): void {
  const original: RenderValue | undefined = Reflect.get(builder, 'createColumnValueExpression')
  if (columns.length === 0 || !original || !firstTime(builder, 'literals')) return
  const expression: RenderValue = function (rows, at, column) {
    const key = columns.includes(column) ? column.getEntityValue(rows[at] as ObjectLiteral) : undefined
    const digits = typeof key === 'number' ? String(key) : key
    return typeof digits === 'string' && /^\d+$/.test(digits)
      ? `'${digits}'`
      : original.call(this, rows, at, column)
  }
  Reflect.set(builder, 'createColumnValueExpression', expression)
}
