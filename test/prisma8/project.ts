import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import postgres from '@prisma/orm-postgres/runtime'
import { contractFromJson } from '@prisma/orm-postgres/static'
import { custom } from 'keywright'
import { keywright, withKeywright } from 'keywright/prisma8'
import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { cacheFolder, createDatabase, type Database, root } from '../harness/index.ts'
import { prisma8 } from '../harness/orms/prisma8-command.ts'

export const strategies = {
  named: custom({ next: () => `n-${crypto.randomUUID()}`, parse: String, column: 'varchar(40)' }),
}

export interface Project {
  folder: string
  contract: any
  database: Database
  /** A client that closes with the test. `orm` is that of the schema `public`. */
  open(options?: object, own?: object): { db: any; kw: any; orm: any }
}

/** project/contract.prisma, emitted and made into tables by Prisma's own command. */
export function emittedProject(): Project {
  const project = {
    open(options, own) {
      const create: any = withKeywright(postgres, { strategies, ...own })
      const db = create({ contract: project.contract, url: project.database.url, ...options })
      const kw = keywright(db)
      onTestFinished(() => kw.close().finally(() => db.close()))
      return { db, kw, orm: db.orm.public }
    },
  } as Project
  beforeAll(async () => {
    project.folder = mkdtempSync(join(cacheFolder('prisma8'), 'project-'))
    project.database = await createDatabase('postgres')
    cpSync(join(root, 'test/prisma8/project'), project.folder, { recursive: true })
    await prisma8(project.folder, 'contract emit')
    await prisma8(project.folder, 'db init', project.database.url)
    await project.database.setUp()
    project.contract = contractFromJson(
      JSON.parse(readFileSync(join(project.folder, 'contract.json'), 'utf8')),
    )
  })
  afterAll(async () => {
    rmSync(project.folder, { recursive: true })
    await project.database.drop()
  })
  return project
}
