import { hilo, uuidv7 } from 'keywright'
import { keyColumn, keyRefColumn, keywright, versionColumn } from 'keywright/typeorm'
import { DataSource, EntitySchema, type EntitySchemaColumnOptions, type ObjectLiteral } from 'typeorm'
import { assertOneRow, childrenOf, newNote, newNotes, newParents, type Open } from './workloads.ts'

function entity(
  name: string,
  columns: Record<string, EntitySchemaColumnOptions>,
): EntitySchema<ObjectLiteral> {
  return new EntitySchema<ObjectLiteral>({ name, columns: { ...columns, title: { type: 'text' } } })
}

export const open: Open = async (url, variant) => {
  const managed = variant === 'managed'
  const Note = entity(
    'notes',
    managed
      ? { id: keyColumn(uuidv7()), version: versionColumn() }
      : { id: { type: 'uuid', primary: true }, version: { type: 'int', version: true } },
  )
  const Log = entity('logs', { id: { type: 'int', primary: true, generated: true } })
  const prefix = managed ? 'hilo' : 'serial'
  const id = (): EntitySchemaColumnOptions =>
    managed ? keyColumn(hilo()) : { type: 'bigint', primary: true, generated: true }
  const Parent = entity(`${prefix}_parents`, { id: id() })
  const Child = entity(`${prefix}_children`, {
    id: id(),
    parentId: managed ? keyRefColumn(hilo()) : { type: 'bigint' },
  })
  const source = await new DataSource({
    type: 'postgres',
    url,
    entities: [Note, Log, Parent, Child],
  }).initialize()
  const kw = managed ? await keywright(source) : undefined
  const { manager } = source
  const row: ObjectLiteral = await manager.save(Note, newNote(managed))
  return {
    insert: () => manager.insert(Note, newNote(managed)),
    insertMany: () => manager.insert(Note, newNotes(managed)),
    async update(): Promise<void> {
      const expected = { id: row.id, version: row.version++ }
      const changes = { title: 'Changed' }
      if (kw) await kw.update(Note, expected, changes)
      else assertOneRow((await manager.update(Note, expected, changes)).affected)
    },
    save: () => manager.save(Note, Object.assign(row, { title: `Change ${row.version}` })),
    async unmanaged(): Promise<unknown> {
      const log: ObjectLiteral = await manager.save(Log, { title: 'New' })
      await manager.update(Log, log.id, { title: 'Changed' })
      return manager.findOneBy(Log, { id: log.id })
    },
    families: () =>
      source.transaction(async (tx) => {
        const { identifiers } = await tx.insert(Parent, newParents())
        const children = childrenOf(identifiers as { id: string }[])
        return tx.createQueryBuilder().insert().into(Child).values(children).updateEntity(false).execute()
      }),
  }
}
