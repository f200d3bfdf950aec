import { KeywrightError } from '@keywright/core'
import { expectedVersionOf, explainMiss, isMissing, keyText, runAsync } from '@keywright/sql/internal'
import type { ObjectLiteral } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { RAISED } from '../columns/entity-values.js'
import { translated } from '../host/errors.js'
import type { TypeOrmModel } from '../host/model.js'
import { atomically } from '../host/session.js'
import { unknownTypeOrm } from '../internals/around.js'
import type { Subject, TypeOrmExecutor } from '../internals/shapes.js'
import type { DataSourceWiring } from '../wiring.js'
import { rowWrites, type SavedRowCheck } from './change.js'
import { versionRequired } from './filter.js'
import { changedLists, compared, expectedVersions, keyOfSubject } from './loaded.js'
import { rememberLists } from './read-lists.js'
import {
  inLockOrder,
  isIndependent,
  isWritten,
  relinkedRowsOf,
  runsOf,
  tieDroppedRowsToOwners,
} from './subjects.js'

export type SaveStep = () => Promise<void>
type UpdateList = 'updateSubjects' | 'softRemoveSubjects' | 'recoverSubjects'

/** One `save`, `remove`, `softRemove` or `recover`, whose statements check the versions of its entities. */
export class Save {
  readonly #wiring: DataSourceWiring
  readonly #executor: TypeOrmExecutor
  /** The entities that were updated, since one may be listed twice. */
  readonly #updated = new Set<object>()
  /** The existing, versioned entities whose lists change. */
  readonly #owners: ReadonlySet<Subject>
  #early: Subject[] = []
  #wrote: boolean

  constructor(wiring: DataSourceWiring, executor: TypeOrmExecutor) {
    this.#wiring = wiring
    this.#executor = executor
    this.#wrote = Boolean(executor.options?.chunk)
    this.#owners = new Set(
      executor.allSubjects.filter(
        (one) => changedLists.has(one) && one.metadata.versionColumn && one.databaseEntity,
      ),
    )
  }

  async execute(proceed: SaveStep): Promise<void> {
    const { queryRunner, allSubjects } = this.#executor
    const { host, journal } = this.#wiring
    if (!compared.has(allSubjects)) throw unknownTypeOrm('a save did not load its rows in the usual way')
    tieDroppedRowsToOwners(allSubjects)
    const linked = this.#expectLinkedRows()
    const unlinked = relinkedRowsOf(allSubjects, 'dropped')
    const work = async (): Promise<void> => {
      for (const { metadata, entity } of allSubjects) {
        const model = host.managed(metadata)
        if (model && entity) journal.remember(queryRunner, model, [entity])
      }
      try {
        await proceed()
      } catch (error) {
        const lost = error instanceof KeywrightError && ['STALE_VERSION', 'NOT_FOUND'].includes(error.code)
        if (lost && this.#wrote) journal.spoil(queryRunner, error)
        throw translated(error)
      }
      for (const { model, entity, expected } of linked) {
        journal.remember(queryRunner, model, [entity])
        model.metadata.versionColumn?.setEntityValue(entity, expected + 1)
      }
      for (const [subject, entity] of unlinked) this.#reportUnlinked(subject, entity)
      for (const { metadata, entity } of allSubjects) {
        if (entity) journal.onRollback(queryRunner, rememberLists(metadata, entity))
      }
    }
    // Even under `transaction: false`, a loser must change nothing.
    const several =
      allSubjects.filter(isWritten).length > 1 || allSubjects.some(({ metadata }) => metadata.treeType)
    const checked = allSubjects.some((subject) => expectedVersions.has(subject))
    await ((checked && several) || this.#owners.size > 0 ? atomically(queryRunner, work) : work())
  }

  /** The first step after the listeners, which may have changed more. */
  async insert(proceed: SaveStep): Promise<void> {
    const executor = this.#executor
    for (const owner of this.#owners) raise(owner)
    for (const subject of executor.allSubjects) this.#prepare(subject)
    if (executor.insertSubjects.length === 0 && this.#owners.size === 0) return
    // A loser then inserts nothing. On MySQL, racers that first insert a child would deadlock on its parent.
    const early = executor.allSubjects.filter(
      (one) => (expectedVersions.has(one) || this.#owners.has(one)) && isIndependent(one),
    )
    executor.updateSubjects = early
    await executor.executeUpdateOperations()
    this.#early = early
    await proceed()
    this.#wrote ||= executor.insertSubjects.length > 0
  }

  /** One row at a time: on MySQL, statements sent together would go on after one of them had failed. */
  async update(list: UpdateList, proceed: SaveStep): Promise<void> {
    const executor = this.#executor
    const subjects = executor[list]
    for (const subject of inLockOrder(subjects)) {
      if (expectedVersions.has(subject) && this.#isRepeat(subject)) continue
      const write = this.#ask(subject)
      executor[list] = [subject]
      this.#wrote ||= Boolean(subject.metadata.treeType)
      await proceed()
      if (write?.expected !== undefined && write.affected === 0 && !isSettled(subject, list)) {
        throw await this.#explain(subject)
      }
      this.#wrote = true
    }
    executor[list] = list === 'updateSubjects' ? [...this.#early, ...subjects] : subjects
  }

  async remove(proceed: SaveStep): Promise<void> {
    const executor = this.#executor
    const subjects = executor.removeSubjects
    const emptied = new Set<string>()
    for (const run of runsOf(subjects)) {
      const [{ metadata }] = run
      const writes = run.map((subject) => this.#ask(subject))
      executor.removeSubjects = run
      await proceed()
      const count = writes.find((write) => write)?.affected ?? run.length
      if (count > 0) emptied.add(metadata.tablePath)
      this.#wrote ||= count > 0 || Boolean(metadata.treeType)
      if (count >= new Set(run.map((subject) => keyText(keyOfSubject(subject)))).size) continue
      // A row that this call deleted through `on delete cascade` is not counted.
      const cascades = metadata.foreignKeys.some(
        ({ onDelete, referencedTablePath }) => onDelete === 'CASCADE' && emptied.has(referencedTablePath),
      )
      await this.#explainRemoval(run, cascades)
    }
    executor.removeSubjects = subjects
  }

  /** A row that is linked without a cascade is updated too, so the version of its listed object is checked. */
  #expectLinkedRows(): { model: TypeOrmModel; entity: ObjectLiteral; expected: number }[] {
    return relinkedRowsOf(this.#executor.allSubjects, 'added').flatMap(([subject, entity]) => {
      const model = this.#wiring.host.managed(subject.metadata)
      const given = subject.metadata.versionColumn?.getEntityValue(entity)
      if (!model || isMissing(given)) return []
      const expected = expectedVersionOf(model, given)
      expectedVersions.set(subject, expected)
      return { model, entity, expected }
    })
  }

  /** Unlinking a row raises it. Its object follows, so it can join another list; one that was stale stays so. */
  #reportUnlinked({ metadata, identifier }: Subject, entity: ObjectLiteral): void {
    if (!rowWrites.get(identifier as ObjectLiteral)?.affected) return
    const model = this.#wiring.host.managed(metadata)
    const version = metadata.versionColumn?.getEntityValue(entity)
    if (!model || isMissing(version)) return
    this.#wiring.journal.remember(this.#executor.queryRunner, model, [entity])
    metadata.versionColumn?.setEntityValue(entity, Number(version) + 1)
  }

  /** Refuses before the first statement, and leaves a new row's version to the insert. */
  #prepare(subject: Subject): void {
    const model = this.#wiring.host.managed(subject.metadata)
    const version = subject.metadata.versionColumn
    if (!model || !version || expectedVersions.has(subject)) return
    if (subject.mustBeInserted) {
      subject.changeMaps = subject.changeMaps.filter(({ column }) => column !== version)
    } else if (model.version?.required && isWritten(subject)) {
      const remedy = subject.entity
        ? 'Load the entity first, or set its version.'
        : 'This save would change one through a list of another entity: save or remove it by itself.'
      throw versionRequired(model, remedy)
    }
  }

  #isRepeat(subject: Subject): boolean {
    const entity = subject.entity ?? subject
    if (this.#updated.has(entity)) return true
    this.#updated.add(entity)
    return false
  }

  #ask(subject: Subject): SavedRowCheck | undefined {
    const version = subject.metadata.versionColumn
    if (!version || !subject.identifier) return undefined
    const write = { version, expected: expectedVersions.get(subject) }
    rowWrites.set(subject.identifier, write)
    return write
  }

  #explain(subject: Subject): Promise<KeywrightError> {
    const { host } = this.#wiring
    const model = host.managed(subject.metadata) as TypeOrmModel
    const session = host.sessionOn(this.#executor.queryRunner)
    return runAsync(
      explainMiss(host, model, keyOfSubject(subject), expectedVersions.get(subject) ?? 0, session),
    )
  }

  async #explainRemoval(run: readonly Subject[], cascades: boolean): Promise<void> {
    let gone: KeywrightError | undefined
    for (const subject of run.filter((one) => expectedVersions.has(one))) {
      const error = await this.#explain(subject)
      if (error.code === 'STALE_VERSION') throw error
      gone ??= error
    }
    if (gone && !cascades) throw gone
  }
}

/** Has TypeORM update the owner of a changed list, even if nothing else of it changes. */
function raise(owner: Subject): void {
  // Their own statements raise these.
  if (owner.canBeSoftRemoved || owner.canBeRecovered) return
  // The other changes of an entity that no cascade updates are not to be written.
  if (!owner.canBeUpdated) Object.assign(owner, { canBeUpdated: true, changeMaps: [] })
  owner.changeMaps.push({ column: owner.metadata.versionColumn as TypeOrmColumn, value: RAISED })
}

/** Whether the row was already soft-deleted, or not, as asked. TypeORM's statement then matches nothing. */
function isSettled({ metadata, databaseEntity }: Subject, list: UpdateList): boolean {
  const deletedAt = databaseEntity && metadata.deleteDateColumn?.getEntityValue(databaseEntity)
  if (list === 'updateSubjects' || deletedAt === undefined) return false
  return (deletedAt !== null) === (list === 'softRemoveSubjects')
}
