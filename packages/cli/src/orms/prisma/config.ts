import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import { filesUnder } from '../../project/files.js'
import type { Project } from '../../project/project.js'
import { readText } from '../../project/read-text.js'
import { withCallers } from '../../project/variables.js'
import { refusal } from '../../terminal/refusal.js'
import type { ConfigLoad, LoadedConfig } from '../loading/loaded-config.js'
import { runConfig } from '../loading/run-config.js'
import type { OrmContext } from '../orm.js'
import { CONFIG_FILES, firstIn, schemaInManifest, USUAL_SCHEMAS } from './detect.js'
import type { PrismaLayout } from './read-config.js'

/** The configuration, else a schema that names its database, as before Prisma 7. */
export function configFiles(project: Project): string[] {
  const path = firstIn(project, CONFIG_FILES) ?? datasourceOf(schemaFiles(project, {}))?.path
  return path === undefined ? [] : [path]
}

export async function loadConfig(load: ConfigLoad): Promise<LoadedConfig> {
  const { project, path, environment, needsConnection } = load
  const ofSchema: PrismaLayout = { schema: project.config }
  const loaded: LoadedConfig = path.endsWith('.prisma')
    ? { path, files: [], variables: withCallers(environment.variables), details: ofSchema }
    : await runConfig(new URL('./read-config.js', import.meta.url), load)
  if (loaded.connection || !needsConnection) return loaded
  const source = datasourceOf(schemaFiles(project, loaded.details as PrismaLayout))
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
function datasourceOf(files: readonly string[]): SchemaDatasource | undefined {
  for (const path of files) {
    const block = /^\s*datasource\s+\w+\s*\{.*?^\s*\}/ms.exec(readText(path))?.[0] ?? ''
    const [direct, usual] = ['directUrl', 'url'].map((name) =>
      new RegExp(`^\\s*${name}\\s*=\\s*(?:env\\(\\s*"(.*?)"|"(.*?)")`, 'm').exec(block),
    )
    const found = direct ?? usual
    if (found) return { path, variable: found[1], url: found[2] }
  }
  return undefined
}

/** The schema's files, where Prisma itself looks for them. None if they are not there. */
function schemaFiles(project: Project, layout: PrismaLayout): string[] {
  const configured = layout.schema ?? schemaInManifest(project)
  const schema = firstIn(project, configured ? [configured] : USUAL_SCHEMAS)
  if (schema === undefined) return []
  return statSync(schema).isDirectory() ? filesUnder(schema, /\.prisma$/) : [schema]
}

/** The schema's files, and the folder of migrations if the configuration names one. */
export function locateSchema({ project, loaded }: Pick<OrmContext, 'project' | 'loaded'>): {
  files: string[]
  migrations: string | undefined
} {
  const layout = (loaded?.details ?? {}) as PrismaLayout
  const files = schemaFiles(project, layout)
  if (files.length === 0)
    throw refusal(`There is no Prisma schema in ${project.root}. Set "schema" in prisma.config.ts.`)
  return { files, migrations: layout.migrations }
}
