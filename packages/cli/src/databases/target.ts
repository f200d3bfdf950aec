// Which database a command is for: that of `--url`, else the one that the ORM's configuration leads to, else that
// of `DATABASE_URL`. Where two sources that both count lead to different databases, the command is refused.
// So it is where the configuration cannot be loaded: `DATABASE_URL` may not be what that would have said.
import { detectOrms } from '../orms/detect.js'
import { ORMS } from '../orms/index.js'
import type { LoadedConfig } from '../orms/loading/loaded-config.js'
import { configOfOrm, loadProjectConfig } from '../orms/loading/project-config.js'
import { environmentsOf } from '../project/environment.js'
import { type Project, shown } from '../project/project.js'
import { type Environment, withCallers } from '../project/variables.js'
import { refusal } from '../terminal/refusal.js'
import { usageError } from '../terminal/usage-error.js'
import type { DatabaseTarget } from './driver.js'
import { DATABASE_HELP } from './index.js'
import { locationOf } from './location.js'

export interface TargetOptions {
  /** From `--url`. */
  readonly url?: string | undefined
  /** From `--orm`. */
  readonly orm?: string | undefined
  /** False with `--no-project`. */
  readonly project?: boolean | undefined
}

/** Gives the configuration of an ORM, if the project has one. Throws if it cannot be loaded. */
export type ConfigOf = (orm: string) => Promise<LoadedConfig | undefined>

interface ChosenTarget {
  readonly target: DatabaseTarget
  readonly configOf: ConfigOf
}

export async function chooseTarget(project: Project, options: TargetOptions): Promise<ChosenTarget> {
  const [usual, rival] = environmentsOf(project)
  const [chosen, other] = await Promise.all([
    targetUnder(project, options, usual),
    rival && targetUnder(project, options, rival),
  ])
  const { target } = chosen
  if (rival && other) {
    const [one, another] = [locationOf(project, target), locationOf(project, other.target)]
    if (one?.identity !== another?.identity) {
      throw usageError(
        [
          'The env files name different databases, and tools differ in which file wins. Make them agree, or pass --url.',
          `  ${usual.filesFirst}: ${one?.description ?? 'no database'}`,
          `  ${rival.filesFirst}: ${another?.description ?? 'no database'}`,
        ].join('\n'),
      )
    }
  }
  if (options.url === undefined) assertCallerAgrees(project, target)
  return chosen
}

async function targetUnder(
  project: Project,
  { url, orm, project: readsProject = true }: TargetOptions,
  environment: Environment,
): Promise<ChosenTarget> {
  const named = ORMS.filter(({ name }) => name === orm)
  const used = named.length > 0 ? named : detectOrms(project)
  const asked = url === undefined ? used : used.filter(({ loadsBesideUrl }) => loadsBesideUrl && readsProject)
  const { loaded: config, problem } = await loadProjectConfig(project, asked, environment, url)
  if (problem && url === undefined)
    throw refusal(`${problem} Or pass --url, if the command needs only the database.`)
  if (problem && project.config !== undefined) throw refusal(problem)

  const configOf: ConfigOf = async (name) => {
    const isAsked = asked.length === 1 && asked[0]?.name === name
    if (!isAsked) return configOfOrm(project, name, environment, url)
    if (problem) throw refusal(problem)
    return config
  }
  const variables = withCallers(environment.variables)
  const chosen = (target: Omit<DatabaseTarget, 'schema'>): ChosenTarget => ({
    target: { ...target, schema: config?.schema },
    configOf,
  })
  if (url !== undefined) return chosen({ url, source: '--url', variables })
  if (config?.connection)
    return chosen({ ...config.connection, source: shown(project, config.path), variables: config.variables })
  const fallback = variables.DATABASE_URL?.trim()
  if (fallback) return chosen({ url: fallback, source: environment.sourceOf('DATABASE_URL'), variables })
  throw usageError(DATABASE_HELP.missing)
}

/** A script that sets `DATABASE_URL` means that database, and must not reach another in silence. */
function assertCallerAgrees(project: Project, target: DatabaseTarget): void {
  const url = process.env.DATABASE_URL?.trim()
  if (!url || url === target.url?.trim()) return
  const { variables, folder } = target
  const meant = locationOf(project, { url, source: 'DATABASE_URL', variables, folder })
  const configured = locationOf(project, target)
  if (!meant || !configured || meant.identity === configured.identity) return
  throw usageError(
    [
      "DATABASE_URL and the ORM's configuration name different databases. Pass the one that you mean as --url, or unset DATABASE_URL.",
      `  DATABASE_URL: ${meant.description}`,
      `  ${target.source}: ${configured.description}`,
    ].join('\n'),
  )
}
