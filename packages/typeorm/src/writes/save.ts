import { KeywrightError } from '@keywright/core'
import { explainMiss, keyText, runAsync } from '@keywright/sql/internal'
import type { ObjectLiteral } from 'typeorm'
import { translated } from '../host/errors.js'
import type { Model } from '../host/model.js'
import { atomically } from '../host/session.js'
import type { Executor, Subject } from '../internals/shapes.js'
import type { Wiring } from '../wiring.js'
import { type RowWrite, rowWrites } from './change.js'
import { versionRequired } from './filter.js'
import { expectedVersions, keyOfSubject } from './loaded.js'
import { inLockOrder, isIndependent, isWritten, ownersOfChangedLinks, runsOf } from './subjects.js'

type Step = () => Promise<void>
type UpdateList = 'updateSubjects' | 'softRemoveSubjects' | 'recoverSubjects'

/** One `save`, `remove`, `softRemove` or `recover`, whose statements check the versions of its entities. */
export class Save {
  readonly #wiring: Wiring
  readonly #executor: Executor
  /** The entities that were updated, since one may be listed twice. */
  readonly #updated = new Set<ObjectLiteral | undefined>()
  #early: Subject[] = []
  #wrote: boolean

  constructor(wiring: Wiring, executor: Executor) {
    this.#wiring = wiring
    this.#executor = executor
    this.#wrote = Boolean(executor.options?.chunk)
  }

  async execute(proceed: Step): Promise<void> {
    const { queryRunner, allSubjects } = this.#executor
    const { host, journal } = this.#wiring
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
    }
    // Even under `transaction: false`, a loser must change nothing.
    const several =
      allSubjects.filter(isWritten).length > 1 || allSubjects.some(({ metadata }) => metadata.treeType)
    const checked = allSubjects.some((subject) => expectedVersions.has(subject))
    const links = ownersOfChangedLinks(allSubjects).length > 0
    await (checked && (several || links) ? atomically(queryRunner, work) : work())
  }

  /** The first step after the listeners, which may have changed more. */
  async insert(proceed: Step): Promise<void> {
    const executor = this.#executor
    for (const owner of ownersOfChangedLinks(executor.allSubjects)) {
      const column = owner.metadata.versionColumn
      if (column) owner.changeMaps.push({ column, value: expectedVersions.get(owner) ?? 0 })
    }
    for (const subject of executor.allSubjects) this.#prepare(subject)
    if (executor.insertSubjects.length === 0) return
    // A loser then inserts nothing. On MySQL, racers that first insert a child would deadlock on its parent.
    const early = executor.allSubjects.filter((one) => expectedVersions.has(one) && isIndependent(one))
    executor.updateSubjects = early
    await executor.executeUpdateOperations()
    this.#early = early
    await proceed()
    this.#wrote = true
  }

  /** One row at a time: on MySQL, statements sent together would go on after one of them had failed. */
  async update(list: UpdateList, proceed: Step): Promise<void> {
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

  async remove(proceed: Step): Promise<void> {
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

  /** Refuses before the first statement, and starts a new row at version 1. */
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
    if (this.#updated.has(subject.entity)) return true
    this.#updated.add(subject.entity)
    return false
  }

  #ask(subject: Subject): RowWrite | undefined {
    const version = subject.metadata.versionColumn
    if (!version || !subject.identifier) return undefined
    const write = { version, expected: expectedVersions.get(subject) }
    rowWrites.set(subject.identifier, write)
    return write
  }

  #explain(subject: Subject): Promise<KeywrightError> {
    const { host } = this.#wiring
    const model = host.managed(subject.metadata) as Model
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

/** Whether the row was already soft-deleted, or not, as asked. TypeORM's statement then matches nothing. */
function isSettled({ metadata, databaseEntity }: Subject, list: UpdateList): boolean {
  const deletedAt = databaseEntity && metadata.deleteDateColumn?.getEntityValue(databaseEntity)
  if (list === 'updateSubjects' || deletedAt === undefined) return false
  return (deletedAt !== null) === (list === 'softRemoveSubjects')
}
