import { existsSync } from 'node:fs'
import { basename, dirname, join, resolve, sep } from 'node:path'
import { type Catalog, changeOf, type Plan } from '@keywright/migrate/internal'
import { ProjectDraft } from '../../project/draft.js'
import type { Project } from '../../project/project.js'
import { configValue } from '../../source/config.js'
import { staticText } from '../../source/constants.js'
import { importName, relativeImport } from '../../source/imports.js'
import { append } from '../../source/lists.js'
import { SourceFile } from '../../source/source-file.js'
import { as, type Node } from '../../source/syntax.js'
import { elementsOf, nameOf, stringOf } from '../../source/values.js'
import { readMigratorRecord } from '../history.js'
import { camelCase, findTable } from '../names.js'
import type { OrmContext, OrmMigrations, PastMigration } from '../orm.js'
import type { TypeOrmConfig } from './config.js'
import { migrationFile } from './migrations/migration-file.js'
import { reviewSynchronize } from './migrations/synchronize.js'
import { validateEntities } from './migrations/validate.js'
import { type Entity, entitiesWithKin } from './schema.js'

export function migrationsOf(
  context: OrmContext,
  config: TypeOrmConfig,
  known: readonly Entity[],
): OrmMigrations {
  const { project, draft, catalog } = context
  const { migrationFiles, entityFiles, dataSource, loaded } = config
  const past = migrationFiles.flatMap(migrationsIn).sort((a, b) => a.stamp - b.stamp)
  const latest = past.at(-1)
  return {
    migrateCommand: 'typeorm migration:run',
    assertSafe: (plan) => void reviewSynchronize(project, config, plan),
    review: (plan) => [...reviewSynchronize(project, config, plan), ...reviewTrees(catalog, known, plan)],
    async history(database): Promise<PastMigration[]> {
      const written = stringOf(dataSource && configValue(dataSource, 'migrationsTableName'))
      const table = (loaded ? loaded.migrationsTableName : written) ?? 'migrations'
      const done = await readMigratorRecord(database, catalog, { name: table }, 'timestamp')
      return past.map(({ name, stamp, text }) => ({ name, text, applied: done?.includes(String(stamp)) }))
    },
    async writeMigration(migration): Promise<string[]> {
      if (draft.changes().length > 0) {
        const before = entitiesWithKin(
          entityFiles.map(({ path }) => new SourceFile(new ProjectDraft(), path)),
        )
        const after = entitiesWithKin(entityFiles)
        await validateEntities(context, { before, after }, migration.manual)
      }
      const stamp = Math.max(Date.now(), (latest?.stamp ?? 0) + 1)
      const title = camelCase(`_${migration.name}`)
      const sibling = latest ?? dataSource ?? entityFiles[0]
      const ending = /\.\w+$/.exec(sibling?.path ?? '')?.[0] ?? '.ts'
      const folder = context.out ?? (latest ? dirname(latest.path) : firstFolder(project, config))
      const path = join(folder, `${stamp}-${title}${ending}`)
      const isModule = ending === '.mjs' || (project.isModule && ending === '.js')
      const flavour = ending.endsWith('ts') ? 'typescript' : isModule ? 'module' : 'commonjs'
      draft.write(
        path,
        migrationFile(`${title}${stamp}`, migration.plan, migration.marker, flavour, config.schema),
      )
      const lists = dataSource !== undefined && listsClasses(dataSource)
      if (lists) listMigration(project, dataSource, path, `${title}${stamp}`)
      draft.save()
      return lists ? [path, dataSource.path] : [path]
    },
  }
}

/** Imports a migration's class, and adds it to the data source's `migrations`. */
export function listMigration(project: Project, dataSource: SourceFile, path: string, name: string): void {
  const local = importName(dataSource, relativeImport(project, dataSource, path), name)
  append(dataSource, as(configValue(dataSource, 'migrations'), 'ArrayExpression') as Node, local)
}

function reviewTrees(catalog: Catalog, entities: readonly Entity[], plan: Plan): string[] {
  if (!changeOf(plan).replacesKeys) return []
  return entities
    .filter((entity) => plan.tables.some(({ after }) => findTable(catalog, [entity], after)))
    .filter(({ file, class: node }) => node && /@Tree\(\s*['"]materialized-path/.test(file.textOf(node)))
    .map(
      ({ name }) =>
        `The materialized paths of ${name} spell out the old keys. Rebuild its mpath column after the migration.`,
    )
}

function migrationsIn(file: SourceFile): { name: string; stamp: number; path: string; text: string }[] {
  if (!/\bup\s*\(/.test(file.text)) return []
  const classes = file.findAll('ClassDeclaration', 'ClassExpression')
  return classes.flatMap(({ id }) => {
    const name = nameOf(id) ?? ''
    return /\d{13}$/.test(name)
      ? { name, stamp: Number(name.slice(-13)), path: file.path, text: file.text }
      : []
  })
}

/** Whether the data source names its migrations one by one, and not by a pattern. */
function listsClasses(config: SourceFile): boolean {
  const list = as(configValue(config, 'migrations'), 'ArrayExpression')
  return (
    list !== undefined &&
    elementsOf(list).every((entry) => as(entry, 'Identifier') && staticText(config, entry) === undefined)
  )
}

/** Where a project's first migration goes. */
function firstFolder({ root }: Project, { loaded, dataSource }: TypeOrmConfig): string {
  const [pattern] = loaded?.migrationPatterns ?? []
  const sources = existsSync(join(root, 'src')) ? join(root, 'src') : root
  if (pattern === undefined) return join(dataSource ? dirname(dataSource.path) : sources, 'migrations')
  const fixed = resolve(root, pattern.replace(/[^/\\]*[*{].*/, ''))
  const folder = fixed === root && basename(pattern) !== pattern ? join(root, 'migrations') : fixed
  // A pattern may name the compiled files.
  const compiled = ['dist', 'build']
    .map((name) => join(root, name) + sep)
    .find((prefix) => folder.startsWith(prefix))
  return compiled ? join(root, 'src', folder.slice(compiled.length).replace(/^src[/\\]/, '')) : folder
}
