import { existsSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { KeywrightError } from '@keywright/core'
import { type Reference, renderScript } from '@keywright/migrate/internal'
import type { OwnTable, TableName } from '@keywright/sql/internal'
import { filesUnder, readManifest } from '../../project/project.js'
import { configPath, configValue } from '../../source/config.js'
import { SourceFile } from '../../source/source-file.js'
import { optionOf } from '../../source/syntax.js'
import { findTable, namingBy } from '../names.js'
import { CannotEdit, type Orm, type OrmContext, type PastMigration } from '../orm.js'
import { nextStamp, readLedger } from '../pending.js'
import { ModelEditor } from './model-editor.js'
import { attribute, type Block, blocksOf, blockValue, fieldsOf, listIn, splice, stringIn } from './schema.js'
import { ownModel, prismaNamer } from './types.js'

export function prisma(context: OrmContext): Orm {
  const { draft, catalog } = context
  const { files, migrations } = locate(context)
  const blocks = (): Block[] => files.flatMap((path) => blocksOf(draft, path))
  const datasource = blocks().find(({ kind }) => kind === 'datasource')
  const provider = blockValue(datasource, 'provider')
  if (!datasource || !provider?.startsWith(catalog.dialect)) {
    throw new KeywrightError(
      'MIGRATION_REFUSED',
      `The Prisma schema is for ${provider ?? 'no datasource'}, and the database is ${catalog.dialect}. Check the URL.`,
    )
  }
  const source = { name: datasource.name, dialect: catalog.dialect }
  const folder = context.out ?? migrations ?? join(dirname(datasource.path), 'migrations')
  const past = filesUnder(folder, /^migration\.sql$/).map((path) => ({ path, name: basename(dirname(path)) }))
  const models = (): Model[] =>
    blocks()
      .filter(({ kind }) => kind === 'model')
      .map((block) => ({
        block,
        name: blockValue(block, '@@map') ?? block.name,
        schema: blockValue(block, '@@schema'),
      }))
  const modelOf = (table: TableName): Block => {
    const model = findTable(catalog, models(), table)
    if (!model) throw new CannotEdit('the Prisma schema has no model for the table')
    return model.block
  }
  return {
    migrateCommand: 'npx prisma migrate deploy && npx prisma generate',
    naming: namingBy(catalog, prismaNamer(catalog.dialect)),
    relations: () => [...relationsOf(models()), ...joinTablesOf(models())],
    models: () =>
      models().map((model) => ({
        ...model,
        model: model.block.name,
        fields: fieldsOf(model.block).map(({ name, column }) => ({ property: name, name: column })),
      })),
    review: () =>
      past.length > 0 || catalog.tables.every(({ name }) => /^(_prisma|keywright)_/.test(name))
        ? []
        : [
            'The project has no earlier migration, so Prisma will not run this one on a database that has tables (P3005). Baseline the database, or run the file with "prisma db execute --file". Do not use "prisma db push" or accept a reset: they would not keep the rows.',
          ],
    schema: {
      table: (table) => new ModelEditor(draft, source, table, modelOf),
      isJoinTable: (table) => table.name.startsWith('_') && !findTable(catalog, models(), table),
      declareOwnTables(tables: readonly OwnTable[]): void {
        const schema = datasource.lines.some(({ text }) => /^schemas\b/.test(text))
          ? catalog.schema
          : undefined
        const declared = models()
        const missing = tables.filter((table) => !findTable(catalog, declared, table))
        const text = draft.read(datasource.path) ?? ''
        if (missing.length === 0) return
        const added = missing.map((table) => ownModel(table, source, schema)).join('\n')
        splice(
          draft,
          datasource.path,
          text.trimEnd().length,
          text.length,
          `\n\n// Keywright's own tables. Prisma would drop them if they were not declared.\n${added}`,
        )
      },
    },
    async history(database): Promise<PastMigration[]> {
      const done = await readLedger(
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
    async writeMigration({ name, plan, marker }): Promise<string[]> {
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

interface Model extends TableName {
  readonly block: Block
}

function relationsOf(models: readonly Model[]): Reference[] {
  const columnsOf = ({ block }: Model, names: readonly string[]): string[] =>
    names.map((name) => fieldsOf(block).find((field) => field.name === name)?.column ?? name)
  return models.flatMap((table) =>
    fieldsOf(table.block).flatMap(({ type, text }) => {
      const target = models.find(({ block }) => block.name === type)
      const fields = listIn(text, 'fields')
      if (!target || fields.length === 0) return []
      return {
        table,
        target,
        columns: columnsOf(table, fields),
        targetColumns: columnsOf(target, listIn(text, 'references')),
      }
    }),
  )
}

/** The tables behind implicit many-to-many relations, which have no constraints under `relationMode = "prisma"`. */
function joinTablesOf(models: readonly Model[]): Reference[] {
  return models.flatMap((model) =>
    fieldsOf(model.block).flatMap(({ type, text }) => {
      const other = models.find(({ block }) => block.name === type)
      if (!other || !/^\S+\s+\w+\[\]/.test(text) || model.block.name > type) return []
      const name = stringIn(attribute(text, '@relation')) ?? `${model.block.name}To${type}`
      const table = { name: `_${name}`, schema: model.schema }
      return [
        { table, columns: ['A'], target: model, targetColumns: [] },
        { table, columns: ['B'], target: other, targetColumns: [] },
      ]
    }),
  )
}

/** Finds the schema and the migrations where Prisma itself looks for them. */
export function locate({ project: { root }, draft }: Pick<OrmContext, 'project' | 'draft'>): {
  files: string[]
  migrations: string | undefined
} {
  const path = ['prisma.config', '.config/prisma']
    .flatMap((base) =>
      ['ts', 'js', 'mts', 'mjs', 'cts', 'cjs'].map((ending) => join(root, `${base}.${ending}`)),
    )
    .find(existsSync)
  const config = path === undefined ? undefined : new SourceFile(draft, path)
  const manifest = join(root, 'package.json')
  const configured =
    (config && configPath(config, configValue(config, 'schema'))) ??
    (existsSync(manifest) ? readManifest(manifest).prisma?.schema : undefined)
  const schema = (configured ? [configured] : ['prisma/schema.prisma', 'schema.prisma', 'prisma/schema'])
    .map((place) => resolve(root, place))
    .find(existsSync)
  if (schema === undefined) {
    throw new KeywrightError(
      'MIGRATION_REFUSED',
      `There is no Prisma schema in ${root}. Set "schema" in prisma.config.ts, or pass --orm sql.`,
    )
  }
  return {
    files: statSync(schema).isDirectory() ? filesUnder(schema, /\.prisma$/) : [schema],
    migrations: config && configPath(config, optionOf(configValue(config, 'migrations'), 'path')),
  }
}
