import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tsid } from 'keywright'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { engineFor } from '../cli/projects/prisma-engine.ts'
import { createDatabase, type Database, databaseKinds, orms, root } from '../harness/index.ts'
import { needs } from '../harness/needs.ts'
import { packed } from '../packaging/packed.ts'
import { type Project, tool } from '../packaging/project.ts'
import { type Block, blocksOf, sectionOf } from './blocks.ts'
import { APPS, chinookApp, TOOLS } from './chinook-app.ts'

const TITLES = { drizzle: 'Drizzle', prisma: 'Prisma', typeorm: 'TypeORM' }

const blocksIn = (page: string, heading: string) =>
  blocksOf(sectionOf(readFileSync(join(root, 'docs', page), 'utf8'), heading))

const linesOf = (text: string) =>
  text
    .split('\n')
    .map((line) => line.trim().replace(/\s+/g, ' '))
    .filter(Boolean)

// The pages are written for PostgreSQL.
describe.each(databaseKinds.includes('postgres') ? orms : [])(
  'the %s page',
  needs('shared', 'registry', 'sh'),
  (orm) => {
    let database: Database
    let project: Project
    const path = (file: string) => join(project.folder, file)
    const read = (file: string) => readFileSync(path(file), 'utf8')
    const walkThrough = blocksIn(`${orm}.md`, 'From install to adopted')

    beforeAll(async () => {
      database = await createDatabase('postgres')
      project = await chinookApp(orm, database)
    }, 300_000)

    afterAll(async () => {
      project?.remove()
      await database?.drop()
    })

    /** Runs a line of the page in a shell. Two commands are substituted. */
    async function type(command: string): Promise<string> {
      if (command === 'npm install keywright') {
        // Substituted: the package comes from the tarball of this checkout. The app's other packages are lent
        // afterwards, as npm would remove them.
        await project.install(await packed(), { npm_config_legacy_peer_deps: 'true' })
        const packages = [...APPS[orm].packages, ...TOOLS]
        project.link(...packages)
        const manifest = JSON.parse(read('package.json'))
        for (const name of packages.filter((each) => !each.startsWith('.'))) manifest.dependencies[name] = '*'
        project.write('package.json', JSON.stringify(manifest))
        return ''
      }
      if (command === 'npx prisma migrate deploy') {
        // Substituted: the native schema engine is a download, so its WebAssembly build runs the migrations.
        await engineFor(project.folder, database).migrate()
        return ''
      }
      return project.run(['sh', '-c', command], {
        DATABASE_URL: database.url,
        CHECKPOINT_DISABLE: '1',
        // `prisma generate` does not run that engine, and now does not fetch it. Nor may npx fetch anything.
        PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
        npm_config_offline: 'true',
      })
    }

    /** A block that names a file of the project shows lines of it. Any other is a file to write. */
    function followCode({ file, code }: Block) {
      if (!existsSync(path(file!))) return project.write(file!, code)
      const actual = linesOf(read(file!))
      // An excerpt imports less than the whole file.
      const shown = linesOf(code).filter(
        (line, at) => at > 0 && !(/schema|entities/.test(file!) && /^import /.test(line)),
      )
      expect
        .soft(
          shown.filter((line) => !actual.includes(line)),
          `lines that ${file} lacks:\n${read(file!)}`,
        )
        .toEqual([])
    }

    /** Each `-` line is replaced by the `+` line after it, if there is one. */
    function followDiff({ code }: Block) {
      for (const part of code.split(/^--- /m).slice(1)) {
        const file = part.split('\n')[0]!
        for (const [, old, next = ''] of part.matchAll(/^-(.*)(?:\n\+(.*))?/gm)) {
          expect(read(file)).toContain(old)
          project.write(file, read(file).replaceAll(old!, next))
        }
      }
    }

    const artists = (where: string) =>
      database.query(`select * from artist where ${where} order by artist_id`)
    const albums = () =>
      database.query(
        'select title, name, artist_id::text from album join artist using (artist_id) order by album_id',
      )

    it('leads from install to adopted, word for word', async () => {
      const before = await albums()
      let printed = ''
      for (const block of walkThrough) {
        if (block.language === 'sh') for (const command of linesOf(block.code)) printed = await type(command)
        else if (block.language === 'text') expect(printed).toBe(block.code)
        else followCode(block)
      }
      await project.run([tool('tsc')])
      const [added, ...others] = await artists('artist_id > 275')
      expect([added, others]).toMatchObject([
        { name: 'Ada Lovelace', version: expect.toSatisfy((n) => Number(n) === 2) },
        [],
      ])
      expect(
        tsid()
          .inspect(BigInt(String(added!.artist_id)))
          .time.getUTCFullYear(),
      ).toBeGreaterThan(2023)
      expect([before.length, await albums()]).toEqual([347, before])
    }, 600_000)

    /** What leaving.md says in prose, and the ORM's migration with the page's SQL. */
    const LEAVE = {
      async drizzle(sql: string) {
        rmSync(path('src/keywright-tables.ts'))
        project.write(
          'src/schema.ts',
          `import { bigint, bigserial } from 'drizzle-orm/pg-core'\n${read('src/schema.ts')}`,
        )
        await type('npx drizzle-kit generate --name leave')
        const made = readdirSync(path('drizzle'), { recursive: true, encoding: 'utf8' })
        project.write(`drizzle/${made.find((name) => /_leave(\/migration)?\.sql$/.test(name))}`, sql)
      },
      async prisma(sql: string) {
        const schema = read('prisma/schema.prisma').replace(
          /^(generator keywright|model keywright_\w+) \{[^}]*\}/gm,
          '',
        )
        project.write('prisma/schema.prisma', schema)
        rmSync(path('src/generated/keywright'), { recursive: true })
        mkdirSync(path('prisma/migrations/99999999999999_leave'))
        writeFileSync(path('prisma/migrations/99999999999999_leave/migration.sql'), sql)
        await type('npx prisma generate')
      },
      async typeorm(sql: string) {
        project.write(
          'src/entities.ts',
          `import { VersionColumn } from 'typeorm'\n${read('src/entities.ts')}`,
        )
        const up = `async up(runner: any) { await runner.query(${JSON.stringify(sql)}) }`
        project.write(
          'src/migrations/leave.ts',
          `export class Leave9999999999999 { ${up} async down() {} }\n`,
        )
      },
    }

    it('leads back out, by leaving.md', async () => {
      const [diff, code] = blocksIn('leaving.md', TITLES[orm])
      followDiff(diff!)
      rmSync(path('src/try.ts'))
      rmSync(path('node_modules/keywright'), { recursive: true })
      for (const file of ['src/db.ts', 'src/schema.ts', 'src/entities.ts'].filter((name) =>
        existsSync(path(name)),
      ))
        project.write(file, read(file).replace(/^import .* from '[^']*keywright[^']*'$/gm, ''))
      await LEAVE[orm](blocksIn('leaving.md', 'The migration')[0]!.code)
      await type(linesOf(walkThrough[0]!.code).at(-1)!)
      followCode(code!)
      await project.run([tool('tsc')])
      await type(`npx tsx ${code!.file}`)

      const [ada, grace] = await artists('artist_id > 275')
      expect([grace!.name, Number(grace!.version)]).toEqual(['Grace Hopper', 2])
      expect(BigInt(String(grace!.artist_id))).toBe(BigInt(String(ada!.artist_id)) + 1n)
      expect(
        await database.query(`select tablename from pg_tables where tablename like 'keywright%'`),
      ).toEqual([])
      if (orm === 'prisma') expect(await engineFor(project.folder, database).drift?.()).toEqual([])
      if (orm === 'typeorm')
        await type(
          'npx tsx node_modules/typeorm/cli.js migration:generate --check -d src/data-source.ts drift',
        )
    }, 600_000)
  },
)
