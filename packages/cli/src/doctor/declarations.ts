import type { Strategy } from '@keywright/core'
import type { TableName } from '@keywright/sql/internal'
import type { OrmName } from '../orms/detect.js'
import { readConfig } from '../orms/drizzle/config.js'
import { type DrizzleTable, tableReader } from '../orms/drizzle/tables.js'
import type { OrmContext } from '../orms/orm.js'
import { locateSchema } from '../orms/prisma/locate.js'
import { modelsOf } from '../orms/prisma/models.js'
import { attribute, blocksOf, documentationOf, fieldsOf } from '../orms/prisma/schema.js'
import { DECLARES } from '../orms/typeorm/entities.js'
import { entitiesWithKin } from '../orms/typeorm/inheritance.js'
import { originalName } from '../source/imports.js'
import type { SourceFile } from '../source/source-file.js'
import { sourcesMatching } from '../source/sources.js'
import { as, type Call, stringOf } from '../source/syntax.js'
import type { StrategyReader } from './strategies.js'

/** A key as the ORM's schema declares it, with names as far as the source shows them. */
export interface Declaration {
  readonly table: TableName
  readonly column: string
  /** Absent if only running the source would tell. */
  readonly strategy: Strategy | undefined
}

export function readDeclarations(
  orm: OrmName,
  context: OrmContext,
  strategies: StrategyReader,
): Declaration[] {
  const { project, draft } = context
  const declared = (
    file: SourceFile,
    table: TableName,
    column: string,
    call: Call | undefined,
  ): Declaration[] => {
    if (!call || !/^(key|Key|keyColumn)$/.test(originalName(file, call.callee))) return []
    const argument = call.arguments.find((each) => stringOf(each) === undefined)
    return [{ table, column, strategy: strategies.fromCode(file, argument) }]
  }
  if (orm === 'drizzle') {
    return drizzleTables(context).flatMap((table) =>
      table.columns.flatMap(({ name, chain }) => declared(table.file, table, name, chain[0])),
    )
  }
  if (orm === 'typeorm') {
    return entitiesWithKin(sourcesMatching(project, draft, DECLARES)).flatMap((entity) =>
      [entity, ...(entity.kin ?? [])].flatMap(({ file, columns }) =>
        columns.flatMap(({ name, declaration }) =>
          declared(file, entity, name, as(declaration, 'CallExpression')),
        ),
      ),
    )
  }
  return orm === 'prisma'
    ? locateSchema(context).files.flatMap((path) => annotated(context, path, strategies))
    : []
}

export function drizzleTables(context: OrmContext): DrizzleTable[] {
  return tableReader(context, readConfig(context).files)()
}

function annotated({ draft }: OrmContext, path: string, strategies: StrategyReader): Declaration[] {
  const text = draft.read(path) ?? ''
  return modelsOf(blocksOf(draft, path)).flatMap(({ block, ...table }) =>
    fieldsOf(block).flatMap((field) => {
      const comments = documentationOf(text, field).map((comment) => comment.text)
      const call = attribute(comments.join(' ').replace(/@key\s+\(/, '@key('), '@key')
      if (!call) return []
      return {
        table,
        column: field.column,
        strategy: strategies.fromAnnotation(call.slice('@key('.length, -1)),
      }
    }),
  )
}
