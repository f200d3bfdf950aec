import { getMetadataArgsStorage } from 'typeorm'

/**
 * Lets the column that was declared last replace the one that its class inherits. Of two declarations of a property
 * TypeORM takes the first, which is the base class's, and passes over the other without a word.
 */
export function replaceInherited(prototype: object, property: string): void {
  const { columns, inheritances } = getMetadataArgsStorage()
  const isAncestor = (target: unknown): boolean => typeof target === 'function' && prototype instanceof target
  // The classes of a single table share its columns, so none of them can have its own.
  if (inheritances.some(({ target }) => isAncestor(target))) return
  const first = columns.findIndex(
    ({ target, propertyName }) => propertyName === property && isAncestor(target),
  )
  if (first >= 0) columns.splice(first, 0, ...columns.splice(-1))
}
