import type { Strategy } from '@keywright/core'
import type { TableName } from '@keywright/sql/internal'
import type { OrmName } from '../orms/detect.js'
import { readConfig } from '../orms/drizzle/config.js'
import { type DrizzleTable, tableCreatorsIn, tablesOf } from '../orms/drizzle/tables.js'
import type { OrmContext } from '../orms/orm.js'
import { locate } from '../orms/prisma/prisma.js'
import { attribute, blocksOf, blockValue, fieldsOf } from '../orms/prisma/schema.js'
import { entitiesWithKin } from '../orms/typeorm/inheritance.js'
import { DECLARES } from '../orms/typeorm/typeorm.js'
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
  return orm === 'prisma' ? locate(context).files.flatMap((path) => annotated(context, path, strategies)) : []
}

export function drizzleTables(context: OrmContext): DrizzleTable[] {
  const creators = tableCreatorsIn(sourcesMatching(context.project, context.draft, /TableCreator\(/))
  return readConfig(context).files.flatMap((file) => tablesOf(file, creators))
}

function annotated({ draft }: OrmContext, path: string, strategies: StrategyReader): Declaration[] {
  const text = draft.read(path) ?? ''
  const endOfLine = (at: number): number => at + text.slice(at).search(/[\r\n]|$/)
  return blocksOf(draft, path)
    .filter(({ kind }) => kind === 'model')
    .flatMap((model) => {
      const table = { name: blockValue(model, '@@map') ?? model.name, schema: blockValue(model, '@@schema') }
      return fieldsOf(model).flatMap(({ start, end, column }) => {
        // A field's documentation is the comment lines above it, and the comment behind it.
        const lines = text
          .slice(0, start)
          .split(/\r\n?|\n/)
          .slice(0, -1)
        const above = lines.slice(lines.findLastIndex((line) => !/^\s*\/\//.test(line)) + 1)
        const comments = [...above, text.slice(end, endOfLine(end))].flatMap(
          (line) => /^\s*\/\/\/(.*)/.exec(line)?.[1] ?? [],
        )
        const call = attribute(comments.join(' ').replace(/@key\s+\(/, '@key('), '@key')
        return call
          ? { table, column, strategy: strategies.fromAnnotation(call.slice('@key('.length, -1)) }
          : []
      })
    })
}
