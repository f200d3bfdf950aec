// Follows docs/leaving.md, with what that page says in prose.
import { existsSync, rmSync } from 'node:fs'
import { expect } from 'vitest'
import { blocksOf, readPage, sectionOf } from './blocks.ts'
import { follow } from './follow.ts'
import type { Shop } from './shop/shop.ts'

const blocksIn = (heading: string) => blocksOf(sectionOf(readPage('docs/leaving.md'), heading))

const prepend = (shop: Shop, file: string, line: string) =>
  shop.project.write(file, `${line}\n${shop.read(file)}`)

const WAYS_OUT = {
  drizzle: {
    heading: 'Drizzle',
    insert: `import { db } from './db.js'
      import { users } from './schema.js'
      await db.insert(users).values({ name: 'After' })`,
    async writeMigration(shop: Shop, sql: string) {
      rmSync(shop.path('src/keywright-tables.ts'))
      prepend(shop, 'src/schema.ts', `import { bigint, bigserial } from 'drizzle-orm/pg-core'`)
      await shop.writeDrizzleMigration('leave', sql)
    },
  },
  prisma: {
    heading: 'Prisma',
    insert: `import { prisma } from './db.js'
      await prisma.user.create({ data: { name: 'After' } })`,
    async writeMigration(shop: Shop, sql: string) {
      const ownBlocks = /^(generator keywright|model keywright_\w+) \{[^}]*\}/gm
      shop.project.write('prisma/schema.prisma', shop.read('prisma/schema.prisma').replace(ownBlocks, ''))
      rmSync(shop.path('src/generated/keywright'), { recursive: true })
      shop.project.write('prisma/migrations/99999999999999_leave/migration.sql', sql)
    },
  },
  typeorm: {
    heading: 'TypeORM',
    insert: `import { dataSource } from './db.js'
      await dataSource.getRepository('User').save({ name: 'After' })`,
    async writeMigration(shop: Shop, sql: string) {
      prepend(shop, 'src/entities.ts', `import { VersionColumn } from 'typeorm'`)
      const up = `async up(runner: any) { await runner.query(${JSON.stringify(sql)}) }`
      shop.project.write(
        'src/migrations/leave.ts',
        `export class Leave9999999999999 { ${up} async down() {} }`,
      )
    },
  },
}

/** Takes a shop whose `users` have a version, gives them generated keys, and then takes Keywright out. */
export async function leave(shop: Shop): Promise<void> {
  const { heading, insert, writeMigration } = WAYS_OUT[shop.orm]
  await shop.type('npx keywright generate adopt users --to flake53')
  await shop.migrate()
  await shop.database.exec(`insert into users (id, name) values (900000000000000, 'Generated')`)

  await follow(shop, blocksIn(heading))
  const sources = ['src/db.ts', 'src/schema.ts', 'src/entities.ts']
  for (const file of sources.filter((name) => existsSync(shop.path(name)))) {
    shop.project.write(file, shop.read(file).replace(/^import .* from '[^']*keywright[^']*'$/gm, ''))
  }
  await writeMigration(shop, blocksIn('The migration')[0]!.code)
  await shop.migrate()

  shop.project.write('src/after.ts', `${insert}\nprocess.exit()\n`)
  await shop.type('npx tsx src/after.ts')
  const { query } = shop.database
  expect(await query(`select id::text from users where name = 'After'`)).toEqual([{ id: '900000000000001' }])
  expect(await query(`select tablename from pg_tables where tablename like 'keywright%'`)).toEqual([])
  expect(await shop.type(`grep -rlE "from '[^']*keywright" src || true`)).toBe('')
}
