import { existsSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { filesUnder } from '../../project/files.js'
import { type Project, readManifest } from '../../project/project.js'
import { configPath, configValue } from '../../source/config.js'
import { SourceFile } from '../../source/source-file.js'
import { optionOf } from '../../source/syntax.js'
import { refusal } from '../../terminal/refusal.js'
import type { OrmContext } from '../orm.js'

const CONFIG_FILES = ['prisma.config', '.config/prisma'].flatMap((base) =>
  ['ts', 'js', 'mts', 'mjs', 'cts', 'cjs'].map((ending) => `${base}.${ending}`),
)
const USUAL_SCHEMAS = ['prisma/schema.prisma', 'schema.prisma', 'prisma/schema']

const firstIn = ({ root }: Project, places: readonly string[]): string | undefined =>
  places.map((place) => resolve(root, place)).find(existsSync)

export const prismaConfigPath = (project: Project): string | undefined => firstIn(project, CONFIG_FILES)

function schemaInManifest(project: Project): string | undefined {
  const manifest = firstIn(project, ['package.json'])
  return manifest && readManifest(manifest).prisma?.schema
}

/** Whether the package has a schema, or settings that should lead to one. */
export function hasPrismaSchema(project: Project): boolean {
  return (firstIn(project, [...CONFIG_FILES, ...USUAL_SCHEMAS]) ?? schemaInManifest(project)) !== undefined
}

/** Finds the schema's files and the folder of migrations where Prisma itself looks for them. */
export function locateSchema({ project, draft }: OrmContext): {
  files: string[]
  migrations: string | undefined
} {
  const path = prismaConfigPath(project)
  const config = path === undefined ? undefined : new SourceFile(draft, path)
  const configured =
    (config && configPath(config, configValue(config, 'schema'))) ?? schemaInManifest(project)
  const schema = firstIn(project, configured ? [configured] : USUAL_SCHEMAS)
  if (schema === undefined)
    throw refusal(`There is no Prisma schema in ${project.root}. Set "schema" in prisma.config.ts.`)
  return {
    files: statSync(schema).isDirectory() ? filesUnder(schema, /\.prisma$/) : [schema],
    migrations: config && configPath(config, optionOf(configValue(config, 'migrations'), 'path')),
  }
}
