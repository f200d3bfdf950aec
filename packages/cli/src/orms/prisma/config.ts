import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import { KeywrightError } from '@keywright/core'
import { ProjectDraft } from '../../project/draft.js'
import { filesUnder } from '../../project/files.js'
import type { Project } from '../../project/project.js'
import { readText } from '../../project/read-text.js'
import { type Environment, withCallers } from '../../project/variables.js'
import { configPath, configValue } from '../../source/config.js'
import { SourceFile } from '../../source/source-file.js'
import { optionOf } from '../../source/values.js'
import { refusal } from '../../terminal/refusal.js'
import type { LoadedConfig } from '../loading/loaded-config.js'
import { runConfig } from '../loading/run-config.js'
import type { OrmContext } from '../orm.js'
import { CONFIG_FILES, firstIn, prisma, schemaInManifest, USUAL_SCHEMAS } from './detect.js'

/** The configuration, else a schema that names its database, as before Prisma 7. */
export function configFiles(project: Project): string[] {
  const config = firstIn(project, CONFIG_FILES)
  if (config !== undefined) return [config]
  const source = prisma.lacksSchema?.(project) ? undefined : datasourceOf(project)
  return source ? [source.path] : []
}

export async function loadConfig(
  project: Project,
  path: string,
  environment: Environment,
): Promise<LoadedConfig> {
  const loaded = path.endsWith('.prisma')
    ? { path, files: [], variables: withCallers(environment.variables) }
    : await runConfig(project, new URL('./read-config.js', import.meta.url), path, environment)
  if ('connection' in loaded && loaded.connection) return loaded
  const source = datasourceOf(project)
  if (!source) return loaded
  const url = source.variable === undefined ? source.url : loaded.variables[source.variable]
  if (!url && source.variable !== 'DATABASE_URL') throw refusal(`${source.variable} is not set`)
  return { ...loaded, connection: url ? { url, folder: dirname(source.path) } : undefined }
}

interface SchemaDatasource {
  readonly path: string
  readonly url: string | undefined
  /** The variable that holds the URL, where it is not written out. */
  readonly variable: string | undefined
}

/** The URL in the schema's `datasource` block. The migrator prefers `directUrl`. */
function datasourceOf(project: Project): SchemaDatasource | undefined {
  for (const path of schemaFiles(project)) {
    const block = /^\s*datasource\s+\w+\s*\{.*?^\s*\}/ms.exec(readText(path))?.[0] ?? ''
    const [direct, usual] = ['directUrl', 'url'].map((name) =>
      new RegExp(`^\\s*${name}\\s*=\\s*(?:env\\(\\s*"(.*?)"|"(.*?)")`, 'm').exec(block),
    )
    const found = direct ?? usual
    if (found) return { path, variable: found[1], url: found[2] }
  }
  return undefined
}

/** None where the schema cannot be found: the commands that need it say so. */
function schemaFiles(project: Project): string[] {
  try {
    return locateSchema({ project, draft: new ProjectDraft() }).files
  } catch (error) {
    if (error instanceof KeywrightError) return []
    throw error
  }
}

function readConfig(project: Project, draft: ProjectDraft): SourceFile | undefined {
  const path = project.config ?? firstIn(project, CONFIG_FILES)
  return path === undefined || path.endsWith('.prisma') ? undefined : new SourceFile(draft, path)
}

/** Finds the schema's files and the folder of migrations where Prisma itself looks for them. */
export function locateSchema({ project, draft }: Pick<OrmContext, 'project' | 'draft'>): {
  files: string[]
  migrations: string | undefined
} {
  const config = readConfig(project, draft)
  const named = project.config?.endsWith('.prisma') ? project.config : undefined
  const configured =
    named ?? (config && configPath(config, configValue(config, 'schema'))) ?? schemaInManifest(project)
  const schema = firstIn(project, configured ? [configured] : USUAL_SCHEMAS)
  if (schema === undefined)
    throw refusal(`There is no Prisma schema in ${project.root}. Set "schema" in prisma.config.ts.`)
  return {
    files: statSync(schema).isDirectory() ? filesUnder(schema, /\.prisma$/) : [schema],
    migrations: config && configPath(config, optionOf(configValue(config, 'migrations'), 'path')),
  }
}
