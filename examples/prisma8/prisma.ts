// Prisma's own command, from the package that holds it. A project that has the `prisma` package runs `npx prisma`.
import { runOrmBin } from '@prisma/orm-toolchain/cli'

await runOrmBin()
