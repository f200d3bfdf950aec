// Finds where a project makes its Prisma clients.
import { relative } from 'node:path'
import type { ProjectDraft } from '../../../project/draft.js'
import { filesUnder } from '../../../project/files.js'
import { constantOf } from '../../../source/constants.js'
import { originalName } from '../../../source/imports.js'
import { ancestorsOf, constantFor } from '../../../source/places.js'
import { SourceFile } from '../../../source/source-file.js'
import { as, type CallNode, findAll, type Node, type NodeOf } from '../../../source/syntax.js'
import { nameOf, optionOf } from '../../../source/values.js'

export type ClientCall = CallNode | NodeOf<'NewExpression'>

export interface ClientSite {
  readonly file: SourceFile
  /** As it now stands: an edit makes nodes stale. A subclass without a constructor has no `arguments`. */
  find(): ClientCall
}

const ANY_SOURCE = /(?<!\.d)\.[cm]?[jt]sx?$/
const GENERATED = /(^|[/\\])(generated|out)[/\\]/

/** The clients in a package: also those of its tests and components. */
export function sitesIn(root: string, draft: ProjectDraft): ClientSite[] {
  return filesUnder(root, ANY_SOURCE)
    .filter((path) => !GENERATED.test(relative(root, path)))
    .map((path) => new SourceFile(draft, path))
    .filter(({ text }) => /\bPrismaClient\b/.test(text) && /\bnew\b|\bextends\b/.test(text))
    .flatMap((file) =>
      clientsIn(file).map((_call, at) => ({ file, find: () => clientsIn(file)[at] as ClientCall })),
    )
}

/** Each `new PrismaClient(...)`, and each `super(...)` of a subclass. A subclass without one stands for itself. */
function clientsIn(file: SourceFile): Node[] {
  const isClient = (node: Node | null | undefined): boolean =>
    !!node && originalName(file, node) === 'PrismaClient'
  const subclasses = file.findAll('ClassDeclaration').filter(({ superClass }) => isClient(superClass))
  return [
    ...file.findAll('NewExpression').filter(({ callee }) => isClient(callee)),
    ...subclasses.map(
      (node) => findAll(node, 'CallExpression').find(({ callee }) => callee.type === 'Super') ?? node,
    ),
  ]
}

/** The value of `adapter`, in the client's options or in a constant that they are or spread. */
export function adapterOf({ file, find }: ClientSite): { value: Node; holder?: string } | undefined {
  const options = find().arguments?.[0]
  const own = optionOf(options, 'adapter')
  if (own) return { value: own }
  const spread = as(options, 'ObjectExpression')?.properties.map((each) =>
    each.type === 'SpreadElement' ? each.argument : undefined,
  )
  for (const node of spread ?? [options]) {
    const holder = as(node, 'Identifier')?.name
    const value = holder === undefined ? undefined : optionOf(constantOf(file, node), 'adapter')
    if (holder !== undefined && value) return { value, holder }
  }
  return undefined
}

export function isWired(site: ClientSite): boolean {
  const knowsKeywright = /\bkeywright\b|\.extension\b|\.extend\(/.test(site.file.text)
  const adapter = adapterOf(site)?.value
  return knowsKeywright && adapter?.type === 'MemberExpression' && nameOf(adapter) === 'adapter'
}

/** A replica is only read, through the primary's client, whose extension has done its work by then. */
export function isReplica({ file, find }: ClientSite): boolean {
  const name = constantFor(file, find())
  const around = ancestorsOf(file, find())
  return file.callsTo(/^readReplicas$/).some((call) => {
    const list = constantOf(file, optionOf(call.arguments[0], 'replicas'))
    if (!list) return false
    return around.includes(list) || findAll(list, 'Identifier').some((node) => node.name === name)
  })
}
