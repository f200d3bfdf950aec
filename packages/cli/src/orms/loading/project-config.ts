import { type Project, shown } from '../../project/project.js'
import type { Environment } from '../../project/variables.js'
import { redact } from '../../terminal/redact.js'
import { refusal } from '../../terminal/refusal.js'
import { detectOrms } from '../detect.js'
import { ORMS } from '../index.js'
import type { LoadedConfig } from './loaded-config.js'

export interface ProjectConfig {
  readonly loaded?: LoadedConfig
  /** Why none is loaded, although the project has one. */
  readonly problem?: string
}

interface ConfigChoice {
  /** From `--orm`. */
  readonly orm: string | undefined
  /** Whether the command has its database already. */
  readonly hasUrl: boolean
}

/** Loads the configuration of the project's ORM. Throws only about the one that `--config` names. */
export async function loadProjectConfig(
  project: Project,
  environment: Environment,
  { orm, hasUrl }: ConfigChoice,
): Promise<ProjectConfig> {
  const named = ORMS.filter(({ name }) => name === orm)
  const used = named.length > 0 ? named : detectOrms(project)
  const needed = used.filter(({ loadsBesideUrl }) => loadsBesideUrl || !hasUrl)
  const toolings = await Promise.all(needed.map(async ({ load }) => (await load()).tooling))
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
  try {
    return { loaded: await only.tooling.loadConfig(project, only.path, environment) }
  } catch (cause) {
    const reason = redact((cause as Error).message).replace(/[.:\s]+$/, '')
    const problem = `${shown(project, only.path)} cannot be loaded: ${reason}.`
    if (project.config === undefined) return { problem }
    throw refusal(`${problem} Correct it, or pass --url in place of --config.`, cause)
  }
}
