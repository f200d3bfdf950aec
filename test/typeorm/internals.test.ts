import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { tsid } from 'keywright'
import { keyColumn, keywright } from 'keywright/typeorm'
import { EntitySchema, QueryBuilder, SelectQueryBuilder, UpdateResult } from 'typeorm'
import { EntityMetadataBuilder } from 'typeorm/metadata-builder/EntityMetadataBuilder.js'
import { Subject } from 'typeorm/persistence/Subject.js'
import { SubjectDatabaseEntityLoader } from 'typeorm/persistence/SubjectDatabaseEntityLoader.js'
import { SubjectExecutor } from 'typeorm/persistence/SubjectExecutor.js'
import { QueryExpressionMap } from 'typeorm/query-builder/QueryExpressionMap.js'
import { describe, expect, it, onTestFinished } from 'vitest'
import { root } from '../harness/index.ts'
import { Book } from './entities.ts'
import { code, setups, useLibrary } from './library.ts'

type Method = (this: any, ...args: any[]) => any

/** Replaces a member of the real TypeORM for one test, or removes it. */
function alter(owner: object, name: string, replace?: (original: Method) => Method) {
  const original = Object.getOwnPropertyDescriptor(owner, name)!
  onTestFinished(() => void Object.defineProperty(owner, name, original))
  if (replace) Object.defineProperty(owner, name, { value: replace(original.value) })
  else Reflect.deleteProperty(owner, name)
}

const forgetting = (field: string) => (original: Method) =>
  function (this: object) {
    const copy = original.call(this)
    delete copy[field]
    return copy
  }

// Nothing here depends on the database.
describe.each(setups.filter(({ kind }) => kind === 'sqlite').slice(0, 1))('an altered TypeORM', (target) => {
  const library = useLibrary(target)

  it.each<[string, object, string, Parameters<typeof alter>[2]?]>([
    ['executeUpdateOperations', SubjectExecutor.prototype, 'executeUpdateOperations'],
    ['call of executeUpdateOperations', SubjectExecutor.prototype, 'execute', () => async () => {}],
    ['load', SubjectDatabaseEntityLoader.prototype, 'load'],
    ['mustBeUpdated', Subject.prototype, 'mustBeUpdated'],
    ['executeEntitiesAndRawResults', SelectQueryBuilder.prototype, 'executeEntitiesAndRawResults'],
    ['another way', QueryBuilder.prototype, 'createWhereClausesExpression'],
    [
      'extraAppendedAndWhereCondition',
      QueryBuilder.prototype,
      'createWhereExpression',
      () => () => ' WHERE a OR b',
    ],
    ['lockVersion', QueryExpressionMap.prototype, 'clone', forgetting('lockVersion')],
    [
      'valuesSet',
      QueryExpressionMap.prototype,
      'clone',
      (clone) =>
        function () {
          return Object.assign(clone.call(this), { valuesSet: { ...this.valuesSet } })
        },
    ],
  ])('is refused at start-up: %s', async (named, owner, name, replace) => {
    const source = await library.open()
    alter(owner, name, replace)
    await expect(keywright(source)).rejects.toMatchObject({
      ...code('UNSUPPORTED'),
      message: expect.stringContaining(named),
    })
  })

  it('is refused as soon as a column is declared, if a method is gone by then', async () => {
    const script = `
      import { UpdateQueryBuilder } from 'typeorm'
      import { versionColumn } from 'keywright/typeorm'
      UpdateQueryBuilder.prototype.where = undefined
      try { versionColumn() } catch (error) { console.log(error.code) }`
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
      cwd: root,
    })
    expect(stdout.trim()).toBe('UNSUPPORTED')
  })

  it('does not start with a key column that got no type', async () => {
    // As in a TypeORM that builds its metadata without this method, or in a second copy.
    alter(
      EntityMetadataBuilder.prototype,
      'build',
      (build) =>
        function (...args) {
          const entities = build.apply(this, args)
          for (const { columns } of entities) columns[0].type = keyColumn(tsid()).type
          return entities
        },
    )
    const entities = [new EntitySchema({ name: 'Widget', columns: { id: keyColumn(tsid()) } })]
    await expect(library.open({ entities })).rejects.toThrow(/install one copy of TypeORM/)
  })

  it('fails a checked write of which it gives no count', async () => {
    const { manager } = library.orm
    const book = await manager.save(Book, {})
    alter(
      UpdateResult,
      'from',
      (from) =>
        function (result) {
          return from.call(this, { ...result, affected: undefined })
        },
    )
    await expect(manager.save(Book, { ...book, title: 'a' })).rejects.toMatchObject(code('UNSUPPORTED'))
    await expect(manager.update(Book, book.id, { title: 'a', version: 9 })).rejects.toMatchObject(
      code('UNSUPPORTED'),
    )
  })

  it('fails a save that did not load its rows through the hooked method', async () => {
    const book = await library.orm.manager.save(Book, {})
    alter(SubjectDatabaseEntityLoader.prototype, 'load', () => async () => {})
    await expect(library.orm.manager.save(Book, book)).rejects.toMatchObject(code('UNSUPPORTED'))
  })
})
