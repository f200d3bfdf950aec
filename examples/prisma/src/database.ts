import { readFileSync } from 'node:fs'
import { PrismaLibSql } from '@prisma/adapter-libsql'
import { keywright } from '../generated/keywright/index.js'
import { PrismaClient } from '../generated/prisma/client.js'

const keys = keywright(new PrismaLibSql({ url: process.env.DATABASE_URL ?? 'file:lists.db' }))
export const prisma = new PrismaClient({ adapter: keys.adapter }).$extends(keys.extension)

/** Stands in for `prisma migrate deploy`, so that the example needs nothing downloaded. */
export async function createTables(): Promise<void> {
  const script = readFileSync(new URL('../prisma/tables.sql', import.meta.url), 'utf8')
  for (const statement of script.split(';').filter((text) => text.trim())) {
    await prisma.$executeRawUnsafe(statement)
  }
}
