import type { Naming } from '@keywright/migrate/internal'
import { shellWord } from '@keywright/sql/internal'
import { namingBy } from '../names.js'
import type { Orm, OrmContext } from '../orm.js'
import { prismaNamer } from '../prisma/editor/types.js'
import type { OrmTooling } from '../tooling.js'
import { configFiles, loadConfig } from './config.js'
import { prisma8 } from './detect.js'
import { editorOf } from './editor.js'
import { migrationsOf } from './migrations.js'
import { type CompiledContract, tablesOf } from './schema/contract.js'
import { declarationsOf } from './schema/declarations.js'
import { cascadesOf, readSchema, relationsOf } from './schema.js'
import { wire } from './wire.js'

export const tooling: OrmTooling = {
  ...prisma8,
  holdsSchema: (project) => !prisma8.lacksSchema?.(project),
  configFiles,
  loadConfig,
  wire,
  migrator: {
    migrates: /prisma db migrate/,
    migrateWith: (project, config = '') =>
      `npx prisma db migrate${project.config === undefined ? '' : ` --config ${shellWord(config)}`}`,
  },
  open(context: OrmContext): Orm {
    const schema = readSchema(context)
    const { contract, models } = schema
    const editor = editorOf(context, schema)
    return {
      naming: namingOf(context, contract),
      relations: () => relationsOf(models),
      cascades: () => cascadesOf(models),
      models: () => [...models],
      declarations: (strategies) => declarationsOf(contract, strategies),
      schema: editor,
      ...migrationsOf(context, schema, editor),
    }
  },
}

/** Constraints are named as in Prisma 7. A name that the contract holds stays, and it holds that of every index. */
function namingOf({ catalog }: OrmContext, contract: CompiledContract): Naming {
  const usual = namingBy(catalog, prismaNamer(catalog.dialect))
  const parts = tablesOf(contract).flatMap(
    ({ storage: { uniques = [], indexes = [], foreignKeys = [] } }) => [
      ...uniques,
      ...indexes,
      ...foreignKeys,
    ],
  )
  const held = new Set(parts.map(({ name }) => name))
  return {
    ...usual,
    renamed: (before, after) => (held.has(before.name) ? undefined : usual.renamed?.(before, after)),
    uniqueAs: 'constraint',
    uniqueRelations: true,
  }
}
