import { listOf } from '@keywright/sql/internal'
import {
  type DataSource,
  type EntityTarget,
  type ObjectLiteral,
  type QueryRunner,
  SelectQueryBuilder,
} from 'typeorm'
import { EntityPersistExecutor } from 'typeorm/persistence/EntityPersistExecutor.js'
import { SubjectDatabaseEntityLoader } from 'typeorm/persistence/SubjectDatabaseEntityLoader.js'
import { SubjectExecutor } from 'typeorm/persistence/SubjectExecutor.js'
import { alsoTypeOrms, translated } from '../host/errors.js'
import { calledBy } from '../host/own-locks.js'
import { around } from '../internals/around.js'
import type { Subject, TypeOrmExecutor } from '../internals/shapes.js'
import { wiringOf } from '../wiring.js'
import { loadSubjects } from '../writes/loaded.js'
import { Save, type SaveStep } from '../writes/save.js'

interface PersistCall {
  readonly dataSource?: DataSource
  /** The data source's name in TypeORM 0.3. */
  readonly connection: DataSource
  readonly queryRunner: QueryRunner | undefined
  readonly target: EntityTarget<ObjectLiteral> | undefined
  readonly entity: unknown
}

const AFTER_WRITES = ['afterInsert', 'afterUpdate', 'afterRemove', 'afterSoftRemove', 'afterRecover'] as const

const saves = new WeakMap<TypeOrmExecutor, Save>()
/** How many saves are reading their rows on each runner. */
const loading = new WeakMap<QueryRunner, number>()

/** Subscribers cannot do this: they are optional, and see neither the statement nor its count of rows. */
export function hookPersistence(): void {
  around(EntityPersistExecutor.prototype, 'execute', (self: PersistCall, proceed: SaveStep) => {
    const host = wiringOf(self.dataSource ?? self.connection)?.host
    if (!host) return proceed()
    const saved = host.scope(self.queryRunner, proceed)
    return saved.catch((error) => {
      const target = self.target ?? listOf(self.entity)[0]?.constructor
      // A cascade can reach a version from an entity that has none.
      throw host.managedTarget(target) ? translated(error) : alsoTypeOrms(error)
    })
  })
  around(
    SubjectDatabaseEntityLoader.prototype,
    'load',
    (self: { queryRunner: QueryRunner; subjects: Subject[] }, load: (mode: string) => Promise<void>, mode) =>
      loadSubjects(self.queryRunner, self.subjects, mode, () => uncached(self.queryRunner, () => load(mode))),
  )
  around(
    SelectQueryBuilder.prototype,
    'getMany',
    (self: SelectQueryBuilder<object>, proceed: () => unknown) => {
      if (loading.get(Reflect.get(self, 'queryRunner'))) self.cache(false)
      return proceed()
    },
  )
  around(SubjectExecutor.prototype, 'execute', (self: TypeOrmExecutor, execute: SaveStep) => {
    const wiring = wiringOf(self.queryRunner.connection)
    if (!wiring) return execute()
    const tracked = !wiring.host.gate && hasListeners(self)
    const proceed: SaveStep = tracked ? () => calledBy(self.queryRunner, execute) : execute
    if (!self.allSubjects.some(({ metadata }) => wiring.host.managed(metadata))) return proceed()
    const save = new Save(wiring, self)
    saves.set(self, save)
    // The entry would keep all that the save refers to alive until the next full garbage collection.
    return save.execute(proceed).finally(() => saves.delete(self))
  })
  hookStep('executeInsertOperations', (save, proceed) => save.insert(proceed))
  hookStep('executeUpdateOperations', (save, proceed) => save.update('updateSubjects', proceed))
  hookStep('executeRemoveOperations', (save, proceed) => save.remove(proceed))
  hookStep('executeSoftRemoveOperations', (save, proceed) => save.update('softRemoveSubjects', proceed))
  hookStep('executeRecoverOperations', (save, proceed) => save.update('recoverSubjects', proceed))
}

/** Whether a save may run the application's code while it holds locks. Only such a save pays for being tracked. */
function hasListeners({ queryRunner, allSubjects }: TypeOrmExecutor): boolean {
  return (
    allSubjects.some(({ metadata }) => metadata.listeners.length > 0) ||
    queryRunner.connection.subscribers.some((subscriber) => AFTER_WRITES.some((event) => subscriber[event]))
  )
}

/** Under `cache: { alwaysEnabled: true }`, a save would compare its entity with an old copy of the row. */
function uncached(runner: QueryRunner, load: SaveStep): Promise<void> {
  if (!runner.connection.options.cache || !wiringOf(runner.connection)) return load()
  const count = (change: number): unknown => loading.set(runner, (loading.get(runner) ?? 0) + change)
  count(1)
  return load().finally(() => count(-1))
}

function hookStep(name: string, handle: (save: Save, proceed: SaveStep) => Promise<void>): void {
  around(SubjectExecutor.prototype, name, (self: TypeOrmExecutor, proceed: SaveStep) => {
    const save = saves.get(self)
    return save ? handle(save, proceed) : proceed()
  })
}
