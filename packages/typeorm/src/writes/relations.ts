/**
 * The relation query builder's `set`, `add`, `remove` and `addAndRemove`. A changed list raises its owner, and
 * each row whose link is written is checked if the object that names it holds a version.
 */
import { KeywrightError } from '@keywright/core'
import { expectedVersionOf, isMissing, listOf } from '@keywright/sql/internal'
import type { EntityMetadata, ObjectLiteral, RelationQueryBuilder } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { RAISED, withValue } from '../columns/entity-values.js'
import { atomically } from '../host/session.js'
import type { EntityQueryBuilder, Relation } from '../internals/shapes.js'
import type { BuilderWrite } from '../wiring.js'
import { carriedBy } from './carried.js'

export type RelationStep = readonly [method: 'set' | 'add' | 'remove', value: unknown]

/** The copies of builders on which TypeORM's own methods are being run. */
export const runningRelations = new WeakSet<EntityQueryBuilder>()

/** `write.model` is that of the entities in `of`. */
export function changeRelation(write: BuilderWrite, steps: readonly RelationStep[]): Promise<void> {
  const { builder, model, runner } = write
  const relation = builder.expressionMap.relationMetadata
  const owners = listOf<unknown>(builder.expressionMap.of)
  const work = async (): Promise<void> => {
    for (const owner of owners) {
      const version = carriedBy(builder, model, asEntity(owner))
      if (!model.version) continue
      const values = relation.isWithJoinColumn ? relation.createValueMap(steps[0]?.[1]) : {}
      const filter = filterFor(namingColumnsOf(relation), owner)
      await updateRow(write, model.metadata, filter, values, owner, version)
    }
    if (relation.isWithJoinColumn) return
    for (const step of steps) await changeList(write, relation, owners, step)
  }
  return relation.isWithJoinColumn && owners.length === 1 ? work() : atomically(runner, work)
}

/** Whether the change needs more than TypeORM's own statement, which raises the rows that it updates. */
export function involvesVersions(builder: EntityQueryBuilder, steps: readonly RelationStep[]): boolean {
  const { of, relationMetadata: relation, lockMode } = builder.expressionMap
  const fits = ([method]: RelationStep): boolean =>
    (method === 'set') !== (relation.isOneToMany || relation.isManyToMany)
  // TypeORM reports what is wrong with these, or has nothing to do.
  if (!of || !steps.every(fits) || steps.every(([, value]) => listOf(value).length === 0)) return false
  if (lockMode === 'optimistic') return true
  const holdsVersion = (metadata: EntityMetadata, rows: unknown): boolean =>
    listOf(rows).some((row) => !isMissing(versionIn(metadata, row)))
  if (relation.isWithJoinColumn) return holdsVersion(relation.entityMetadata, of)
  if (relation.entityMetadata.versionColumn) return true
  return (
    !relation.isManyToMany && steps.some(([, rows]) => holdsVersion(relation.inverseEntityMetadata, rows))
  )
}

async function changeList(
  write: BuilderWrite,
  relation: Relation,
  owners: readonly unknown[],
  [method, value]: RelationStep,
): Promise<void> {
  const rows = relation.inverseEntityMetadata
  const isChecked = (row: unknown): boolean => !relation.isManyToMany && !isMissing(versionIn(rows, row))
  const link = relation.inverseRelation as Relation
  for (const row of listOf(value).filter(isChecked)) {
    for (const owner of owners) {
      const filter = filterFor(rows.primaryColumns, row)
      if (method !== 'remove')
        await updateRow(write, rows, filter, link.createValueMap(owner), row, versionIn(rows, row))
      else {
        for (const column of link.joinColumns)
          column.setEntityValue(filter, partOf(column.referencedColumn as TypeOrmColumn, owner))
        // A row that is not in the list is left alone, as TypeORM does.
        await updateRow(write, rows, filter, link.createValueMap(null), row, versionIn(rows, row)).catch(
          unlessNotFound,
        )
      }
    }
  }
  const rest = listOf(value).filter((row) => !isChecked(row))
  if (rest.length === 0) return
  const copy = write.builder.clone().setQueryRunner(write.runner) as RelationQueryBuilder<ObjectLiteral>
  runningRelations.add(copy)
  await copy[method](Array.isArray(value) ? rest : value)
}

/** Updates one row, with a check if a version is given, and reports the new version on the caller's object. */
async function updateRow(
  { runner, host, journal }: BuilderWrite,
  metadata: EntityMetadata,
  filter: ObjectLiteral,
  values: ObjectLiteral,
  given: unknown,
  version: unknown,
): Promise<void> {
  const model = host.entity(metadata.target)
  const column = metadata.versionColumn as TypeOrmColumn
  const expected = isMissing(version) ? undefined : expectedVersionOf(model, version)
  const update = runner.manager.createQueryBuilder().update(metadata.target)
  // Listeners hear of a link that is written, and not of an owner that is only raised.
  update.callListeners(Object.keys(values).length > 0)
  await update
    .set(withValue(values, column, expected ?? RAISED))
    .where(filter)
    .execute()
  if (expected === undefined || isMissing(versionIn(metadata, given))) return
  journal.remember(runner, model, [given as ObjectLiteral])
  column.setEntityValue(given as ObjectLiteral, expected + 1)
}

/** The columns by which `of` names an entity: those that its list refers to, or else its primary key. */
function namingColumnsOf(relation: Relation): readonly TypeOrmColumn[] {
  if (relation.isWithJoinColumn) return relation.entityMetadata.primaryColumns
  const other = relation.inverseRelation as Relation
  const references = relation.isManyToManyOwner
    ? relation.joinColumns
    : relation.isManyToMany
      ? other.inverseJoinColumns
      : other.joinColumns
  return references.map((column) => column.referencedColumn as TypeOrmColumn)
}

function filterFor(columns: readonly TypeOrmColumn[], row: unknown): ObjectLiteral {
  const filter: ObjectLiteral = {}
  for (const column of columns) column.setEntityValue(filter, partOf(column, row))
  return filter
}

function partOf(column: TypeOrmColumn, row: unknown): unknown {
  const entity = asEntity(row)
  return entity ? column.getEntityValue(entity) : row
}

function versionIn({ versionColumn }: EntityMetadata, row: unknown): unknown {
  const entity = asEntity(row)
  return entity && versionColumn?.getEntityValue(entity)
}

/** The object that names a row, unless a bare key does. */
function asEntity(row: unknown): ObjectLiteral | undefined {
  return typeof row === 'object' && row !== null ? row : undefined
}

function unlessNotFound(error: unknown): void {
  if (!(error instanceof KeywrightError) || error.code !== 'NOT_FOUND') throw error
}
