/**
 * Checks, each time that `keywright()` runs, the internals of TypeORM that the hooks rely on. A hook that
 * TypeORM passed by would let a stale write through without a word. No statement is sent.
 */
import { DataSource, type QueryRunner } from 'typeorm'
import { EntityPersistExecutor } from 'typeorm/persistence/EntityPersistExecutor.js'
import { Subject } from 'typeorm/persistence/Subject.js'
import { SubjectDatabaseEntityLoader } from 'typeorm/persistence/SubjectDatabaseEntityLoader.js'
import { SubjectExecutor } from 'typeorm/persistence/SubjectExecutor.js'
import { around, lostMethods, unknownTypeOrm } from './around.js'
import { filterOf, runnerOf } from './shapes.js'

const EXPRESSION_FIELDS = [
  'wheres',
  'whereEntities',
  'insertColumns',
  'extraReturningColumns',
  'updateEntity',
  'callListeners',
  'useTransaction',
  'onIgnore',
  'parameters',
  'joinAttributes',
  'relationLoadStrategy',
  'aliasNamePrefixingEnabled',
]
const EXECUTOR_FIELDS = [
  'queryRunner',
  'allSubjects',
  'insertSubjects',
  'updateSubjects',
  'removeSubjects',
  'softRemoveSubjects',
  'recoverSubjects',
]
const SUBJECT_FIELDS = [
  'identifier',
  'parentSubject',
  'changeMaps',
  'canBeUpdated',
  'canBeSoftRemoved',
  'canBeRecovered',
  'mustBeInserted',
  'mustBeUpdated',
  'mustBeRemoved',
  'mustBeSoftRemoved',
  'mustBeRecovered',
  'recompute',
]
const SAVE_STEPS = ['Insert', 'Update', 'Remove', 'SoftRemove', 'Recover'].map(
  (kind) => `execute${kind}Operations`,
)

/** Throws `UNSUPPORTED`, naming what is missing or works in another way. */
export async function assertKnownInternals(dataSource: DataSource): Promise<void> {
  if (!(dataSource instanceof DataSource)) throw unknownTypeOrm('the data source comes from another copy')
  const runner = dataSource.createQueryRunner()
  const missing = lostMethods()
  for (const check of missing.length > 0 ? [] : [inBuilders, inSaves]) {
    try {
      missing.push(...(await check(dataSource, runner)))
    } catch (cause) {
      throw unknownTypeOrm('its query builders or saves work in another way', cause)
    }
  }
  if (missing.length > 0) throw unknownTypeOrm(`it has no ${missing.join(', ')}`)
}

function inBuilders(dataSource: DataSource, runner: QueryRunner): string[] {
  const values = { a: 1 }
  const insert = dataSource.createQueryBuilder(runner).insert().values(values).orUpdate(['column'], ['key'])
  const update = dataSource
    .createQueryBuilder(runner)
    .setLock('optimistic', 7)
    .update('t')
    .set(values)
    .where('a OR b')
  update.expressionMap.extraAppendedAndWhereCondition = 'c'
  const copy = update.clone()
  const relation = dataSource.createQueryBuilder(runner).relation('list').of(values)
  return [
    ...absent(insert.expressionMap, EXPRESSION_FIELDS),
    ...untrue({
      valuesSet: insert.expressionMap.valuesSet === values && copy.expressionMap.valuesSet === values,
      onUpdate: insert.expressionMap.onUpdate?.overwrite?.[0] === 'column',
      queryRunner: runnerOf(insert) === runner,
      queryType: copy.expressionMap.queryType === 'update',
      lockVersion: copy.expressionMap.lockMode === 'optimistic' && copy.expressionMap.lockVersion === 7,
      createWhereClausesExpression: filterOf(copy).includes('a OR b'),
      extraAppendedAndWhereCondition: /a OR b\)? \) AND \( c \)/.test(copy.getQuery()),
      of: relation.expressionMap.of === values,
    }),
  ]
}

/** Runs a save of nothing, to see that TypeORM takes each step through the method that is hooked. */
async function inSaves(dataSource: DataSource, runner: QueryRunner): Promise<string[]> {
  const subjects: Subject[] = []
  const executor = new SubjectExecutor(runner, subjects, { listeners: false })
  const fields = absent(executor, EXECUTOR_FIELDS)
  const skipped = new Set(SAVE_STEPS)
  for (const name of SAVE_STEPS) around(executor, name, async () => skipped.delete(name))
  await executor.execute()
  const loader = new SubjectDatabaseEntityLoader(runner, subjects)
  const call = new EntityPersistExecutor(dataSource, runner, 'save', 'target', subjects)
  return [
    ...fields,
    ...[...skipped].map((name) => `call of ${name}()`),
    ...absent(new Subject({ metadata: undefined as never }), SUBJECT_FIELDS),
    ...absent(loader, ['queryRunner', 'subjects']),
    ...absent(call, ['queryRunner', 'target', 'entity', 'dataSource' in call ? 'dataSource' : 'connection']),
  ]
}

function absent(owner: object, fields: readonly string[]): string[] {
  return fields.filter((field) => !(field in owner))
}

function untrue(facts: Record<string, boolean>): string[] {
  return Object.keys(facts).filter((name) => !facts[name])
}
