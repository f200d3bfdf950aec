import { describe, expect, it, onTestFinished } from 'vitest'
import { createDatabase, databaseKinds, orms } from '../harness/index.ts'
import { driverAdapter } from '../harness/orms/prisma.ts'
import { generated } from '../harness/orms/prisma-generate.ts'
import { datasource } from '../harness/orms/prisma-schema.ts'

// Only Note is managed. Shelf reaches it through Folder, and Log not at all.
const MODELS = `
model Shelf {
  id      Int      @id @default(autoincrement())
  folders Folder[]
}
model Folder {
  id      Int    @id @default(autoincrement())
  shelfId Int
  shelf   Shelf  @relation(fields: [shelfId], references: [id])
  notes   Note[]
}
model Note {
  /// @key(uuidv7())
  id       String @id @default(dbgenerated())
  /// @version
  version  Int    @default(1)
  folderId Int
  folder   Folder @relation(fields: [folderId], references: [id])
}
model Log {
  id Int @id @default(autoincrement())
}`
const withModel = (name: string) => `${MODELS}\nmodel ${name} {\n  id Int @id\n  @@map("Update")\n}`

async function wire(models: string) {
  const database = await createDatabase('sqlite')
  onTestFinished(database.drop)
  await database.exec(`
    create table Shelf (id integer primary key); create table Log (id integer primary key);
    create table Folder (id integer primary key, shelfId integer); create table "Update" (id integer primary key);
    create table Note (id text not null primary key, version integer not null default 1, folderId integer)`)
  const { PrismaClient, keywright } = await generated(datasource('sqlite') + models)
  const keys = keywright(await driverAdapter(database, 1))
  const prisma = new PrismaClient({ adapter: keys.adapter }).$extends(keys.extension)
  onTestFinished(() => prisma.$disconnect())
  return prisma
}

if (orms.includes('prisma') && databaseKinds.includes('sqlite')) {
  describe("Prisma's calls on models that Keywright does not manage", () => {
    it.each([
      ['', MODELS],
      [', beside a model named as an operation', withModel('Update')],
    ])('fill keys and check versions two relations away%s', async (_, models) => {
      const prisma = await wire(models)
      const { id } = await prisma.shelf.create({ data: { folders: { create: { notes: { create: {} } } } } })
      const note = await prisma.note.findFirst()
      const notes = { update: { where: { id: note.id, version: 1 }, data: {} } }
      const data = { folders: { update: { where: { id: note.folderId }, data: { notes } } } }
      await prisma.shelf.update({ where: { id }, data })
      await expect(prisma.shelf.update({ where: { id }, data })).rejects.toMatchObject({
        code: 'STALE_VERSION',
      })
      expect(await prisma.log.create({ data: {} })).toEqual({ id: 1 })
    })

    it('leave the check on a managed model whose name differs only in case', async () => {
      const prisma = await wire(withModel('note'))
      const { id } = await prisma.note.create({ data: { folder: { create: { shelf: { create: {} } } } } })
      const update = () => prisma.note.update({ where: { id, version: 1 }, data: {} })
      await update()
      await expect(update()).rejects.toMatchObject({ code: 'STALE_VERSION' })
    })
  })
}
