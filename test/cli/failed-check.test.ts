import { rmSync } from 'node:fs'
import { introspect } from '@keywright/migrate/internal'
import { describe, expect, it, onTestFinished } from 'vitest'
import { orms } from '../harness/index.ts'
import { open } from '../migrate/support/session.ts'
import type { CreateProject } from './projects/project.ts'
import { json, kindsFor, read } from './run.ts'

const KINDS = { prisma: ['postgres', 'sqlite'], drizzle: ['postgres'], typeorm: ['mariadb'] } as const

describe.each(orms)('the migrator of %s', (orm) => {
  it.each(kindsFor(orm, ...KINDS[orm]))('shows why a check failed on %s', async (kind) => {
    const { database, connection, run } = await open(kind, 'create table users (id SERIAL)')
    const { createProject }: { createProject: CreateProject } = await import(`./projects/${orm}.ts`)
    const project = await createProject(database, (await introspect(connection)).tables)
    onTestFinished(() => rmSync(project.folder, { recursive: true, force: true }))
    const { files, warnings } = await json(project.folder, 'generate rekey users --to uuidv7')
    expect(/prints no reason/.test(warnings.join())).toBe(orm === 'drizzle')
    await run('create table likes (user_id integer, foreign key (user_id) references users (id))')

    // Prisma's native engine, which CI lacks, sends the file and then logs a failure on the same connection.
    const asPrismaDoes = () =>
      database
        .exec(read(project.folder, files[0]))
        .finally(() =>
          database.query("update _prisma_migrations set logs = 'failed' where finished_at is null"),
        )
    const migrate = orm === 'prisma' && kind === 'postgres' ? asPrismaDoes : project.migrate
    const error = await migrate().catch((thrown) => thrown)
    // Drizzle's own message quotes the statement, and with it every reason.
    expect((error.cause ?? error).message).toMatch(/Keywright: .* than this migration was made for/)
  })
})
