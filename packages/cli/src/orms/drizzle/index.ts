import { shellWord } from '@keywright/sql/internal'
import type { Orm, OrmContext } from '../orm.js'
import type { OrmTooling } from '../tooling.js'
import { loadConfig } from './config.js'
import { drizzle } from './detect.js'
import { editorOf } from './editor.js'
import { configFiles, USUAL_CONFIGS } from './find-config.js'
import { migrationsOf } from './migrations.js'
import { migratorLimits } from './migrator-limits.js'
import { declarationsOf, numberColumns, unconvertedIntegers } from './schema/declarations.js'
import { renamedAsDrizzle } from './schema/default-names.js'
import { foreignKeysOf, readSchema } from './schema.js'
import { wire } from './wire.js'

export const tooling: OrmTooling = {
  ...drizzle,
  holdsSchema: (project) => project.config !== undefined || configFiles(project).length > 0,
  configFiles,
  loadConfig,
  wire,
  migrator: {
    migrates: /drizzle-kit migrate/,
    pushes: /drizzle-kit push/,
    migrateWith: (_project, config = 'drizzle.config.ts') =>
      `npx drizzle-kit migrate${USUAL_CONFIGS.includes(config) ? '' : ` --config ${shellWord(config)}`}`,
  },
  open(context: OrmContext): Orm {
    const schema = readSchema(context)
    const { tables, relations } = schema
    return {
      migrator: migratorLimits(context),
      naming: { uniqueAs: 'index', renamed: renamedAsDrizzle },
      relations: () => [...relations(), ...foreignKeysOf(tables())],
      models: () => tables().map((table) => ({ ...table, model: table.variable, fields: table.columns })),
      declarations: (strategies) => declarationsOf(tables(), strategies),
      rounding: () => tables().flatMap((table) => numberColumns(context, table)),
      unconvertedIntegers: () => tables().flatMap(unconvertedIntegers),
      schema: editorOf(context, schema),
      ...migrationsOf(context, schema),
    }
  },
}
