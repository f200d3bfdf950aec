import { definePrismaConfig } from '@prisma/cli-engine'
import { defineConfig } from '@prisma/orm-postgres/config'
import { keywrightExtension } from 'keywright/prisma8'

const db = { connection: process.env.DATABASE_URL }

export default definePrismaConfig({
  orm: defineConfig({ contract: './contract.prisma', extensions: [keywrightExtension], db }),
})
