import { drizzleConfigPath } from '../orms/drizzle/config.js'
import { prismaConfigPath } from '../orms/prisma/locate.js'
import { Draft } from '../project/draft.js'
import { readSetting, type Setting } from '../project/environment.js'
import { type Project, shown } from '../project/project.js'
import { configValue } from '../source/config.js'
import { constantOf, staticText } from '../source/constants.js'
import { SourceFile } from '../source/source-file.js'
import { sourcesMatching } from '../source/sources.js'
import { as, findAll, type Node, nameOf, optionOf, stringOf } from '../source/syntax.js'
import type { Target } from './target.js'

/** The database that the ORM's own configuration names, as far as reading it shows. */
export function configuredUrl({ project, orm }: Target): Setting | undefined {
  const draft = new Draft()
  const files =
    orm === 'typeorm'
      ? sourcesMatching(project, draft, /new (\w+\.)?DataSource\(|TypeOrmModule\.forRoot/)
      : [orm === 'prisma' ? prismaConfigPath(project) : drizzleConfigPath(project)].flatMap((path) =>
          path === undefined ? [] : new SourceFile(draft, path),
        )
  for (const file of files) {
    const settings =
      orm === 'typeorm'
        ? findAll(file.program, 'ObjectExpression').find((object) => optionOf(object, 'type'))
        : configValue(file, orm === 'prisma' ? 'datasource' : 'dbCredentials')
    const read = (name: string): string | undefined => evaluate(project, file, optionOf(settings, name))
    const value = urlOf(read('type') ?? stringOf(configValue(file, 'dialect')) ?? '', read)
    if (value !== undefined) return { value, source: shown(project, file.path) }
  }
  return undefined
}

function urlOf(kind: string, read: (name: string) => string | undefined): string | undefined {
  const [url, database] = [read('url'), read('database')]
  if (/sqlite|turso/.test(kind)) return (url ?? database)?.replace(/^(?![a-z]{2,}:)/, 'file:')
  if (url !== undefined) return url
  const host = read('host')
  if (host === undefined || database === undefined) return undefined
  const [user, password] = [read('username') ?? read('user'), read('password')].map((part) =>
    encodeURIComponent(part ?? ''),
  )
  const port = read('port')
  return `${kind}://${user}:${password}@${host}${port ? `:${port}` : ''}/${encodeURIComponent(database)}`
}

/** Reads literals, `process.env.NAME`, `env('NAME')`, `config.get('NAME')` and fallbacks among them. */
function evaluate(project: Project, file: SourceFile, given: Node | undefined): string | undefined {
  const node = constantOf(file, given)
  const inner = (part: Node | undefined): string | undefined => evaluate(project, file, part)
  const variable = (name: string | undefined): string | undefined => name && readSetting(project, name)?.value
  const either = as(node, 'LogicalExpression')
  if (either) return inner(either.left) ?? inner(either.right)
  const member = as(node, 'MemberExpression')
  if (member) return nameOf(member.object) === 'env' ? variable(nameOf(member)) : undefined
  const call = as(node, 'CallExpression')
  const callee = nameOf(call?.callee) ?? ''
  if (/^(env|get|getOrThrow)$/.test(callee))
    return variable(stringOf(call?.arguments[0])) ?? inner(call?.arguments[1])
  if (/^(Number|String|parseInt)$/.test(callee)) return inner(call?.arguments[0])
  const unary = as(node, 'UnaryExpression')
  return unary
    ? inner(unary.argument)
    : (as(node, 'NumericLiteral')?.value.toString() ?? staticText(file, node))
}
