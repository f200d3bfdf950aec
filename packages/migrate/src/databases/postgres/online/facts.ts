import type { Index, IndexBuild, Reaction, Table } from '../../../catalog/model.js'
import { raisesVersions } from '../../../changes/versions/version-trigger.js'
import type { MigrationConnection } from '../../../connection.js'
import { WORK } from '../../online.js'
import { readJson } from '../catalog-sql.js'

/** What an online change needs to know of its own session. All about the tables is in the catalog. */
export interface Facts {
  readonly searchPath: string
  readonly user: string
  readonly canCreateSchema: boolean
  readonly workSchemaExists: boolean
  /** Whether the user may write without firing triggers. */
  readonly canMuteTriggers: boolean
}

const SESSION = `
  select (select string_agg(quote_ident(name), ', ') from unnest(current_schemas(false)) as name) as "searchPath",
    current_user as user, has_database_privilege(current_database(), 'create') as "canCreateSchema",
    to_regnamespace('${WORK}') is not null as "workSchemaExists"`

const INSUFFICIENT_PRIVILEGE = '42501'

export async function readFacts(connection: MigrationConnection): Promise<Facts> {
  const [session] = await readJson<Facts>(connection, SESSION)
  return { ...(session as Facts), canMuteTriggers: await canMuteTriggers(connection) }
}

async function canMuteTriggers(connection: MigrationConnection): Promise<boolean> {
  try {
    // The setting ends with the statement.
    await connection.execute("select set_config('session_replication_role', 'replica', true)")
    return true
  } catch (error) {
    if ((error as { code?: unknown }).code !== INSUFFICIENT_PRIVILEGE) throw error
    return false
  }
}

/** An index that exists, with all that it takes to build it again. */
export type BuiltIndex = Index & IndexBuild & { readonly name: string }

/** A table's indexes, that of its primary key included, from the oldest to the newest. */
export function builtIndexes({ primaryKey, indexes }: Table): BuiltIndex[] {
  return [...(primaryKey ? [primaryKey] : []), ...indexes]
    .flatMap((index) => (index.build ? ({ ...index, ...index.build } as BuiltIndex) : []))
    .sort((a, b) => a.oid - b.oid)
}

/** A table's triggers and rules, without those of an online change and the one that raises a version. */
export function reactionsOf({ triggers, rules = [] }: Table): Reaction[] {
  const theirs = triggers.filter((trigger) => !trigger.name.includes(WORK) && !raisesVersions(trigger))
  return [...theirs.flatMap(({ reaction }) => reaction ?? []), ...rules]
}
