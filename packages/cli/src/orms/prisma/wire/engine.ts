// Moves a Prisma 6 project from the Rust engine to the TypeScript one. That engine starts no client without a driver
// adapter, so every client of the schema gets one, or nothing is moved.
import { dirname, relative, sep } from 'node:path'
import type { AppWiring } from '../../../init/wiring.js'
import { packagesUnder } from '../../../project/files.js'
import { versionOf } from '../../../project/modules.js'
import { type Project, workspaceRootOf } from '../../../project/project.js'
import { constantOf } from '../../../source/constants.js'
import { importName } from '../../../source/imports.js'
import { append, remove } from '../../../source/lists.js'
import { as, endOf, type Node, startOf } from '../../../source/syntax.js'
import { optionOf, propertiesOf, propertyOf } from '../../../source/values.js'
import { CannotEdit } from '../../orm.js'
import { DIALECTS } from '../dialects.js'
import { blockValue, type PrismaBlock } from '../schema/blocks.js'
import { adapterOf, type ClientSite, sitesIn } from './sites.js'

const URL_OPTIONS = ['datasourceUrl', 'datasources']

/** What only the Rust engine does. */
const RUST_ONLY: readonly (readonly [RegExp, string])[] = [
  [/\bwithAccelerate\(/, 'Prisma Accelerate'],
  [/\.\$metrics\b/, '$metrics'],
  [/\breadReplicas\(\s*\{\s*url\b/, 'readReplicas({ url })'],
]

export const isClientGenerator = (block: PrismaBlock): boolean =>
  block.kind === 'generator' && /^prisma-client(-js)?$/.test(blockValue(block, 'provider') ?? '')

export function hasRustEngine(project: Project, blocks: readonly PrismaBlock[]): boolean {
  const isSix = versionOf(project, '@prisma/client')?.startsWith('6.') === true
  return isSix && !blocks.some((block) => blockValue(block, 'engineType') === 'client')
}

/** Why the engine has to stay, if it has. */
export function obstacleToMove(wiring: AppWiring, sites: readonly ClientSite[]): string | undefined {
  const { project, draft } = wiring.context
  for (const [pattern, feature] of RUST_ONLY) {
    const [user] = wiring.sources(pattern)
    if (user) return `${wiring.shown(user.path)} uses ${feature}, which needs it`
  }
  const others = packagesUnder(workspaceRootOf(project), 4).filter((folder) => folder !== project.root)
  const outside = others.flatMap((folder) => sitesIn(folder, draft)).filter((site) => !adapterOf(site))
  const hidden = sites.filter((site) => !adapterOf(site) && mayHideUrl(site))
  const paths = [...new Set([...outside, ...hidden].map(({ file }) => wiring.shown(file.path)))]
  return paths.length > 0 ? `init cannot give an adapter to the clients in ${paths.join(', ')}` : undefined
}

/** Whether options that are not written out at the call may name a database of their own. */
function mayHideUrl({ file, find }: ClientSite): boolean {
  const options = find().arguments?.[0]
  if (!options) return false
  if (!as(constantOf(file, options), 'ObjectExpression')) return true
  const written = URL_OPTIONS.filter((name) => propertyOf(options, name))
  const mentioned = file.text.match(/\b(datasourceUrl|datasources)\b/g) ?? []
  return written.length > 0
    ? !ownUrl({ file, find })
    : mentioned.length > 0 && options.type !== 'ObjectExpression'
}

function ownUrl({ find }: ClientSite): Node | undefined {
  const options = find().arguments?.[0]
  const [source] = propertiesOf(optionOf(options, 'datasources'))
  return optionOf(options, 'datasourceUrl') ?? optionOf(source?.value, 'url')
}

/** Sets `engineType` in the client's generator, and takes out any other choice of engine. */
export function setEngine({ context: { draft } }: AppWiring, generator: PrismaBlock): void {
  const text = draft.read(generator.path) ?? ''
  const start = text.lastIndexOf('generator', text.lastIndexOf('{', generator.close))
  const body = text.slice(start, generator.close)
  const old = /^([ \t]*engineType\s*=\s*)"\w*"/m.exec(body)
  if (old) {
    const at = start + old.index
    draft.splice(generator.path, at, at + old[0].length, `${old[1]}"client"`)
    return
  }
  const [, indent = '  ', name = ''] = /^([ \t]*)(provider\s*?) ?=/m.exec(body) ?? []
  draft.splice(
    generator.path,
    generator.close,
    generator.close,
    `${indent}${'engineType'.padEnd(name.length)} = "client"\n`,
  )
}

/** Gives a client the adapter that reaches the database which the Rust engine reached. */
export function giveAdapter(wiring: AppWiring, site: ClientSite, datasource: PrismaBlock): void {
  const { project, catalog } = wiring.context
  const { file, find } = site
  const { module, name, argumentsFor } = DIALECTS[catalog.dialect].successor
  const adapterClass = importName(file, module, name)
  if (!find().arguments) addConstructor(site)
  const given = ownUrl(site)
  const url = given ? file.textOf(given) : urlCode(site, datasource)
  const folder = relative(project.root, dirname(datasource.path)).replaceAll(sep, '/')
  const args = argumentsFor({ url, folder, quote: (text) => file.quote(text) })
  const entry = `adapter: new ${adapterClass}(${args})`
  const options = find().arguments[0]
  const literal = as(options, 'ObjectExpression')
  if (literal) append(file, literal, entry)
  else if (options) file.splice(startOf(options), endOf(options), `{ ...${file.textOf(options)}, ${entry} }`)
  else if (file.textOf(find()).endsWith(')')) file.insert(endOf(find()) - 1, `{ ${entry} }`)
  else file.insert(endOf(find()), `({ ${entry} })`)
  for (const option of URL_OPTIONS) {
    const property = propertyOf(find().arguments[0], option)
    if (property) remove(file, property)
  }
}

function urlCode({ file }: ClientSite, datasource: PrismaBlock): string {
  const value = blockValue(datasource, 'url')
  if (value === undefined) throw new CannotEdit('The schema names no database. Make the client like this')
  const isVariable = datasource.lines.some(({ text }) => /^url\s*=\s*env\(/.test(text))
  return isVariable ? file.member('process.env', value) : file.quote(value)
}

function addConstructor({ file, find }: ClientSite): void {
  const { body } = as(find(), 'ClassDeclaration') as Node & { body: Node & { body: Node[] } }
  const outer = file.indentOf(find())
  const indent = outer + file.indentUnit
  const code = `constructor() {\n${indent}${file.indentUnit}super()${file.semicolon}\n${indent}}`
  file.insert(startOf(body) + 1, `\n${indent}${code}\n${body.body.length > 0 ? '' : outer}`)
}
