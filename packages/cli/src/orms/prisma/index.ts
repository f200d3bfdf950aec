import { shellWord } from '@keywright/sql/internal'
import { namingBy } from '../names.js'
import type { Orm, OrmContext } from '../orm.js'
import type { OrmTooling } from '../tooling.js'
import { cascadesOf } from './cascades.js'
import { configFiles, loadConfig } from './config.js'
import { prisma } from './detect.js'
import { prismaNamer } from './editor/types.js'
import { editorOf } from './editor.js'
import { migrationsOf } from './migrations.js'
import { declarationsOf } from './schema/declarations.js'
import { joinTablesOf, readSchema, relationsOf } from './schema.js'
import { missingPackages, wire } from './wire.js'

export const tooling: OrmTooling = {
  ...prisma,
  holdsSchema: (project) => !prisma.lacksSchema?.(project),
  configFiles,
  loadConfig,
  wire,
  missingPackages,
  migrator: {
    migrates: /prisma migrate deploy/,
    pushes: /prisma db push/,
    migrateWith(project, config = ''): string {
      const flag = ` --${config.endsWith('.prisma') ? 'schema' : 'config'} ${shellWord(config)}`
      return `npx prisma migrate deploy${project.config === undefined ? '' : flag}`
    },
  },
  open(context: OrmContext): Orm {
    const { draft, catalog } = context
    const schema = readSchema(context)
    const { models } = schema
    return {
      naming: { ...namingBy(catalog, prismaNamer(catalog.dialect)), uniqueRelations: true },
      relations: () => [...relationsOf(models()), ...joinTablesOf(models())],
      cascades: () => cascadesOf(models()),
      models,
      declarations: (strategies) => declarationsOf(draft, models(), strategies),
      schema: editorOf(context, schema),
      ...migrationsOf(context, schema),
    }
  },
}
