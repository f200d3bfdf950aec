// Each change is made in a real database and in the contract, and Prisma then compares the two. Keywright's parts
// run in this process, which is many times quicker than the command.
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { applyChange, type ChangeRequest, finishChange, introspect } from '@keywright/migrate/internal'
import { diffLines } from 'diff'
import { describe, expect, it } from 'vitest'
import { root } from '../../harness/index.ts'
import { open, type Session } from '../../migrate/support/session.ts'
import { BUILDER_CONFIG, DEPENDENCIES, inFolder, kinds, prisma, projectFiles } from '../projects/prisma8.ts'
import { read, testProject, windows, writeFiles } from '../run.ts'
import { BUILDER, PSL, ROWS } from './contracts.ts'

const built = (path: string) => import(pathToFileURL(join(root, 'packages/cli/dist', path)).href)
const { readConfigFile } = await built('orms/prisma8/read-config.js')
const { tooling } = await built('orms/prisma8/index.js')
const { workspaceOf } = await built('changes/workspace.js')
const { readStrategy } = await built('changes/strategy.js')
const { ProjectDraft } = await built('project/draft.js')
const { findProject } = await built('project/project.js')

type Change = { kind: ChangeRequest['kind']; to?: string; suffix?: string } & Record<string, unknown>

/** Applies a change, and gives a function that makes its edits in a draft of the project as it then stands. */
async function applied(folder: string, { connection }: Session, { suffix, ...typed }: Change) {
  const path = join(folder, 'prisma.config.ts')
  const loaded = { path, ...(await inFolder(folder, () => readConfigFile(path))) }
  const catalog = await introspect(connection)
  const target = typed.to && readStrategy(typed.to)
  const request = {
    change: { ...typed, ...(target && { to: target.strategy }) },
    target,
    online: suffix !== undefined,
    suffix,
  }
  const workspace = () => {
    const context = { project: findProject(folder), draft: new ProjectDraft(), catalog, loaded }
    return workspaceOf(tooling.open(context), context, undefined, request)
  }
  const { change, planOptions } = workspace()
  const { plan } = await applyChange(connection, change, planOptions)
  if (suffix) await finishChange(connection, {})
  return () => {
    const { edit, draft } = workspace()
    return { ...edit({ ...plan, includesSetup: true }), draft }
  }
}

/** Each with what the edit writes: in the schema language, and in the builder. */
const CHANGES: [Change, string, string][] = [
  [
    { kind: 'add-version', tables: ['User'] },
    'version Int @default(1) @onUpdate(version())',
    'version: field.column(type.Int()).default(1).onUpdate(gen.version()),',
  ],
  [
    { kind: 'widen', tables: ['Post'] },
    'id BigInt(as: number) @id @default(autoincrement())',
    "id: field.column(type.BigInt({ as: 'number' })).default(autoincrement()).id(),",
  ],
  [
    { kind: 'add-key', table: 'Post', column: 'public_id', to: 'ulid' },
    '@onCreate(kwUlid()) @map("public_id") @unique',
    ".onCreate(gen.kwUlid()).column('public_id').unique(),",
  ],
  [
    { kind: 'adopt', tables: ['audit.events'], to: 'tsid({ as: "string" })' },
    'id keywright.BigIntString @id @onCreate(tsid({ as: "string" }))',
    "id: field.column(bigIntStringColumn).id().onCreate(keywrightGen.tsid({ as: 'string' })),",
  ],
  [
    { kind: 'adopt', tables: ['Profile'], to: 'uuidv7' },
    'id Uuid @id @onCreate(uuidv7())',
    'id: field.column(type.Uuid()).id().onCreate(gen.uuidv7()),',
  ],
  [
    { kind: 'rekey', tables: ['User'], to: 'tsid', suffix: '_v2' },
    'id BigInt @id @onCreate(tsid()) @map("id_v2") // the key',
    "authorId: field.column(type.BigInt()).column('author_id_v2'),",
  ],
  [
    { kind: 'composite-key', table: 'User', columns: ['tenant', 'id_v2'], fill: { tenant: '0' } },
    '@relation(fields: [tenant, authorId], references: [tenant, id], onDelete: Cascade, index: false)',
    "rel.hasMany(() => Post, { by: ['tenant', 'authorId'] })",
  ],
  [
    { kind: 'key-map', table: 'Shipment', external: 'legacy', to: 'flake53' },
    '@@id([id, version])',
    'id: constraints.id([fields.id, fields.version])',
  ],
]

/** Without alignment, and without Keywright's own tables. */
const addedLines = (before: string, after: string) =>
  diffLines(before, after)
    .flatMap(({ added, value }) => (added && !value.includes('keywright_') ? value.replace(/ +/g, ' ') : []))
    .join('')

describe.each(kinds)('edits of a Prisma 8 contract on %s', (kind) => {
  it.each([
    { language: 'the schema language', file: 'src/contract.prisma', source: PSL, at: 1, more: {} },
    {
      language: 'the builder',
      file: 'src/contract.ts',
      source: BUILDER,
      at: 2,
      more: { 'prisma.config.ts': BUILDER_CONFIG },
    },
  ])('follow every change in $language, as Prisma verifies', async ({ file, source, at, more }) => {
    const session = await open(kind)
    const folder = testProject(projectFiles(session.database, { [file]: source, ...more }), DEPENDENCIES)
    await prisma(folder, 'contract emit')
    await prisma(folder, 'db init')
    await session.database.exec(ROWS)
    await applyChange(session.connection, { kind: 'setup' }, {})

    for (const entry of CHANGES) {
      const edits = await applied(folder, session, entry[0])
      const before = read(folder, file)
      const editedFrom = (text: string) => {
        writeFiles(folder, { [file]: text })
        const { manual, draft } = edits()
        expect(manual).toEqual([])
        return { draft, text: draft.read(join(folder, file)) }
      }
      const commented = editedFrom(before.replace(/(?<=.)$/gm, (_, offset) => ` // note ${offset}.`)).text
      const notes = (text: string) => text.match(/note \d+\./g)!.length
      expect(notes(commented)).toBe(notes(read(folder, file)))
      const forWindows = editedFrom(windows(before)).text
      const { draft, text } = editedFrom(before)
      expect(forWindows).toBe(windows(text))
      expect(addedLines(before, text)).toContain(entry[at])
      draft.save()
      await prisma(folder, 'contract emit')
      await prisma(folder, 'db verify --schema-only --strict')
    }
    expect((await prisma(folder, 'db update --dry-run')).operations).toEqual([])
  })
})
