import { readConfig } from '../orms/drizzle/config.js'
import { openKit } from '../orms/drizzle/kit.js'
import { createsOwnTables } from '../orms/marker.js'
import type { OrmContext, PastMigration } from '../orms/orm.js'
import type { WiredOrm } from './target.js'

/** How Keywright's tables reach the database. */
interface Route {
  readonly migrates: boolean
  /** Writes what has to come before the setup migration, and gives its files. */
  begin(): Promise<string[]>
  readonly command: string
  readonly notes: readonly string[]
}

const APPLY = 'npx keywright apply setup'

/** A project with tables and no migrations of its own pushes its schema, and its migrator would not run. */
export function routeOf(
  orm: WiredOrm,
  context: OrmContext,
  history: readonly PastMigration[],
  command: string,
): Route {
  const usual: Route = { migrates: true, begin: async () => [], command, notes: [] }
  if (orm === 'typeorm' || history.some((migration) => !createsOwnTables(migration))) return usual
  const hasTables = context.catalog.tables.some(({ name }) => !/^(keywright_|_)/.test(name))
  if (orm === 'prisma') {
    if (!hasTables) return { ...usual, command: 'npx prisma migrate dev' }
    const note =
      'The project has no migrations of its own, and Prisma runs none until the database has a baseline.'
    return { ...usual, command: APPLY, notes: [note] }
  }
  if (hasTables || readConfig(context).path === undefined) {
    const note =
      'The project has no migrations, so none is written. Make later changes with "keywright apply".'
    return { ...usual, migrates: false, command: APPLY, notes: [note] }
  }
  return {
    ...usual,
    // The setup migration's snapshot would otherwise record tables that no migration creates.
    async begin(): Promise<string[]> {
      const kit = openKit(context.project, context.draft, readConfig(context))
      const first = await kit.generate('--name', 'first')
      kit.collect()
      kit.close()
      context.draft.save()
      return first === undefined ? [] : [kit.placeOf(first)]
    },
  }
}
