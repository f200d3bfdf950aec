import { readdirSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { detectOrms, type OrmName } from '../orms/detect.js'
import { hasPrismaSchema } from '../orms/prisma/locate.js'
import { ENTITY } from '../orms/typeorm/entities.js'
import { Draft } from '../project/draft.js'
import { packagesUnder } from '../project/files.js'
import { findProject, type Project, shown } from '../project/project.js'
import { sourcesMatching } from '../source/sources.js'
import { usageError } from '../terminal/usage-error.js'

export type WiredOrm = Exclude<OrmName, 'sql'>

/** A package that uses an ORM. */
export interface Target {
  readonly project: Project
  readonly orm: WiredOrm
}

/** The package that holds the schema: this one, or in a monorepo the only one below it. */
export function findTarget(start: Project, folder: string | undefined, orm: WiredOrm | undefined): Target {
  const named = folder === undefined ? undefined : resolve(start.cwd, folder)
  if (named !== undefined && !statSync(named, { throwIfNoEntry: false })?.isDirectory())
    throw usageError(`There is no folder ${named}. Name the package that holds the schema.`)
  const home = named === undefined ? start : findProject(named)
  const targetsIn = (project: Project): Target[] =>
    (orm ? [orm] : (detectOrms(project) as WiredOrm[])).map((name) => ({ project, orm: name }))
  const own = targetsIn(home)
  const below = (): Target[] => packagesUnder(home.root, 4).map(findProject).flatMap(targetsIn)
  const holders = own.some(holdsSchema) ? own.filter(holdsSchema) : below().filter(holdsSchema)
  const found = holders.length > 0 ? holders : own
  const [first, ...others] = found
  if (first && others.length === 0) return first
  if (!first)
    throw usageError(
      `Neither Prisma, TypeORM nor Drizzle is found in ${home.root} or its packages. Run "keywright init" in the package that holds the schema.`,
    )
  const choices = found.map(
    (each) => `\n  keywright init ${shown(start, each.project.root)} --orm ${each.orm}`,
  )
  throw usageError(`There are several schemas. Choose one:${choices.join('')}`)
}

/** A package that only runs queries depends on the ORM too. */
function holdsSchema({ project, orm }: Target): boolean {
  if (orm === 'prisma') return hasPrismaSchema(project)
  return orm === 'typeorm'
    ? sourcesMatching(project, new Draft(), ENTITY).length > 0
    : readdirSync(project.root).some((name) => name.startsWith('drizzle.config.'))
}
