import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { type Plan, renderScript } from '@keywright/migrate/internal'
import type { OwnTable, TableName } from '@keywright/sql/internal'
import { filesUnder } from '../../project/files.js'
import { refusal } from '../../terminal/refusal.js'
import { nextStamp, readMigratorRecord } from '../history.js'
import { findTable, namingBy } from '../names.js'
import { CannotEdit, type Orm, type OrmContext, type PastMigration } from '../orm.js'
import { declarationsOf } from './declarations.js'
import { locateSchema } from './locate.js'
import { ModelEditor } from './model-editor.js'
import { joinTablesOf, type Model, modelsOf, relationsOf } from './models.js'
import { type Block, blocksOf, blockValue, fieldsOf } from './schema.js'
import { ownModel, prismaNamer } from './types.js'
import { validateSchema } from './validate.js'

export function prisma(context: OrmContext): Orm {
  const { draft, catalog } = context
  const { files, migrations } = locateSchema(context)
  const blocks = (): Block[] => files.flatMap((path) => blocksOf(draft, path))
  const datasource = blocks().find(({ kind }) => kind === 'datasource')
  const provider = blockValue(datasource, 'provider')
  if (!datasource || provider === undefined)
    throw refusal(
      'The Prisma schema has no datasource. Add one, or set "schema" in prisma.config.ts to its folder.',
    )
  if (!provider.startsWith(catalog.dialect))
    throw refusal(
      `The Prisma schema is for ${provider}, and the database is ${catalog.dialect}. Check the URL.`,
    )
  const source = { name: datasource.name, dialect: catalog.dialect }
  const folder = context.out ?? migrations ?? join(dirname(datasource.path), 'migrations')
  const past = filesUnder(folder, /^migration\.sql$/).map((path) => ({ path, name: basename(dirname(path)) }))
  const models = (): Model[] => modelsOf(blocks())
  const modelOf = (table: TableName): Block => {
    const model = findTable(catalog, models(), table)
    if (!model) throw new CannotEdit('the Prisma schema has no model for the table')
    return model.block
  }
  const isJoinTable = (table: TableName): boolean =>
    table.name.startsWith('_') && !findTable(catalog, models(), table)
  const assertSafe = ({ tables }: Plan): void => {
    const joins = joinTablesOf(models()).map(({ table }) => table)
    const grown = tables.find(
      ({ before, after }) =>
        after.columns.length > before.columns.length &&
        isJoinTable(after) &&
        joins.some((join) => findTable(catalog, [join], after)),
    )
    if (!grown) return
    throw refusal(
      `Prisma's implicit many-to-many relation in ${grown.after.name} needs a key of one column on both sides. Declare that table as a model of its own, then run this again.`,
    )
  }
  return {
    migrateCommand: 'npx prisma migrate deploy && npx prisma generate',
    naming: { ...namingBy(catalog, prismaNamer(catalog.dialect)), uniqueRelations: true },
    relations: () => [...relationsOf(models()), ...joinTablesOf(models())],
    models: () =>
      models().map((model) => ({
        ...model,
        model: model.block.name,
        fields: fieldsOf(model.block).map(({ name, column }) => ({ property: name, name: column })),
      })),
    declarations: (strategies) => declarationsOf(draft, models(), strategies),
    assertSafe,
    review(plan): string[] {
      assertSafe(plan)
      return past.length > 0 || catalog.tables.every(({ name }) => /^(_prisma|keywright)_/.test(name))
        ? []
        : [
            'The project has no earlier migration, so Prisma will not run this one on a database that has tables (P3005). Baseline the database, or run the file with "prisma db execute --file". Do not use "prisma db push" or accept a reset: they would not keep the rows.',
          ]
    },
    schema: {
      table: (table) => new ModelEditor(draft, source, table, modelOf),
      isJoinTable,
      declareOwnTables(tables: readonly OwnTable[]): void {
        const schema = datasource.lines.some(({ text }) => /^schemas\b/.test(text))
          ? catalog.schema
          : undefined
        const declared = models()
        const missing = tables.filter((table) => !findTable(catalog, declared, table))
        const text = draft.read(datasource.path) ?? ''
        if (missing.length === 0) return
        const added = missing.map((table) => ownModel(table, source, schema)).join('\n')
        draft.splice(
          datasource.path,
          text.trimEnd().length,
          text.length,
          `\n\n// Keywright's own tables. Prisma would drop them if they were not declared.\n${added}`,
        )
      },
    },
    async history(database): Promise<PastMigration[]> {
      const done = await readMigratorRecord(
        database,
        catalog,
        { name: '_prisma_migrations' },
        'migration_name',
        'finished_at is null or rolled_back_at is not null',
      )
      return past.map(({ name, path }) => ({
        name,
        text: draft.read(path) ?? '',
        applied: done?.includes(name),
      }))
    },
    async writeMigration({ name, plan, marker, manual }): Promise<string[]> {
      if (draft.changes().length > 0) await validateSchema(context, { files, provider }, manual)
      const base = join(folder, `${nextStamp(past.map((migration) => migration.name))}_${name}`)
      const [up, down, lock] = [
        join(base, 'migration.sql'),
        join(base, 'down.sql'),
        join(folder, 'migration_lock.toml'),
      ]
      draft.write(up, `-- ${marker}\n${renderScript(plan, { transaction: 'own' })}`)
      draft.write(down, renderScript(plan, { transaction: 'own', direction: 'down' }))
      if (!existsSync(lock))
        draft.write(lock, `provider = "${provider === 'postgres' ? 'postgresql' : provider}"\n`)
      draft.save()
      return [up, down]
    },
  }
}
