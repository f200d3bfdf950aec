import { DataSource } from 'typeorm'
import { SubjectExecutor } from 'typeorm/persistence/SubjectExecutor.js'
import { unknownTypeOrm } from './around.js'

const EXPRESSION_FIELDS = [
  'wheres',
  'whereEntities',
  'insertColumns',
  'extraReturningColumns',
  'updateEntity',
  'callListeners',
  'useTransaction',
  'onIgnore',
]
const EXECUTOR_FIELDS = ['queryRunner', 'allSubjects', 'insertSubjects', 'updateSubjects', 'removeSubjects']

/** Checks the internal fields that the hooks read. `around` checks the methods. */
export function assertKnownInternals(dataSource: DataSource): void {
  if (!(dataSource instanceof DataSource)) throw unknownTypeOrm('the data source comes from another copy')
  const runner = dataSource.createQueryRunner()
  const builder = dataSource.createQueryBuilder(runner).insert()
  const values = {}
  const { expressionMap } = builder.values(values).orUpdate(['column'], ['key'])
  const executor = new SubjectExecutor(runner, [])
  const missing = [
    ...EXPRESSION_FIELDS.filter((field) => !(field in expressionMap)),
    ...EXECUTOR_FIELDS.filter((field) => !(field in executor)),
    ...(expressionMap.valuesSet === values ? [] : ['valuesSet']),
    ...(expressionMap.onUpdate?.overwrite?.[0] === 'column' ? [] : ['onUpdate']),
    ...(Reflect.get(builder, 'queryRunner') === runner ? [] : ['queryRunner']),
  ]
  if (missing.length > 0) throw unknownTypeOrm(`it has no ${missing.join(', ')}`)
}
