// The commands of Prisma 8 that write files. Whatever they write is taken back with the draft.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { ProjectDraft } from '../../../project/draft.js'
import { readText } from '../../../project/read-text.js'
import { redact } from '../../../terminal/redact.js'
import { refusal } from '../../../terminal/refusal.js'
import type { LoadRequest } from '../../loading/loaded-config.js'
import { exchange, startProcess } from '../../loading/run-config.js'
import type { OrmContext } from '../../orm.js'
import { invalidSchema } from '../../validation.js'
import { layoutOf } from '../config.js'
import type { CompiledContract } from '../schema/contract.js'
import { type PrismaFailure, sentencesOf } from '../toolchain.js'
import type { CommandOutput } from './prisma-process.js'

export interface PrismaCommands {
  /** Compiles the contract as it is saved. */
  emitContract(): Promise<CompiledContract>
  /** Runs `prisma migration <args>`, and gives the folder that it made. */
  makeMigration(args: readonly string[]): Promise<string>
  /** Runs a `migration.ts`, which writes the files beside it with their hashes. */
  emitMigration(path: string): Promise<void>
}

/** The last line that a command prints with `--json`. */
interface Envelope {
  readonly result?: { readonly path?: string }
  readonly error?: PrismaFailure
  readonly diagnostics?: readonly PrismaFailure[]
}

/** It compiles the whole contract several times, which takes much longer than loading a configuration. */
const SESSION_TIMEOUT_MS = 600_000

/** A session reads the configuration and a contract's code once, so an edit of those needs another. */
export async function withPrisma<Result>(
  context: OrmContext,
  work: (prisma: PrismaCommands) => Promise<Result>,
): Promise<Result> {
  const { project, draft, loaded } = context
  const { output, migrations } = layoutOf(context)
  const reader = new URL('./prisma-process.js', import.meta.url).href
  const request = { ...(loaded?.request as LoadRequest), reader }
  const child = startProcess(request, SESSION_TIMEOUT_MS)
  for (const path of emittedFiles(output)) restoreOnRevert(draft, path)
  removeNewOnRevert(draft, migrations)
  // This goes first when the command is interrupted.
  draft.onRevert(() => child.kill('SIGKILL'))

  const ask = (method: string, args: readonly string[]): Promise<CommandOutput> =>
    exchange(child, { method, args }).then(
      (output) => output as CommandOutput,
      (error: Error) => ({ status: 1, text: error.message }),
    )
  try {
    await exchange(child, request)
    return await work({
      async emitContract() {
        const answer = await ask('command', ['contract', 'emit'])
        if (answer.status !== 0) throw invalidSchema('prisma contract emit', complaintOf(answer), [])
        return emittedContract(context)
      },
      async makeMigration(args) {
        const answer = await ask('command', ['migration', ...args])
        const path = answer.status === 0 ? envelopeOf(answer).result?.path : undefined
        if (path === undefined) throw failed(`prisma migration ${args[0]}`, answer)
        return resolve(project.root, path)
      },
      async emitMigration(path) {
        const answer = await ask('emit', [path])
        if (answer.status !== 0) throw failed('The new migration.ts', answer)
      },
    })
  } finally {
    child.kill('SIGKILL')
  }
}

export function emittedContract(context: OrmContext): CompiledContract {
  return JSON.parse(readText(layoutOf(context).output)) as CompiledContract
}

function emittedFiles(output: string): string[] {
  return [output, output.replace(/\.json$/, '.d.ts')]
}

function envelopeOf({ text }: CommandOutput): Envelope {
  const line = text.split('\n').findLast((each) => each.startsWith('{"formatVersion"'))
  return line === undefined ? {} : (JSON.parse(line) as Envelope)
}

function complaintOf(answer: CommandOutput): string {
  const { error, diagnostics = [] } = envelopeOf(answer)
  return redact(error ? sentencesOf({ ...error, diagnostics }).join('\n') : answer.text.trim())
}

function failed(what: string, answer: CommandOutput): Error {
  return refusal(
    `${what} failed, so nothing was written. Prisma said:\n${complaintOf(answer).replace(/^/gm, '  ')}`,
  )
}

function restoreOnRevert(draft: ProjectDraft, path: string): void {
  const before = existsSync(path) ? readFileSync(path) : undefined
  draft.onRevert(() => (before ? writeFileSync(path, before) : rmSync(path, { force: true })))
}

function removeNewOnRevert(draft: ProjectDraft, folder: string): void {
  const entries = (): string[] =>
    existsSync(folder) ? ['', ...readdirSync(folder, { recursive: true, encoding: 'utf8' })] : []
  const before = new Set(entries())
  draft.onRevert(() => {
    for (const entry of entries())
      if (!before.has(entry)) rmSync(join(folder, entry), { recursive: true, force: true })
  })
}
