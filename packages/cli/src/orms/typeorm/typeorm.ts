import { existsSync } from 'node:fs'
import { basename, dirname, join, resolve, sep } from 'node:path'
import type { TableName } from '@keywright/sql/internal'
import { Draft } from '../../project/draft.js'
import { loadModule, resolveModule } from '../../project/modules.js'
import type { Project } from '../../project/project.js'
import { configValue } from '../../source/config.js'
import { staticText } from '../../source/constants.js'
import { importName, relativeImport } from '../../source/imports.js'
import { append } from '../../source/lists.js'
import { SourceFile } from '../../source/source-file.js'
import { importTidier, sourcesMatching } from '../../source/sources.js'
import { as, elementsOf, findAll, nameOf, stringOf } from '../../source/syntax.js'
import { refusal } from '../../terminal/refusal.js'
import { readMigratorRecord } from '../history.js'
import { type ConstraintNamer, findNamed, findTable, namingBy } from '../names.js'
import { CannotEdit, type Orm, type OrmContext, type PastMigration } from '../orm.js'
import { declarationsOf } from './declarations.js'
import { classesOf, DECLARES, type Entity } from './entities.js'
import { type EntityContext, EntityEditor } from './entity-editor.js'
import { entitiesWithKin } from './inheritance.js'
import { migrationFile } from './migration-file.js'
import { allColumns, linkOf, referencesOf } from './references.js'
import { reviewSynchronize } from './synchronize.js'
import { validateEntities } from './validate.js'

export function typeorm({ project, draft, catalog, out }: OrmContext): Orm {
  const files = sourcesMatching(
    project,
    draft,
    new RegExp(
      `${DECLARES.source}|\\bmigrations\\s*[:,]|\\bup\\s*\\(\\s*\\w*([rR]unner|\\bqr?\\b)|namingStrategy|\\bsynchronize\\s*[:,]`,
    ),
  )
  const entityFiles = files.filter((file) => DECLARES.test(file.text))
  const config = files.find((file) => /DataSource/.test(file.text) && configValue(file, 'migrations'))
  const settingFiles = files.filter(
    (file) => /DataSource|TypeOrm/i.test(file.text) || /ormconfig/.test(file.path),
  )
  const past = files.flatMap(migrationsIn).sort((a, b) => a.stamp - b.stamp)
  // Edits change neither which entities there are, nor their files.
  const known = entitiesWithKin(entityFiles)
  const references = referencesOf(known)
  const entityOf = (table: TableName): Entity => {
    const found = findTable(catalog, known, table)
    if (!found) throw new CannotEdit('no single entity for the table is found')
    const own = [found, ...(found.kin ?? [])].map(({ file }) => file)
    return findTable(catalog, entitiesWithKin([...new Set(own)]), table) as Entity
  }
  const namer = defaultNamer(project)
  const editing: EntityContext = {
    dialect: catalog.dialect,
    namer: files.some((file) => file.text.includes('namingStrategy')) ? undefined : namer,
    entityOf,
    columnsOf: (relation) => linkOf(relation, known)?.columns ?? relation.columns,
    isJoinColumn: (table, column) =>
      references.some(
        (reference) =>
          findTable(catalog, [reference.table], table) && findNamed(reference.columns, String, column),
      ),
    editorOfKin(table, holder, alike): EntityEditor {
      const isHolder = ({ file, entityName }: Entity): boolean =>
        file === holder.file && entityName === holder.entityName
      const others = known
        .filter((entity) => [entity, ...(entity.kin ?? [])].some(isHolder))
        .filter((entity) => !alike.some((other) => findTable(catalog, [entity], other)))
      if (others.length > 0) {
        throw new CannotEdit(
          `${holder.entityName} also declares it for ${others.map(({ entityName }) => entityName).join(', ')}: change them together, or move it out of that class`,
        )
      }
      return new EntityEditor(
        { ...editing, entityOf: () => classesOf(holder.file).find(isHolder) as Entity },
        table,
      )
    },
  }
  return {
    migrateCommand: 'typeorm migration:run',
    naming: {
      ...namingBy(catalog, namer),
      // TypeORM takes SQLite's `int` for another type than its own `integer`.
      columnType: (type) => (catalog.dialect === 'sqlite' && type === 'int' ? 'integer' : undefined),
    },
    relations: () => references,
    models: () =>
      known.map((entity) => ({ ...entity, model: entity.entityName, fields: allColumns(entity) })),
    declarations: (strategies) => declarationsOf(known, strategies),
    assertSafe: (plan) => void reviewSynchronize(project, settingFiles, plan),
    review: (plan) => [
      ...reviewSynchronize(project, settingFiles, plan),
      ...known
        .filter(
          (entity) =>
            /rekey|key-map/.test(plan.kind) &&
            plan.tables.some(({ after }) => findTable(catalog, [entity], after)),
        )
        .filter(({ file, class: node }) => node && /@Tree\(\s*['"]materialized-path/.test(file.textOf(node)))
        .map(
          ({ name }) =>
            `The materialized paths of ${name} spell out the old keys. Rebuild its mpath column after the migration.`,
        ),
    ],
    schema: {
      table: (table) => new EntityEditor(editing, table),
      isJoinTable: (table) =>
        !findTable(catalog, known, table) &&
        findTable(catalog, catalog.tables, table)?.primaryKey?.columns.length !== 1,
      // TypeORM leaves tables alone that it does not know.
      declareOwnTables: () => {},
      finish: importTidier(entityFiles),
    },
    async history(database): Promise<PastMigration[]> {
      const table = stringOf(config && configValue(config, 'migrationsTableName')) ?? 'migrations'
      const done = await readMigratorRecord(database, catalog, { name: table }, 'timestamp')
      return past.map(({ name, stamp, file }) => ({
        name,
        text: file.text,
        applied: done?.includes(String(stamp)),
      }))
    },
    async writeMigration({ name, plan, marker, manual }): Promise<string[]> {
      if (draft.changes().length > 0) {
        const onDisk = new Draft()
        const before = entitiesWithKin(entityFiles.map(({ path }) => new SourceFile(onDisk, path)))
        await validateEntities(
          project,
          catalog.dialect,
          { before, after: entitiesWithKin(entityFiles) },
          manual,
        )
      }
      const stamp = Math.max(Date.now(), (past.at(-1)?.stamp ?? 0) + 1)
      const title = name.replace(/(?:^|_)(.)/g, (_all, letter: string) => letter.toUpperCase())
      const sibling = past.at(-1)?.file ?? config ?? entityFiles[0]
      const ending = /\.\w+$/.exec(sibling?.path ?? '')?.[0] ?? '.ts'
      const folder = out ?? folderOf(project, config, past.at(-1)?.file)
      const path = join(folder, `${stamp}-${title}${ending}`)
      const isModule = ending === '.mjs' || (project.isModule && ending === '.js')
      draft.write(
        path,
        migrationFile(
          `${title}${stamp}`,
          plan,
          marker,
          ending.endsWith('ts') ? 'typescript' : isModule ? 'module' : 'commonjs',
        ),
      )
      const lists = config !== undefined && listsClasses(config)
      if (lists) {
        const local = importName(config, relativeImport(project, config, path), `${title}${stamp}`)
        append(config, as(configValue(config, 'migrations'), 'ArrayExpression') ?? config.program, local)
      }
      draft.save()
      return lists ? [path, config.path] : [path]
    },
  }
}

function migrationsIn(file: SourceFile): { name: string; stamp: number; file: SourceFile }[] {
  if (!/\bup\s*\(/.test(file.text)) return []
  const classes = [...findAll(file.program, 'ClassDeclaration'), ...findAll(file.program, 'ClassExpression')]
  return classes.flatMap(({ id }) => {
    const name = nameOf(id) ?? ''
    return /\d{13}$/.test(name) ? { name, stamp: Number(name.slice(-13)), file } : []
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

function folderOf({ root }: Project, config: SourceFile | undefined, latest: SourceFile | undefined): string {
  if (latest) return dirname(latest.path)
  const [pattern] = config
    ? elementsOf(configValue(config, 'migrations')).flatMap((entry) => staticText(config, entry) ?? [])
    : []
  if (pattern === undefined)
    return join(
      config ? dirname(config.path) : existsSync(join(root, 'src')) ? join(root, 'src') : root,
      'migrations',
    )
  const fixed = resolve(root, pattern.replace(/[^/\\]*[*{].*/, ''))
  const folder = fixed === root && basename(pattern) !== pattern ? join(root, 'migrations') : fixed
  // A pattern may name the compiled files.
  const compiled = ['dist', 'build']
    .map((name) => join(root, name) + sep)
    .find((prefix) => folder.startsWith(prefix))
  return compiled ? join(root, 'src', folder.slice(compiled.length).replace(/^src[/\\]/, '')) : folder
}

type Namers = Record<
  'primaryKeyName' | 'foreignKeyName' | 'indexName',
  (table: string, columns: readonly string[]) => string
>

/** The default naming strategy of the project's own copy of TypeORM. */
function defaultNamer(project: Project): ConstraintNamer {
  const main = resolveModule(project, 'typeorm')
  if (main === undefined) throw refusal("typeorm is not installed. Install the project's dependencies first.")
  const path = join(dirname(main), 'naming-strategy/DefaultNamingStrategy.js')
  const strategy = new (loadModule<{ DefaultNamingStrategy: new () => Namers }>(
    existsSync(path) ? path : main,
  ).DefaultNamingStrategy)()
  return (kind, table, columns) =>
    strategy[kind === 'primary' ? 'primaryKeyName' : kind === 'foreign' ? 'foreignKeyName' : 'indexName'](
      table,
      columns,
    )
}
