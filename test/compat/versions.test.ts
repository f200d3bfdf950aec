import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, it, onTestFinished } from 'vitest'
import { createDatabase, databaseKinds, root, versionOf } from '../harness/index.ts'
import { isCompatPass } from '../harness/selection.ts'

const read = (file: string) => JSON.parse(readFileSync(join(root, file), 'utf8'))
const others = read('test/compat/versions/package.json').dependencies
const ADAPTERS = Object.entries({ drizzle: 'drizzle-orm', typeorm: 'typeorm', prisma: '@prisma/client' })

if (isCompatPass) {
  it.each(ADAPTERS)('gives the %s adapter the other version of %s', (adapter, peer) => {
    const entry = createRequire(join(root, 'package.json')).resolve(`@keywright/${adapter}`)
    expect(createRequire(entry).resolve(peer)).toContain(join(root, 'node_modules', peer))
    expect(versionOf(peer)).toBe(others[peer])
  })

  it('runs on Node 24', () => expect(process.version).toMatch(/^v24\./))

  if (databaseKinds.includes('postgres')) {
    it('runs on PostgreSQL 18', async () => {
      const database = await createDatabase('postgres')
      onTestFinished(database.drop)
      expect((await database.query('show server_version'))[0]!.server_version).toMatch(/^18\./)
    })
  }

  it('keeps the types of the Drizzle and TypeORM adapters', async () => {
    const files = ['test/drizzle/types.test-d.ts', 'test/typeorm/types.test-d.ts']
    const flags =
      '--ignoreConfig --noEmit --strict --skipLibCheck --experimentalDecorators --allowImportingTsExtensions --module nodenext --types node'
    const tsc = promisify(execFile)(join(root, 'node_modules/.bin/tsc'), [...files, ...flags.split(' ')], {
      cwd: root,
    })
    expect((await tsc.catch((error) => ({ stdout: error.stdout || error.message }))).stdout).toBe('')
  })
} else {
  it.each(ADAPTERS)('tests the %s adapter on two majors of %s', (_adapter, peer) => {
    expect(Number.parseInt(others[peer], 10)).not.toBe(Number.parseInt(versionOf(peer), 10))
  })
}
