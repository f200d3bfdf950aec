import type { DeclaredColumn } from '@keywright/migrate/internal'
import { parsable, sourcesMatching } from '../source/sources.js'
import { resolveDeclarations } from './declarations.js'
import type { Orm, OrmContext } from './orm.js'
import { StrategyReader, USES_KEYWRIGHT } from './strategies.js'

/** What the ORM's schema tells a plan about the columns of the database. */
export function declaredColumns(orm: Orm, { project, draft, catalog }: OrmContext): DeclaredColumn[] {
  const strategies = new StrategyReader(() => parsable(sourcesMatching(project, draft, USES_KEYWRIGHT)))
  return resolveDeclarations(catalog, orm.declarations?.(strategies) ?? [])
}
