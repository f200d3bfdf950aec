import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { serverUrl, URL_VARIABLE } from './databases/server-url.ts'
import { databaseKinds, isManaged, isServer, type ServerKind } from './selection.ts'
import { startContainer } from './servers/container.ts'
import { makeManaged } from './servers/managed.ts'
import { type Server, startProgram } from './servers/program.ts'
import { recipes } from './servers/recipes.ts'

/**
 * Starts a throw-away server for each database of this run that the environment does not name, and
 * passes the result on to the test processes in that environment. Returns what stops them.
 */
export default async function startServers(): Promise<() => Promise<void>> {
  const servers: Server[] = []
  const missing: ServerKind[] = []
  const folder = mkdtempSync(join(tmpdir(), 'keywright-run-'))
  process.env.KEYWRIGHT_TEST_RUN_FOLDER = folder
  const stopAll = async () => {
    await Promise.all(servers.map((server) => server.stop()))
    rmSync(folder, { recursive: true, force: true })
  }

  const provide = async (kind: ServerKind) => {
    if (await serverUrl(kind)) return
    const recipe = recipes[kind]()
    const server = await (recipe ? startProgram(recipe) : startContainer(kind))
    if (!server) return void missing.push(kind)
    servers.push(server)
    const variable = URL_VARIABLE[kind]
    const url = isManaged ? await makeManaged(kind, server.url) : server.url
    process.env[variable] = [process.env[variable], url].filter(Boolean).join(',')
  }

  const outcomes = await Promise.allSettled(databaseKinds.filter(isServer).map(provide))
  process.env.KEYWRIGHT_TEST_MISSING = missing.join(',')
  const failure = outcomes.find((outcome) => outcome.status === 'rejected')
  if (!failure) return stopAll
  await stopAll()
  throw failure.reason
}
