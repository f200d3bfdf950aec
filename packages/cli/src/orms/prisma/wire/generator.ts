import { existsSync, rmSync } from 'node:fs'
import { delimiter, dirname, join, relative, resolve, sep } from 'node:path'
import { packageFolder } from '../../../project/modules.js'
import { foldersUp, type Project } from '../../../project/project.js'
import type { SourceFile } from '../../../source/source-file.js'
import { refusal } from '../../../terminal/refusal.js'
import type { OrmContext } from '../../orm.js'
import { binOf, runTool } from '../../run-tool.js'
import { blockValue, type PrismaBlock } from '../schema/blocks.js'

const PROVIDER = 'keywright-prisma'
const slashed = (path: string): string => path.replaceAll(sep, '/')

/** Adds Keywright's generator unless the schema has it, and gives its output folder. */
export function addGenerator(
  context: OrmContext,
  blocks: readonly PrismaBlock[],
  client: SourceFile | undefined,
): string {
  const { project } = context
  const generatorOf = (provider: RegExp): PrismaBlock | undefined => generatorsOf(blocks, provider)[0]
  const present = outputOf(generatorOf(/keywright-prisma/))
  if (present !== undefined) return present
  const prismas = generatorOf(/^prisma-client(-js)?$/)
  const anchor = prismas ?? (blocks.find(({ kind }) => kind === 'datasource') as PrismaBlock)
  const sibling = outputOf(prismas)
  const writesSource = blockValue(prismas, 'provider') === 'prisma-client'
  const isBeside = sibling !== undefined && writesSource && !sibling.includes('node_modules')
  const parent = isBeside ? dirname(sibling) : join(client ? dirname(client.path) : project.root, 'generated')
  const folder = join(parent, existsSync(join(parent, 'keywright')) ? 'keywright-generated' : 'keywright')
  // A compiler would not copy index.js to its output folder.
  const extension = !writesSource && client?.isTypeScript ? { generatedFileExtension: 'ts' } : {}
  insertGenerator(context, anchor, 'keywright', folder, extension)
  if (isBeside) ignoreLike(context, sibling, folder)
  return folder
}

/**
 * The output folder that a file can import. Plain JavaScript, such as a seed, cannot import TypeScript that was
 * generated for the application, and gets a generator of its own.
 */
export function outputFor(context: OrmContext, blocks: readonly PrismaBlock[], file: SourceFile): string {
  const generators = generatorsOf(blocks, /keywright-prisma/)
  const first = generators[0] as PrismaBlock
  const plain = generators.find((block) => blockValue(block, 'generatedFileExtension') === undefined)
  const chosen = outputOf(file.isTypeScript ? first : plain)
  if (chosen !== undefined) return chosen
  const folder = `${outputOf(first)}-js`
  insertGenerator(context, first, 'keywrightJs', folder, {})
  return folder
}

function generatorsOf(blocks: readonly PrismaBlock[], provider: RegExp): PrismaBlock[] {
  return blocks.filter(
    (block) => block.kind === 'generator' && provider.test(blockValue(block, 'provider') ?? ''),
  )
}

export function outputOf(block: PrismaBlock | undefined): string | undefined {
  const output = blockValue(block, 'output')
  return block && output !== undefined ? resolve(dirname(block.path), output) : undefined
}

function insertGenerator(
  { draft }: OrmContext,
  anchor: PrismaBlock,
  name: string,
  folder: string,
  more: Readonly<Record<string, string | undefined>>,
): void {
  const output = slashed(relative(dirname(anchor.path), folder)).replace(/^(?!\.)/, './')
  const settings = Object.entries({ provider: PROVIDER, output, ...more })
  const width = Math.max(...settings.map(([setting]) => setting.length))
  const text = draft.read(anchor.path) ?? ''
  const indent = /^([ \t]+)provider\b/m.exec(text)?.[1] ?? '  '
  const lines = settings.map(
    ([setting, value]) => `${indent}${setting.padEnd(width)} = ${JSON.stringify(value)}\n`,
  )
  const end = anchor.close + (/^.*/.exec(text.slice(anchor.close))?.[0].length ?? 0)
  draft.splice(anchor.path, end, end, `\n\ngenerator ${name} {\n${lines.join('')}}`)
}

/** Where Git ignores Prisma's generated client by its path, it ignores Keywright's code too. */
function ignoreLike({ project, draft }: OrmContext, client: string, folder: string): void {
  const path = join(project.root, '.gitignore')
  const theirs = slashed(relative(project.root, client))
  const ours = slashed(relative(project.root, folder))
  const line = [...(draft.read(path) ?? '').matchAll(/^.+/gm)].find(
    ([text]) => text.trim().replace(/^\/|\/$/g, '') === theirs,
  )
  if (!line) return
  const end = line.index + line[0].length
  draft.splice(path, end, end, `\n${line[0].trim().replace(theirs, () => ours)}`)
}

/** Runs the project's `prisma generate`, as the edited code imports what it writes. */
export async function prismaGenerate(context: OrmContext, output: string): Promise<void> {
  const { project, draft, environment } = context
  const folder = packageFolder(project, 'prisma')
  if (folder === undefined)
    throw refusal('prisma is not installed, so nothing was changed. Install it first.')
  const bin = binOf(folder, 'prisma', 'build/index.js')
  if (!existsSync(output)) draft.onRevert(() => rmSync(output, { recursive: true, force: true }))
  const env = generateEnvironment(project, environment())
  const flag = project.config?.endsWith('.prisma') ? '--schema' : '--config'
  const chosen = project.config === undefined ? [] : [flag, project.config]
  const { failure } = await runTool([bin, 'generate', ...chosen], { cwd: project.root, env })
  if (failure === undefined) return
  const said = failure.split('\n').slice(0, 20)
  throw refusal(
    `"prisma generate" failed, so the edits were taken back. Make it pass, then run init again. It said:\n  ${said.join('\n  ')}`,
  )
}

function generateEnvironment(project: Project, environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const path = Object.keys(environment).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH'
  const bins = foldersUp(project.root).map((each) => join(each, 'node_modules/.bin'))
  return {
    // Generating never runs the schema engine, but would stop to download a missing one.
    PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
    ...environment,
    [path]: [...bins, environment[path]].join(delimiter),
  }
}
