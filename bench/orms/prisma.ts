import { PrismaPg } from '@prisma/adapter-pg'
import { generated } from '../../test/harness/orms/prisma-generate.ts'
import { childrenOf, newNote, newNotes, newParents, type Open } from './workloads.ts'

function family(prefix: string, id: string): string {
  return `
    model ${prefix}_parents {
      ${id}
      title String
    }
    model ${prefix}_children {
      ${id}
      parentId BigInt
      title    String
    }`
}

/** Without the extension, the annotations are only comments. */
export const SCHEMA: string = `
  datasource db {
    provider = "postgresql"
  }
  model notes {
    /// @key(uuidv7())
    id      String @id @default(dbgenerated()) @db.Uuid
    /// @version
    version Int    @default(1)
    title   String
  }
  model logs {
    id    Int @id @default(autoincrement())
    title String
  }
  ${family('serial', 'id BigInt @id @default(autoincrement())')}
  ${family('hilo', '/// @key(hilo())\nid BigInt @id @default(dbgenerated())')}`

interface Call {
  readonly args: unknown
  query(args: unknown): unknown
}

const HOLLOW: object = { query: { $allModels: { $allOperations: ({ args, query }: Call) => query(args) } } }

/** Above whatever `hilo()` has stored, also in a later process. */
let lastKey: bigint = BigInt(Date.now()) * 1000n

function numbered<Row extends object>(rows: Row[]): (Row & { id: bigint })[] {
  return rows.map((row) => Object.assign(row, { id: ++lastKey }))
}

export const open: Open = async (url, variant) => {
  const managed = variant === 'managed'
  const { PrismaClient, keywright } = await generated(SCHEMA)
  const adapter = new PrismaPg({ connectionString: url })
  const keys = managed ? keywright(adapter) : undefined
  const client = new PrismaClient({ adapter: keys?.adapter ?? adapter })
  const prisma = variant === 'bare' ? client : client.$extends(keys?.extension ?? HOLLOW)
  const kw = keys?.bind(prisma)
  let row = await prisma.notes.create({ data: newNote(managed) })
  return {
    insert: async () => prisma.notes.create({ data: newNote(managed) }),
    insertMany: async () => prisma.notes.createMany({ data: newNotes(managed) }),
    async update(): Promise<void> {
      const data = managed ? { title: 'Changed' } : { title: 'Changed', version: { increment: 1 } }
      row = await prisma.notes.update({ where: { id: row.id, version: row.version }, data })
    },
    async unmanaged(): Promise<unknown> {
      const { id } = await prisma.logs.create({ data: { title: 'New' } })
      await prisma.logs.update({ where: { id }, data: { title: 'Changed' } })
      return prisma.logs.findUnique({ where: { id } })
    },
    families: async () =>
      prisma.$transaction(async (tx: typeof prisma): Promise<unknown> => {
        if (variant === 'bare') {
          const made = await tx.serial_parents.createManyAndReturn({
            data: newParents(),
            select: { id: true },
          })
          return tx.serial_children.createMany({ data: childrenOf(made) })
        }
        const made = kw ? await kw.withKeys('hilo_parents', newParents(), { tx }) : numbered(newParents())
        await tx.hilo_parents.createMany({ data: made })
        return tx.hilo_children.createMany({ data: kw ? childrenOf(made) : numbered(childrenOf(made)) })
      }),
  }
}
