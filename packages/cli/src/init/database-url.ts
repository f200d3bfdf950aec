import type { ConnectionSource, OrmTooling } from '../orms/tooling.js'
import { readSetting, type Setting } from '../project/environment.js'
import { type Project, shown } from '../project/project.js'
import { constantOf, staticText } from '../source/constants.js'
import type { SourceFile } from '../source/source-file.js'
import { as, type Node } from '../source/syntax.js'
import { nameOf, optionOf, stringOf } from '../source/values.js'

/** The database that the ORM's own configuration names, as far as reading it shows. */
export function configuredUrl(project: Project, orm: OrmTooling): Setting | undefined {
  for (const source of orm.connections(project)) {
    const value = urlOf(project, source)
    if (value !== undefined) return { value, source: shown(project, source.file.path) }
  }
  return undefined
}

function urlOf(project: Project, source: ConnectionSource): string | undefined {
  const read = (name: string): string | undefined =>
    evaluate(project, source.file, optionOf(source.settings, name))
  const kind = evaluate(project, source.file, source.kind) ?? ''
  const [url, database] = [read('url'), read('database')]
  if (source.fileKinds?.test(kind)) return (url ?? database)?.replace(/^(?![a-z]{2,}:)/, 'file:')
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
