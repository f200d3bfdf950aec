import { suffixOfMigration } from '@keywright/migrate/internal'
import type { Workspace } from './workspace.js'

/** An online change whose migration the first release generated keeps the column names that it was planned with. */
export async function asGenerated(workspace: Workspace): Promise<Workspace> {
  const { orm, database, catalog, change, planOptions } = workspace
  if (!planOptions.online || planOptions.suffix !== undefined) return workspace
  const migrations = (await orm.history(database)).map(({ text }) => text)
  const suffix = await suffixOfMigration(database.session, catalog, change, planOptions, migrations)
  return { ...workspace, planOptions: { ...planOptions, suffix } }
}
