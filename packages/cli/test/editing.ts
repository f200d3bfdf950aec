// Source in, source out: plans a change for the shop, and has an ORM's editor follow it.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { type Catalog, type ChangeRequest, planChange } from '@keywright/migrate/internal'
import type { DialectName } from '@keywright/sql/internal'
import { diffLines } from 'diff'
import { expect, it } from 'vitest'
import { shop } from '../../migrate/test/shop.ts'
import { readStrategy } from '../dist/changes/strategy.js'
import { openOrm } from '../dist/orms/detect.js'
import { editSchema } from '../dist/orms/edit-schema.js'
import { resolveReferences } from '../dist/orms/names.js'
import type { ManualEdit, Orm, SchemaEditor } from '../dist/orms/orm.js'
import { ProjectDraft } from '../dist/project/draft.js'
import { findProject } from '../dist/project/project.js'

/** A change whose strategy is as it is typed after `--to`. */
type TypedChange = { readonly kind: ChangeRequest['kind']; readonly to?: string } & Record<string, unknown>

export const CHANGES = {
  version: { kind: 'add-version', tables: ['users'] },
  widen: { kind: 'widen', tables: ['users'] },
  adopt: { kind: 'adopt', tables: ['users'], to: 'tsid' },
  rekey: { kind: 'rekey', tables: ['users'], to: 'uuidv7' },
  addKey: { kind: 'add-key', table: 'users', column: 'public_id', to: 'uuidv4' },
  composite: { kind: 'composite-key', table: 'users', columns: ['tenant_id', 'id'] },
  keyMap: { kind: 'key-map', table: 'revisions', external: 'code', id: 'uid', to: 'uuidv7' },
} satisfies Record<string, TypedChange>

export interface SchemaFile {
  readonly orm: string
  readonly file: string
  readonly source: string
  readonly dialect?: DialectName
}

/** Opens a project of one file, and gives the text of each file that `work` edits or adds, by name. */
async function inProject(schema: SchemaFile, work: (orm: Orm, catalog: Catalog) => void) {
  const root = mkdtempSync(join(tmpdir(), 'keywright-editor-'))
  try {
    writeFileSync(join(root, 'package.json'), '{}')
    writeFileSync(join(root, schema.file), schema.source)
    const draft = new ProjectDraft()
    const catalog = shop(schema.dialect ?? 'postgres')
    const context = { project: findProject(root), draft, catalog, environment: () => ({}) }
    work(await openOrm(schema.orm, context), catalog)
    return Object.fromEntries(draft.changes().map(({ path, after }) => [basename(path), after]))
  } finally {
    rmSync(root, { recursive: true })
  }
}

/** Gives the edited files, and the edits that are left to the user. */
export async function edit(schema: SchemaFile, change: TypedChange) {
  const manual: ManualEdit[] = []
  const files = await inProject(schema, (orm, catalog) => {
    const target = change.to === undefined ? undefined : readStrategy(change.to)
    const references = resolveReferences(catalog, orm.relations())
    const request = { ...change, to: target?.strategy } as ChangeRequest
    const plan = planChange(catalog, request, { naming: orm.naming, references })
    manual.push(...editSchema(orm.schema as SchemaEditor, catalog, plan, target, references))
  })
  return { files, manual }
}

/** The source once a column has the name that an online change gives to its successor. */
export async function renamed(schema: SchemaFile, table: string, column: string): Promise<string> {
  const files = await inProject(schema, (orm) => {
    const name = { name: table }
    orm.schema?.table(name).renameColumn({ from: column, to: `${column}_new`, final: true, alike: [name] })
    orm.schema?.finish?.()
  })
  return files[schema.file] as string
}

/** The lines that go and come, without Keywright's own tables. No edit may be left to the user. */
export async function changedLines(schema: SchemaFile, change: TypedChange): Promise<string> {
  const { files, manual } = await edit(schema, change)
  expect(manual).toEqual([])
  const edited = (files[schema.file] ?? schema.source).replace(
    /\n(\/\/ Keywright's own tables|export \* from '.\/keywright-tables').*/s,
    '',
  )
  const lines = diffLines(schema.source, edited).flatMap(({ added, removed, value }) =>
    added || removed ? value.replace(/\n$/, '').replace(/^/gm, added ? '+' : '-') : [],
  )
  return `\n${lines.join('\n')}\n`
}

/** What every editor owes to a file, whatever the change. */
export function itKeepsTheRest(schema: SchemaFile): void {
  const edited = async (source: string, change: TypedChange): Promise<string> =>
    (await edit({ ...schema, source }, change)).files[schema.file] as string

  it.each(Object.values(CHANGES))('keeps a byte-order mark and CRLF through $kind', async (change) => {
    const forWindows = (text: string): string => `\uFEFF${text.replaceAll('\n', '\r\n')}`
    const expected = forWindows(await edited(schema.source, change))
    expect(await edited(forWindows(schema.source), change)).toBe(expected)
  })

  it.each(Object.values(CHANGES))('keeps a comment behind each line through $kind', async (change) => {
    let count = 0
    const source = schema.source.replace(/(?<=.)$/gm, () => ` // note ${count++}.`)
    const notesIn = (text: string): string[] | undefined => text.match(/note \d+\./g)?.sort()
    expect(notesIn(await edited(source, change))).toEqual(notesIn(source))
  })
}
