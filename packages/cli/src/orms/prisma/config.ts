import { statSync } from 'node:fs'
import { ProjectDraft } from '../../project/draft.js'
import { filesUnder } from '../../project/files.js'
import type { Project } from '../../project/project.js'
import { configPath, configValue } from '../../source/config.js'
import { SourceFile } from '../../source/source-file.js'
import { optionOf } from '../../source/values.js'
import { refusal } from '../../terminal/refusal.js'
import type { OrmContext } from '../orm.js'
import type { ConnectionSource } from '../tooling.js'
import { CONFIG_FILES, firstIn, schemaInManifest, USUAL_SCHEMAS } from './detect.js'

export function connections(project: Project): ConnectionSource[] {
  const file = readConfig(project, new ProjectDraft())
  return file ? [{ file, settings: configValue(file, 'datasource') }] : []
}

function readConfig(project: Project, draft: ProjectDraft): SourceFile | undefined {
  const path = firstIn(project, CONFIG_FILES)
  return path === undefined ? undefined : new SourceFile(draft, path)
}

/** Finds the schema's files and the folder of migrations where Prisma itself looks for them. */
export function locateSchema({ project, draft }: OrmContext): {
  files: string[]
  migrations: string | undefined
} {
  const config = readConfig(project, draft)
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
