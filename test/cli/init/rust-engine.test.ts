import { createConnection } from 'mariadb'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createDatabase, databaseKinds, orms } from '../../harness/index.ts'
import { json } from '../run.ts'
import { projectOf, SCHEMAS } from './projects.ts'

const kinds = databaseKinds.filter((kind) => kind === 'mariadb' && orms.includes('prisma'))

describe.each(kinds)("the move from Prisma's Rust engine on %s", (kind) => {
  it('reaches the same database, and never without the TLS that the URL asked for', async () => {
    const database = await createDatabase(kind)
    onTestFinished(database.drop)
    const schema = SCHEMAS.prisma['prisma/schema.prisma']!.replace('"sqlite"', '"mysql"\n  url = env("DB")')
    const { home } = projectOf('prisma', {
      'package.json': JSON.stringify({ dependencies: { prisma: '*', mariadb: '*', keywright: '*' } }),
      '.env': `DB=${database.url}\n`,
      'node_modules/@prisma/client/package.json': '{ "version": "6.16.0" }',
      'node_modules/@prisma/adapter-mariadb/package.json': '{ "version": "6.16.0" }',
      'prisma/schema.prisma': schema,
      'src/db.ts': `import { PrismaClient } from './generated/prisma/client.js'\nexport const prisma = new PrismaClient()\n`,
    })
    const { edits } = await json(home, 'init --dry-run')
    const { diff } = edits.find(({ file }: { file: string }) => file === 'src/db.ts')
    const [, code] = /keywright\(new PrismaMariaDb\((.*)\)\)/.exec(diff) ?? []
    const connect = (DB: string) =>
      createConnection(new Function('process', `return ${code}`)({ env: { DB } }))

    const plain = await connect(database.url)
    onTestFinished(() => plain.end())
    expect(await plain.query('select database() as name')).toEqual([{ name: database.name }])
    // The server has no TLS, or a certificate that nobody signed.
    await expect(connect(`${database.url}?connection_limit=3&sslaccept=strict`)).rejects.toThrow(
      /ssl|certificate/i,
    )
  })
})
