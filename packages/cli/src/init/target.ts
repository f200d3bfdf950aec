import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { belowFloorMessage, isBelowFloor } from '@keywright/sql/internal'
import { detectOrms, listOrms } from '../orms/detect.js'
import type { ListedOrm } from '../orms/index.js'
import type { OrmTooling } from '../orms/tooling.js'
import { packagesUnder } from '../project/files.js'
import { versionOf } from '../project/modules.js'
import { findProject, type Project, shown } from '../project/project.js'
import { refusal } from '../terminal/refusal.js'
import { usageError } from '../terminal/usage-error.js'
import { installCommand } from './packages.js'

/** A package that uses an ORM. */
export interface InitTarget {
  readonly project: Project
  readonly orm: OrmTooling
}

/** The package that holds the schema: this one, or in a monorepo the only one below it. */
export async function findTarget(start: Project, folder?: string, chosen?: ListedOrm): Promise<InitTarget> {
  const named = folder === undefined ? undefined : resolve(start.cwd, folder)
  if (named !== undefined && !statSync(named, { throwIfNoEntry: false })?.isDirectory())
    throw usageError(`There is no folder ${named}. Name the package that holds the schema.`)
  const home = named === undefined ? start : { ...findProject(named), config: start.config }
  const holdsSchema = ({ project, orm }: InitTarget): boolean => orm.holdsSchema(project)
  const own = await targetsIn([home], chosen)
  const candidates =
    home.config !== undefined || own.some(holdsSchema)
      ? own
      : await targetsIn(packagesUnder(home.root, 4).map(findProject), chosen)
  const holders = candidates.filter(holdsSchema)
  const found = holders.length > 0 ? holders : own
  const [first, ...others] = found
  if (first && others.length === 0) return first
  if (!first)
    throw usageError(
      `Neither ${listOrms('title', 'nor')} is found in ${home.root} or its packages. Run "keywright init" in the package that holds the schema.`,
    )
  const choices = found.map(
    (each) => `\n  keywright init ${shown(start, each.project.root)} --orm ${each.orm.name}`,
  )
  throw usageError(`There are several schemas. Choose one:${choices.join('')}`)
}

function targetsIn(projects: readonly Project[], chosen: ListedOrm | undefined): Promise<InitTarget[]> {
  const loading = projects.flatMap((project) =>
    (chosen ? [chosen] : detectOrms(project)).map(async ({ load }) => ({
      project,
      orm: (await load()).tooling,
    })),
  )
  return Promise.all(loading)
}

/** The ORM's installed version. Throws unless it and Keywright can be imported from the package. */
export function installedVersion({ project, orm }: InitTarget): string {
  const obstacle = orm.obstacle?.(project)
  if (obstacle) throw refusal(obstacle)
  const { name, title, belowMajor } = orm.release
  const version = versionOf(project, name)
  if (version === undefined)
    throw refusal(`${name} is not installed in ${project.root}. Install the project's dependencies first.`)
  if (isBelowFloor(orm.release, version))
    throw refusal(belowFloorMessage(orm.release, version, installCommand(project)))
  if (Number.parseInt(version, 10) >= belowMajor)
    throw refusal(`The project has ${title} ${version}. Keywright needs a release before ${belowMajor}.`)
  if (versionOf(project, 'keywright') === undefined)
    throw refusal(
      `The code that init writes imports keywright. Run "${installCommand(project)} keywright" in ${project.root}.`,
    )
  return version
}
