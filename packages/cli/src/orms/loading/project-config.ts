// Finds and loads the configuration of a project's ORM. One that cannot be loaded is never worked around here: the
// caller gets the reason, and goes on only if it has no use for anything that the configuration says.
import { type Project, shown } from '../../project/project.js'
import type { Environment } from '../../project/variables.js'
import { redact } from '../../terminal/redact.js'
import { refusal } from '../../terminal/refusal.js'
import { type ListedOrm, ORMS } from '../index.js'
import type { LoadedConfig } from './loaded-config.js'

export interface ProjectConfig {
  readonly loaded?: LoadedConfig | undefined
  /** Why none is loaded, although the project has one, and what to do about it. */
  readonly problem?: string
}

/** `url` is that of `--url`. The configuration is then loaded for all but its connection. */
export async function loadProjectConfig(
  project: Project,
  orms: readonly ListedOrm[],
  environment: Environment,
  url: string | undefined,
): Promise<ProjectConfig> {
  const [obstacle] = orms.flatMap((orm) => orm.obstacle?.(project) ?? [])
  if (obstacle) return { problem: obstacle }
  const toolings = await Promise.all(orms.map(async ({ load }) => (await load()).tooling))
  const found = toolings.flatMap((tooling) => {
    const paths = project.config === undefined ? tooling.configFiles(project) : [project.config]
    return paths.map((path) => ({ tooling, path }))
  })
  const [only, ...others] = found
  if (!only) return {}
  if (others.length > 0) {
    const paths = found.map(({ path }) => shown(project, path))
    return {
      problem: `The project has several configurations: ${paths.join(', ')}. Choose one with --config.`,
    }
  }
  const { tooling, path } = only
  const load = { project, path, environment: withUrl(environment, url), needsConnection: url === undefined }
  try {
    return { loaded: await tooling.loadConfig(load) }
  } catch (cause) {
    const reason = redact((cause as Error).message).replace(/[.:\s]+$/, '')
    const remedy = tooling.loadingRemedy ?? 'Set any variables that it needs, or correct it.'
    return { problem: `${shown(project, path)} cannot be loaded: ${reason}. ${remedy}` }
  }
}

/** The same for one ORM, by name. Throws if its configuration cannot be loaded. */
export async function configOfOrm(
  project: Project,
  orm: string,
  environment: Environment,
  url: string | undefined,
): Promise<LoadedConfig | undefined> {
  const named = ORMS.filter(({ name }) => name === orm)
  const { loaded, problem } = await loadProjectConfig(project, named, environment, url)
  if (problem) throw refusal(problem)
  return loaded
}

/** Many configurations throw without `DATABASE_URL`. Where nothing else sets it, `--url` does. */
function withUrl(environment: Environment, url: string | undefined): Environment {
  const { variables } = environment
  const isSet = process.env.DATABASE_URL?.trim() || variables.DATABASE_URL?.trim()
  if (url === undefined || isSet) return environment
  return {
    ...environment,
    variables: { ...variables, DATABASE_URL: url },
    fixed: { ...environment.fixed, DATABASE_URL: url },
  }
}
