// Which database a command is for: that of `--url`, else the one that the ORM's configuration leads to, else that
// of `DATABASE_URL`. Where two sources that both count lead to different databases, the command is refused.
import type { LoadedConfig } from '../orms/loading/loaded-config.js'
import { loadProjectConfig } from '../orms/loading/project-config.js'
import { environmentsOf } from '../project/environment.js'
import { type Project, shown } from '../project/project.js'
import { type Environment, withCallers } from '../project/variables.js'
import type { Terminal } from '../terminal/terminal.js'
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

interface ChosenTarget {
  readonly target: DatabaseTarget
  readonly config: LoadedConfig | undefined
  /** Why the project's configuration had no say. */
  readonly problem: string | undefined
}

export async function chooseTarget(
  project: Project,
  options: TargetOptions,
  terminal: Terminal,
): Promise<ChosenTarget> {
  const [usual, rival] = environmentsOf(project)
  const [chosen, other] = await Promise.all([
    targetUnder(project, options, usual),
    rival && targetUnder(project, options, rival),
  ])
  const { target, problem } = chosen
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
  if (problem) terminal.progress(`warning: ${problem} Going on with ${target.source} alone.`)
  return chosen
}

async function targetUnder(
  project: Project,
  { url, orm, project: readsProject }: TargetOptions,
  environment: Environment,
): Promise<ChosenTarget> {
  const hasUrl = url !== undefined
  const { loaded: config, problem } =
    hasUrl && readsProject === false ? {} : await loadProjectConfig(project, environment, { orm, hasUrl })
  const variables = withCallers(environment.variables)
  const chosen = (target: Omit<DatabaseTarget, 'schema'>): ChosenTarget => ({
    target: { ...target, schema: config?.schema },
    config,
    problem,
  })
  if (hasUrl) return chosen({ url, source: '--url', variables })
  if (config?.connection)
    return chosen({ ...config.connection, source: shown(project, config.path), variables: config.variables })
  const fallback = variables.DATABASE_URL?.trim()
  if (fallback) return chosen({ url: fallback, source: environment.sourceOf('DATABASE_URL'), variables })
  throw usageError(problem ? `${problem} ${DATABASE_HELP.missing}` : DATABASE_HELP.missing)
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
