/* Finds the Prisma clients that this run of `prisma generate` has written, and rewrites their types. */
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { ModelInfo } from '../declaration/schema-info.js'
import { blocksOf } from '../declaration/schema-text.js'
import { invalid } from './annotations.js'
import type { GenerateRequest, GeneratorBlock } from './dmmf.js'
import { retype } from './retype.js'

const CLIENT_PROVIDERS: readonly unknown[] = ['prisma-client', 'prisma-client-js', 'prisma-client-ts']
const TYPE_FILE = /^(models[\\/].+|commonInputTypes|internal[\\/]prismaNamespace)\.[cm]?ts$/

export function retypeClients(request: GenerateRequest, models: readonly ModelInfo[]): void {
  const [example] = models.flatMap(({ name, valueTypes = {} }) =>
    Object.entries(valueTypes).map(([field, type]) => `${name}.${field} is a ${type}`),
  )
  if (example === undefined) return
  for (const client of clientsOf(request, `${example}, which Keywright writes into the client's types`)) {
    const paths = typeFilesOf(client)
    const texts = paths.map((path) => readFileSync(path, 'utf8'))
    const retyped = retype(texts, models, request.dmmf.schema.inputObjectTypes.prisma)
    for (const [at, path] of paths.entries()) {
      if (retyped[at] !== texts[at]) writeFileSync(path, retyped[at] as string)
    }
  }
}

/** Prisma runs generators in the order of their blocks. A client that came later would undo our edits. */
function clientsOf(
  { generator, otherGenerators, datamodel }: GenerateRequest,
  why: string,
): GeneratorBlock[] {
  const names = blocksOf(datamodel).flatMap(({ keyword, name }) => (keyword === 'generator' ? name : []))
  const clients = otherGenerators.filter(({ provider }) => CLIENT_PROVIDERS.includes(provider.value))
  const late = clients.find(({ name }) => names.indexOf(name) > names.indexOf(generator.name))
  if (late) {
    throw invalid(`${why}. Move "generator ${generator.name}" below "generator ${late.name}" in the schema.`)
  }
  if (clients.length === 0 && /^\s*provider\s*=\s*"prisma-client/m.test(datamodel)) {
    throw invalid(`${why}. Run "prisma generate" without --generator.`)
  }
  return clients
}

function typeFilesOf({ provider, output, isCustomOutput }: GeneratorBlock): string[] {
  const folder = output?.value ?? ''
  if (provider.value === 'prisma-client-js') {
    // By default the output is the package @prisma/client, which only forwards to .prisma/client.
    const file = join(folder, isCustomOutput ? '.' : '../../.prisma/client', 'index.d.ts')
    return existsSync(file) ? [file] : []
  }
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  return names.filter((name) => TYPE_FILE.test(name)).map((name) => join(folder, name))
}
