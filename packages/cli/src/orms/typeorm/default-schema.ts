import { shown } from '../../project/project.js'
import { constantOf } from '../../source/constants.js'
import { parsable, sourcesMatching } from '../../source/sources.js'
import { optionOf, stringOf } from '../../source/values.js'
import { refusal } from '../../terminal/refusal.js'
import type { OrmContext } from '../orm.js'
import { DIALECTS } from './dialects.js'
import { isForTests } from './find-data-source.js'

/**
 * The connection's schema, if the data source has a `schema` option. TypeORM then puts that before each table's
 * name, and leaves its sessions in another. Where no data source could be loaded, the connection may be in the
 * wrong schema: this throws if the source shows that.
 */
export function configuredSchema({ project, draft, catalog, loaded }: OrmContext): string | undefined {
  if (loaded) return loaded.schema === undefined ? undefined : catalog.schema
  if (catalog.schema === undefined) return undefined
  const files = sourcesMatching(project, draft, /^(?=.*(DataSource|TypeOrm))(?=.*\bschema\s*[:,])/s)
  const settings = parsable(files.filter(({ path }) => !isForTests(project, path))).flatMap((file) =>
    file
      .findAll('ObjectExpression')
      .filter((options) => stringOf(optionOf(options, 'type')) === DIALECTS[catalog.dialect].driver)
      .flatMap((options) => optionOf(options, 'schema') ?? [])
      .map((value) => ({ path: file.path, schema: stringOf(constantOf(file, value)) })),
  )
  const [first] = settings
  if (!first) return undefined
  if (settings.some(({ schema }) => schema === undefined || schema === catalog.schema)) return catalog.schema
  throw refusal(
    `${shown(project, first.path)} keeps its tables in the schema "${first.schema}", and the connection is in "${catalog.schema}". Add ?schema=${first.schema} to the URL, or name a data source with --config.`,
  )
}
