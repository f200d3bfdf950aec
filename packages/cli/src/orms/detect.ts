import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Project } from '../project/project.js'
import { usageError } from '../terminal/usage-error.js'
import type { Orm, OrmContext } from './orm.js'

export const ORM_NAMES = ['prisma', 'typeorm', 'drizzle', 'sql'] as const
export type OrmName = (typeof ORM_NAMES)[number]

const BY_FILE: Readonly<Record<string, OrmName>> = {
  'prisma.config.ts': 'prisma',
  'prisma/schema.prisma': 'prisma',
  'schema.prisma': 'prisma',
  'drizzle.config.ts': 'drizzle',
  'drizzle.config.js': 'drizzle',
}

const BY_PACKAGE: Readonly<Record<string, OrmName>> = {
  prisma: 'prisma',
  '@prisma/client': 'prisma',
  typeorm: 'typeorm',
  'drizzle-orm': 'drizzle',
  'drizzle-kit': 'drizzle',
}

/** Reads `--orm`. */
export function readOrmName(text: string): OrmName {
  const name = ORM_NAMES.find((candidate) => candidate === text.trim().toLowerCase())
  if (name === undefined) throw usageError(`--orm takes ${ORM_NAMES.join(', ')}, and not "${text}".`)
  return name
}

/** The ORMs that a project shows signs of. A configuration file counts for more than a dependency. */
export function detectOrms({ root, dependencies }: Project): OrmName[] {
  const configured = Object.entries(BY_FILE).filter(([file]) => existsSync(join(root, file)))
  const listed = Object.entries(BY_PACKAGE).filter(([name]) => dependencies.has(name))
  return [...new Set((configured.length > 0 ? configured : listed).map(([, orm]) => orm))]
}

export function requireOrm(project: Project): OrmName {
  const [orm, ...others] = detectOrms(project)
  if (orm && others.length === 0) return orm
  const found = orm ? `${[orm, ...others].join(' and ')} are` : 'No ORM is'
  throw usageError(
    `${found} found in ${project.root}. Run the command in the package that holds the schema, or pass --orm ${ORM_NAMES.join('|')}.`,
  )
}

export async function openOrm(name: OrmName, context: OrmContext): Promise<Orm> {
  if (name === 'prisma') return (await import('./prisma/prisma.js')).prisma(context)
  if (name === 'typeorm') return (await import('./typeorm/typeorm.js')).typeorm(context)
  if (name === 'drizzle') return (await import('./drizzle/drizzle.js')).drizzle(context)
  return (await import('./sql/plain-sql.js')).plainSql(context)
}
