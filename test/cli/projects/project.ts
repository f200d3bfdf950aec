import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Column, Table } from '@keywright/migrate/internal'
import { build } from 'esbuild'
import type { Database } from '../../harness/index.ts'

/** An application on one ORM, as it was before Keywright. Rows are given by property name. */
export interface OrmProject {
  readonly folder: string
  /** Runs the ORM's own migrator. */
  migrate(): Promise<void>
  /** Takes the last migration back, the way that the docs give for this ORM. */
  undo(): Promise<void>
  /** What the ORM's own diff would do. Absent where it cannot run. */
  drift?(): Promise<string[]>
  use(work: (app: App) => Promise<void>): Promise<void>
}

export interface App {
  insert(model: string, row: object): Promise<void>
  find(model: string, where: Record<string, unknown>): Promise<any>
  update(model: string, where: object, changes: object): Promise<unknown>
  /** A key map that is opened with the model. */
  keyMap(model: string): any
}

/** `tables` exist in the database, and are empty. */
export type CreateProject = (database: Database, tables: readonly Table[]) => Promise<OrmProject>

export const pascal = (name: string) => name.replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase())
export const camel = (name: string) => pascal(name).replace(/^./, (letter) => letter.toLowerCase())

export function typeOf({ type }: Column) {
  const size = /\((.*)\)/.exec(type)?.[1]
  if (/int/i.test(type)) return { kind: 'int', size } as const
  return { kind: /char/i.test(type) ? 'varchar' : /time/i.test(type) ? 'time' : 'decimal', size } as const
}

let bundles = 0

/** Compiles and imports a project's code as it stands now. */
export async function load(folder: string, contents: string) {
  const outfile = join(folder, `dist/${bundles++}.mjs`)
  await build({
    stdin: { contents, resolveDir: folder, loader: 'ts' },
    outfile,
    bundle: true,
    format: 'esm',
    packages: 'external',
    keepNames: true,
    tsconfigRaw: { compilerOptions: { experimentalDecorators: true, useDefineForClassFields: false } },
  })
  return import(pathToFileURL(outfile).href)
}
