// The process in which a configuration runs. It takes one request from run-config.ts, and then any questions.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { basename } from 'node:path'
import { createJiti } from 'jiti'
import { decoratedFields } from './decorated-fields.js'
import type { ConfigReader, LoadAnswer, LoadedConfig, LoadRequest, Question } from './loaded-config.js'
import { plainOptions } from './plain-options.js'

const ENV_FILE = /^\.env\b|\.env$/

// Packages that find a way to a parent take the process for a worker of theirs, and send messages of their own.
const answer = (process.send as (message: LoadAnswer) => boolean).bind(process)
delete process.send

process.on('uncaughtException', fail)
process.once('message', (request: LoadRequest) => {
  // The process outlives no command, and ends by itself if the file waits for something that never comes.
  process.on('disconnect', () => process.exit())
  process.channel?.unref()
  load(request)
    .then((loaded) => answer({ value: loaded }))
    .catch(fail)
})

async function load(request: LoadRequest): Promise<LoadedConfig> {
  const { path } = request
  provideVariables(request)
  const jiti = createJiti(path, {
    // A cached copy of a configuration would hold its passwords.
    fsCache: false,
    tsconfigPaths: true,
    transformOptions: { babel: { plugins: [decoratedFields] } },
  })
  const { readConfigFile } = (await import(request.reader)) as ConfigReader
  const { connection, answer: answerTo, ...reading } = await readConfigFile(path, (file) => jiti.import(file))
  process.on('message', async (question: Question) => answer({ value: await answerTo?.(question) }))
  process.channel?.ref()
  const isWanted = connection && request.needsConnection
  return {
    ...reading,
    connection: isWanted ? { ...connection, options: await plainOptions(connection.options) } : undefined,
    path,
    request,
    files: [path, ...Object.keys(jiti.cache).filter((file) => !file.includes('node_modules'))],
    variables: { ...process.env },
  }
}

/**
 * Loaders of env files leave a variable alone that is already set. So the defaults are taken back when the
 * configuration reads such a file itself: one that loads `.env.staging` must not get the database of `.env`.
 */
function provideVariables({ fixed, defaults }: LoadRequest): void {
  const provisional = Object.keys(defaults).filter((name) => !(name in fixed))
  Object.assign(process.env, defaults, fixed)
  const withdraw = (): void => {
    for (const name of provisional.splice(0))
      if (process.env[name] === defaults[name]) delete process.env[name]
  }
  const { readFileSync } = fs
  fs.readFileSync = ((...args: Parameters<typeof readFileSync>): string | Buffer => {
    const content = readFileSync(...args)
    if (ENV_FILE.test(basename(String(args[0])))) withdraw()
    return content
  }) as typeof readFileSync
  const { loadEnvFile } = process
  process.loadEnvFile = (file): void => {
    withdraw()
    loadEnvFile(file)
  }
  syncBuiltinESMExports()
}

function fail(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error)
  // Later lines may quote the source, and so a password.
  const [firstLine = ''] = message.trim().split('\n')
  answer({ failure: firstLine })
}
