import { createInterface } from 'node:readline'
import { fingerprintOf } from '../declaration/schema-info.js'
import { invalid } from './annotations.js'
import { retypeClients } from './client-files.js'
import type { GenerateRequest } from './dmmf.js'
import { targetOf, writeOutput } from './output.js'
import { readSchema } from './read-schema.js'
import { render } from './render.js'

const PROVIDERS: readonly string[] = ['postgresql', 'postgres', 'mysql', 'sqlite']
const MANIFEST: object = { prettyName: 'Keywright', defaultOutput: './generated/keywright' }
const USAGE = `keywright-prisma is run by "prisma generate". Add this to your schema:

generator keywright {
  provider = "keywright-prisma"
  output   = "./generated/keywright"
}`

function generate(request: GenerateRequest): null {
  const provider = request.datasources[0]?.provider
  if (provider && !PROVIDERS.includes(provider)) {
    throw invalid(`Keywright works on PostgreSQL, MySQL, MariaDB and SQLite, not on ${provider}.`)
  }
  const folder = request.generator.output?.value
  if (!folder) throw invalid('Give the generator an output folder, such as "./generated/keywright".')
  const models = readSchema(request.dmmf.datamodel.models)
  writeOutput(folder, render(models, targetOf(request, folder), fingerprintOf(request.datamodel)))
  retypeClients(
    request,
    models.map(({ info }) => info),
  )
  return null
}

/** Prisma speaks JSON-RPC to a generator, a message a line: requests on stdin, answers on stderr. */
function answer(line: string): void {
  const { id, method, params } = JSON.parse(line)
  let outcome: object
  try {
    outcome = { result: method === 'generate' ? generate(params) : { manifest: MANIFEST } }
  } catch (error) {
    const { message } = error as Error
    outcome = { error: { code: -32000, message, data: { stack: message } } }
  }
  process.stderr.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...outcome })}\n`)
}

if (process.env.PRISMA_GENERATOR_INVOCATION) {
  createInterface({ input: process.stdin, crlfDelay: Infinity }).on('line', answer)
} else {
  console.log(USAGE)
  if (!process.argv.includes('--help')) process.exitCode = 2
}
