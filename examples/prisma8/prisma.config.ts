// In a project that has the `prisma` package, definePrismaConfig comes from 'prisma/config'.
import { definePrismaConfig } from '@prisma/cli-engine'
import { defineConfig as ormConfig } from '@prisma/orm-postgres/config'
import { keywrightExtension } from 'keywright/prisma8'

export default definePrismaConfig({
  orm: ormConfig({
    contract: './src/contract.prisma',
    output: './generated',
    extensions: [keywrightExtension],
    db: { connection: process.env.DATABASE_URL ?? '' },
  }),
})
