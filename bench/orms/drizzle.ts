import { and, eq } from 'drizzle-orm'
import { drizzle, type NodePgDatabase } from 'drizzle-orm/node-postgres'
import { bigint, bigserial, integer, pgTable, serial, text, uuid } from 'drizzle-orm/pg-core'
import { hilo, uuidv7 } from 'keywright'
import { keywright } from 'keywright/drizzle'
import { key, keyRef, version } from 'keywright/drizzle/pg'
import {
  assertOneRow,
  childrenOf,
  newNote,
  newNotes,
  newParents,
  type Open,
  type Workloads,
} from './workloads.ts'

const logs = pgTable('logs', { id: serial().primaryKey(), title: text().notNull() })

async function unmanaged(db: NodePgDatabase): Promise<unknown> {
  const [{ id } = { id: 0 }] = await db.insert(logs).values({ title: 'New' }).returning({ id: logs.id })
  await db.update(logs).set({ title: 'Changed' }).where(eq(logs.id, id))
  return db.select().from(logs).where(eq(logs.id, id))
}

async function bare(db: NodePgDatabase): Promise<Workloads> {
  const notes = pgTable('notes', {
    id: uuid().primaryKey(),
    version: integer().notNull().default(1),
    title: text().notNull(),
  })
  const parents = pgTable('serial_parents', { id: bigserial({ mode: 'bigint' }).primaryKey(), title: text() })
  const children = pgTable('serial_children', {
    id: bigserial({ mode: 'bigint' }).primaryKey(),
    parentId: bigint({ mode: 'bigint' }),
    title: text(),
  })
  type Note = typeof notes.$inferInsert
  const row = { ...(newNote(false) as Note), version: 1 }
  await db.insert(notes).values(row)
  return {
    insert: async () => db.insert(notes).values(newNote(false) as Note),
    insertMany: async () => db.insert(notes).values(newNotes(false) as Note[]),
    async update(): Promise<void> {
      const { rowCount } = await db
        .update(notes)
        .set({ title: 'Changed', version: row.version + 1 })
        .where(and(eq(notes.id, row.id), eq(notes.version, row.version)))
      assertOneRow(rowCount)
      row.version++
    },
    unmanaged: () => unmanaged(db),
    families: () =>
      db.transaction(async (tx) => {
        const made = await tx.insert(parents).values(newParents()).returning({ id: parents.id })
        return tx.insert(children).values(childrenOf(made))
      }),
  }
}

async function managed(db: NodePgDatabase): Promise<Workloads> {
  const notes = pgTable('notes', { id: key(uuidv7()).primaryKey(), version: version(), title: text() })
  const parents = pgTable('hilo_parents', { id: key(hilo()).primaryKey(), title: text() })
  const children = pgTable('hilo_children', {
    id: key(hilo()).primaryKey(),
    parentId: keyRef(hilo()),
    title: text(),
  })
  const kw = await keywright(db, { schema: { notes, logs, parents, children } })
  let row = await kw.put(notes, newNote(true))
  return {
    insert: async () => db.insert(notes).values(newNote(true)),
    insertMany: async () => db.insert(notes).values(newNotes(true)),
    async update(): Promise<void> {
      row = await kw.update(notes, row, { title: 'Changed' })
    },
    unmanaged: () => unmanaged(db),
    families: () =>
      db.transaction(async (tx) => {
        const made = await kw.withKeys(parents, newParents(), { tx })
        await tx.insert(parents).values(made)
        return tx.insert(children).values(await kw.withKeys(children, childrenOf(made), { tx }))
      }),
  }
}

export const open: Open = (url, variant) => (variant === 'managed' ? managed : bare)(drizzle(url))
