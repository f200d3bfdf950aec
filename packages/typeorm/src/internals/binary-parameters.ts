import { DeleteQueryBuilder, SelectQueryBuilder, UpdateQueryBuilder } from 'typeorm'
import { SoftDeleteQueryBuilder } from 'typeorm/query-builder/SoftDeleteQueryBuilder.js'
import { binaryUuid } from '../columns/values.js'
import { around, firstTime } from './around.js'
import type { Builder } from './shapes.js'

const COMPARISON = /(?:`([^`]+)`\.)?`([^`]+)`\s*(?:[<>!]?=|<>|[<>]|(?:not\s+)?in\s*\()\s*:(?:\.\.\.)?(\w+)/gi

/**
 * Converts each parameter that is compared with a binary(16) key. Several of TypeORM's relation queries
 * skip transformers, as does every condition written as text, and would find nothing.
 */
export function convertBinaryParameters(): void {
  if (!firstTime(SelectQueryBuilder, 'binary')) return
  for (const { prototype } of [
    SelectQueryBuilder,
    UpdateQueryBuilder,
    DeleteQueryBuilder,
    SoftDeleteQueryBuilder,
  ]) {
    around(prototype, 'getQuery', (self: Builder, render: () => string) => {
      const sql = render()
      for (const [, alias, column, parameter] of sql.matchAll(COMPARISON)) {
        if (!isBinaryKey(self, alias, column as string)) continue
        const value: unknown = self.expressionMap.parameters[parameter as string]
        if (value === undefined) continue
        self.setParameter(
          parameter as string,
          Array.isArray(value) ? value.map(binaryUuid.to) : binaryUuid.to(value),
        )
      }
      return sql
    })
  }
}

function isBinaryKey({ expressionMap }: Builder, name: string | undefined, column: string): boolean {
  const alias = name ? expressionMap.aliases.find((one) => one.name === name) : expressionMap.mainAlias
  return (
    alias?.hasMetadata === true &&
    alias.metadata.findColumnWithDatabaseName(column)?.transformer === binaryUuid
  )
}
