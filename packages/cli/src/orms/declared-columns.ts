import { KeywrightError } from '@keywright/core'
import type { DeclaredColumn } from '@keywright/migrate/internal'
import type { SourceFile } from '../source/source-file.js'
import { sourcesMatching } from '../source/sources.js'
import { resolveDeclarations } from './declarations.js'
import type { Orm, OrmContext } from './orm.js'
import { StrategyReader, USES_KEYWRIGHT } from './strategies.js'

/** What the ORM's schema tells a plan about the columns of the database. */
export function declaredColumns(orm: Orm, { project, draft, catalog }: OrmContext): DeclaredColumn[] {
  const strategies = new StrategyReader(() => sourcesMatching(project, draft, USES_KEYWRIGHT).filter(parses))
  return resolveDeclarations(catalog, orm.declarations?.(strategies) ?? [])
}

function parses(file: SourceFile): boolean {
  try {
    return file.program !== undefined
  } catch (error) {
    if (error instanceof KeywrightError) return false
    throw error
  }
}
