import { describe, expect, it } from 'vitest'
import { configText, DEPENDENCIES, kinds, projectFiles } from '../projects/prisma8.ts'
import { contents, inProcess, testDatabase, testProject, windows } from '../run.ts'
import { PSL } from './contracts.ts'

const installed = (name: string, version: string) => ({
  [`node_modules/${name}/package.json`]: JSON.stringify({ name, version }),
})

async function complaint(files: Record<string, string>, command: string, dependencies = DEPENDENCIES) {
  const folder = testProject(files, dependencies)
  const before = contents(folder)
  const { status, stderr } = await inProcess(folder, command)
  expect(status).toBe(1)
  expect(contents(folder)).toEqual(before)
  return stderr
}

describe.each(['init --yes', 'generate setup', 'doctor'])('%s', (command) => {
  it("tells a project that it has Prisma 8's command beside Prisma 7's client", async () => {
    const files = {
      'prisma/schema.prisma': 'datasource db {\n  provider = "postgresql"\n}\n',
      ...installed('prisma', '8.0.1'),
      ...installed('@prisma/client', '7.10.0'),
    }
    expect(await complaint(files, command, ['prisma', '@prisma/client'])).toMatch(
      /command of Prisma 8\.0\.1 beside the client of Prisma 7\.10\.0.*npm add -D prisma@7/s,
    )
  })

  it.each([
    ['sqlite', 'SQLite'],
    ['mysql', 'MySQL'],
    ['mongo', 'MongoDB'],
  ])('refuses Prisma 8 with @prisma/orm-%s by name', async (name, title) => {
    const files = { 'prisma.config.ts': configText().replace('orm-postgres', `orm-${name}`) }
    expect(await complaint(files, command, [`@prisma/orm-${name}`])).toContain(`Prisma 8 with ${title}`)
  })
})

it('says which --orm a Prisma 8 project takes', async () => {
  expect(await complaint({ 'prisma.config.ts': configText() }, 'generate setup --orm prisma')).toContain(
    '--orm prisma8',
  )
})

describe.each(kinds)('a Prisma 8 project on %s', (kind) => {
  it('is told of a schema in the URL that its migrator would ignore', async () => {
    const database = await testDatabase(kind)
    const files = projectFiles(
      { ...database, url: `${database.url}?schema=shop` },
      { 'src/contract.prisma': PSL },
    )
    expect(await complaint(files, 'generate setup')).toContain('Prisma 8 ignores schema=shop')
  })

  it('is told of a byte-order mark, which Prisma rejects', async () => {
    const files = projectFiles(await testDatabase(kind), { 'src/contract.prisma': windows(PSL) })
    expect(await complaint(files, 'generate setup')).toMatch(/contract\.prisma starts with a byte-order mark/)
  })
})
