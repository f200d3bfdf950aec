import { ProjectDraft } from '../../project/draft.js'
import { sourcesMatching } from '../../source/sources.js'
import { namingBy } from '../names.js'
import type { Orm, OrmContext } from '../orm.js'
import type { OrmTooling } from '../tooling.js'
import { cascadesOf } from './cascades.js'
import { loadConfig, readConfig } from './config.js'
import { typeorm } from './detect.js'
import { DIALECTS } from './dialects.js'
import { editorOf } from './editor.js'
import { dataSourceFiles } from './find-data-source.js'
import { migrateWith } from './migrate-with.js'
import { migrationsOf } from './migrations.js'
import { declarationsOf, unconvertedIntegers } from './schema/declarations.js'
import { withLoadedNames } from './schema/loaded-names.js'
import { allColumns, referencesOf } from './schema/references.js'
import { ENTITY, entitiesWithKin } from './schema.js'
import { wire } from './wire.js'

export const tooling: OrmTooling = {
  ...typeorm,
  holdsSchema: (project) => sourcesMatching(project, new ProjectDraft(), ENTITY).length > 0,
  configFiles: dataSourceFiles,
  loadConfig,
  loadingRemedy:
    'Set any variables that it needs, or export a data source and name its file with --config: a compiled one will do.',
  wire,
  migrator: { migrates: /migration:run/, migrateWith },
  open(context: OrmContext): Orm {
    const config = readConfig(context)
    // Edits change neither which entities there are, nor their files.
    const known = withLoadedNames(entitiesWithKin(config.entityFiles), config.loaded?.entities)
    const { int, comparesSpelling } = DIALECTS[context.catalog.dialect]
    return {
      naming: {
        ...namingBy(context.catalog, config.namer),
        columnType: (type) => (comparesSpelling && type === 'int' ? int : undefined),
      },
      relations: () => [...referencesOf(known), ...(config.loaded?.references ?? [])],
      cascades: () => cascadesOf(known),
      models: () => known.map((each) => ({ ...each, model: each.entityName, fields: allColumns(each) })),
      declarations: (strategies) => declarationsOf(known, strategies),
      unconvertedIntegers: () => known.flatMap(unconvertedIntegers),
      schema: editorOf(context, config, known),
      ...migrationsOf(context, config, known),
    }
  },
}
