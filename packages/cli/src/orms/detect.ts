import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Project } from '../project/project.js'
import { readText } from '../project/read-text.js'
import { usageError } from '../terminal/usage-error.js'
import { type ListedOrm, ORMS } from './index.js'
import { migrateCommandOf } from './migrate-command.js'
import type { Orm, OrmContext } from './orm.js'

/** What `--orm` takes. `sql` stands for no ORM: there is no schema, and migrations are plain files. */
export const ORM_NAMES: readonly string[] = [...ORMS.map(({ name }) => name), 'sql']

/** Reads `--orm`. */
export function readOrmName(text: string): string {
  const name = text.trim().toLowerCase()
  if (!ORM_NAMES.includes(name)) throw usageError(`--orm takes ${ORM_NAMES.join(', ')}, and not "${text}".`)
  return name
}

/** The ORMs that a project shows signs of. A configuration file counts for more than a dependency. */
export function detectOrms(project: Project): ListedOrm[] {
  const { root, dependencies, config } = project
  const orms = ORMS.filter(({ fits }) => fits?.(project) ?? true)
  const owner = config === undefined ? undefined : ownerOfConfig(orms, config)
  if (owner) return [owner]
  const configured = orms.filter(({ files }) => files.some((file) => existsSync(join(root, file))))
  const listed = orms.filter(({ packages }) => packages.some((name) => dependencies.has(name)))
  const found = configured.length > 0 ? configured : listed
  if (config !== undefined && found.length !== 1)
    throw usageError(`${config} is no configuration of ${listOrms('title', 'or')}. Check --config.`)
  return found
}

function ownerOfConfig(orms: readonly ListedOrm[], path: string): ListedOrm | undefined {
  const text = readText(path)
  return (
    orms.find(({ name }) => basename(path).includes(name)) ?? orms.find((orm) => orm.configText.test(text))
  )
}

export function requireOrm(project: Project): string {
  const [orm, ...others] = detectOrms(project).map(({ name }) => name)
  if (orm && others.length === 0) return orm
  const found = orm ? `${[orm, ...others].join(' and ')} are` : 'No ORM is'
  throw usageError(
    `${found} found in ${project.root}. Run the command in the package that holds the schema, or pass --orm ${ORM_NAMES.join('|')}.`,
  )
}

export async function openOrm(name: string, context: OrmContext): Promise<Orm> {
  const listed = ORMS.find((each) => each.name === name)
  if (!listed) return (await import('./sql/index.js')).plainSql(context)
  const { tooling } = await listed.load()
  const orm = tooling.open(context)
  const own = migrateCommandOf(tooling, context)
  return own ? { ...orm, migrateCommand: [own, orm.schema?.afterEdit].filter(Boolean).join(' && ') } : orm
}

/** Every ORM in a sentence, as in `a, b or c`. */
export function listOrms(spelling: 'name' | 'title', conjunction: string): string {
  const words = ORMS.map((orm) => orm[spelling])
  return `${words.slice(0, -1).join(', ')} ${conjunction} ${words.at(-1)}`
}
