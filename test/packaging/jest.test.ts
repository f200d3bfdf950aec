import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { createDatabase, databaseKinds, root } from '../harness/index.ts'
import { needs } from '../harness/needs.ts'
import { JEST_PACKAGES, JEST_SETTINGS, jestFiles } from './jest-project.ts'
import { packed } from './packed.ts'
import { Project } from './project.ts'

async function install(project: Project): Promise<void> {
  const dependencies = { ...JEST_PACKAGES, keywright: `file:${await packed()}` }
  project.write('package.json', JSON.stringify({ name: 'user', dependencies, jest: JEST_SETTINGS }))
  // The peers of NestJS's testing package are among those lent below.
  await project.install('--legacy-peer-deps')
  project.link('@nestjs/common', '@nestjs/core', '@nestjs/typeorm', 'reflect-metadata', 'rxjs', 'typeorm')
  project.link('@prisma/adapter-pg', '@prisma/client')
  // A link would lead Drizzle to the repository's postgres.js.
  const drizzle = 'node_modules/drizzle-orm'
  cpSync(join(root, drizzle), join(project.folder, drizzle), { recursive: true })
}

if (databaseKinds.includes('postgres')) {
  it('passes the Jest tests of a stock project with each ORM', {
    timeout: 1_200_000,
    ...needs('registry'),
  }, async () => {
    const project = new Project()
    onTestFinished(() => project.remove())
    const database = await createDatabase('postgres')
    onTestFinished(database.drop)
    await database.exec(
      'create table users (id bigint primary key, version int not null default 1, name text)',
    )
    await database.setUp()
    await install(project)
    for (const [file, text] of Object.entries(jestFiles(database.url))) project.write(file, text)
    await project.generatePrisma()

    const cache = `--cacheDirectory=${join(project.folder, '.jest')}`
    const printed = await project.run([project.bin('jest'), '--runInBand', '--json', cache])

    expect(JSON.parse(printed)).toMatchObject({ numPassedTests: 5, numTotalTests: 5 })
    const winner = { name: 'Won', version: 2 }
    expect(await database.query('select name, version from users')).toEqual([winner, winner, winner])
  })
}
