import type { TableName } from '@keywright/sql/internal'
import { importTidier } from '../../source/sources.js'
import { findNamed, findTable } from '../names.js'
import { CannotEdit, type OrmContext, type SchemaEditor } from '../orm.js'
import type { TypeOrmConfig } from './config.js'
import { DIALECTS } from './dialects.js'
import { type EntityContext, EntityEditor } from './editor/entity-editor.js'
import { withLoadedNames } from './schema/loaded-names.js'
import { linkOf, referencesOf } from './schema/references.js'
import { classesOf, type Entity, entitiesWithKin, withKin } from './schema.js'

/** `known` are the entities before any edit. TypeORM leaves unknown tables alone, so Keywright's are not declared. */
export function editorOf(
  { catalog }: OrmContext,
  config: TypeOrmConfig,
  known: readonly Entity[],
): SchemaEditor {
  const references = [...referencesOf(known), ...(config.loaded?.references ?? [])]
  const entityOf = (table: TableName): Entity => {
    const found = findTable(catalog, known, table)
    if (!found) throw new CannotEdit('no entity, or more than one, is found for the table')
    const own = withKin(found).map(({ file }) => file)
    const current = entitiesWithKin([...new Set(own)])
    // The names of twins are left as the source has them, also where only one of them is among these files.
    const named = withLoadedNames(current, config.loaded?.entities)
    return (findTable(catalog, named, table) ?? findTable(catalog, current, table)) as Entity
  }
  const editing: EntityContext = {
    dialect: catalog.dialect,
    namer: config.hasDefaultNames ? config.namer : undefined,
    entityOf,
    columnsOf: (relation) => linkOf(relation, known)?.columns ?? relation.columns,
    isJoinColumn: (table, column) =>
      references.some((each) => findTable(catalog, [each.table], table) && findNamed(each.columns, column)),
    otherHeirs: (holder, alike) =>
      known
        .filter((entity) => withKin(entity).some((other) => isSameClass(other, holder)))
        .filter((entity) => !alike.some((other) => findTable(catalog, [entity], other))),
    editorOfKin(table, holder, alike): EntityEditor {
      const others = editing.otherHeirs(holder, alike)
      if (others.length > 0) {
        const entities = others.map(({ entityName }) => entityName).join(', ')
        throw new CannotEdit(
          `${holder.entityName} also declares it for ${entities}: name them in the same command, or move it out of that class`,
        )
      }
      const current = (): Entity =>
        classesOf(holder.file).find((other) => isSameClass(other, holder)) as Entity
      return new EntityEditor({ ...editing, entityOf: current }, table)
    },
  }
  return {
    wideIntegers: {
      column: DIALECTS[catalog.dialect].readsBigintAsNumber ? 'number' : 'string',
      key: 'string',
    },
    table: (table) => new EntityEditor(editing, table),
    isJoinTable: (table) =>
      !findTable(catalog, known, table) &&
      findTable(catalog, catalog.tables, table)?.primaryKey?.columns.length !== 1,
    finish: importTidier(config.entityFiles),
  }
}

function isSameClass(a: Entity, b: Entity): boolean {
  return a.file === b.file && a.entityName === b.entityName
}
