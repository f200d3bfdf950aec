import { assertKnownFormat, formatTable, type OwnTable } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import { tableAt, unquoted } from '../catalog/lookup.js'
import { type ChangeRequest, changeOf } from '../changes/index.js'
import type { AnyRequest, PlanOptions } from '../changes/request.js'
import { type MigrationConnection, readValue } from '../connection.js'
import { catalogOf, databases } from '../databases/index.js'

/** Reads the schema. On MySQL that is the default database, those in `schemas`, and all that foreign keys tie to them. */
export async function introspect(
  connection: MigrationConnection,
  schemas: readonly string[] = [],
): Promise<Catalog> {
  return catalogOf(await databases[connection.dialect].introspect(connection, schemas))
}

/** The catalog with every schema that the change names. Throws `FORMAT_TOO_NEW`. */
export async function catalogFor(
  connection: MigrationConnection,
  request?: ChangeRequest,
  options: PlanOptions = {},
): Promise<Catalog> {
  const typed = request ? typedNames(request) : []
  const named = typed
    .map(unquoted)
    .flatMap((name) => (name.includes('.') ? name.slice(0, name.indexOf('.')) : []))
  const referring = (options.references ?? []).flatMap(({ table }) => table.schema ?? [])
  const catalog = await introspect(connection, [...named, ...referring])
  if (hasOwnTable(catalog, formatTable)) await checkFormat(connection)
  return (request && changeOf(request).readRows?.(connection, catalog, request)) ?? catalog
}

function typedNames(request: ChangeRequest): string[] {
  const { also = [] }: AnyRequest = request
  return [...changeOf(request).namedTables(request), ...also]
}

/** Throws `FORMAT_TOO_NEW` if a later release has written Keywright's tables. */
export async function checkFormat(connection: MigrationConnection): Promise<void> {
  assertKnownFormat(
    Number((await readValue(connection, `select max(version) from ${formatTable.name}`)) ?? 1),
  )
}

export function hasOwnTable(catalog: Catalog, { name }: OwnTable): boolean {
  return tableAt(catalog, { name }) !== undefined
}
