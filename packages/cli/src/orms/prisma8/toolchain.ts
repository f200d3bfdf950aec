// Loads the project's own copy of Prisma 8. That runs the project's code, so only a loading process may do it.
import { pathToFileURL } from 'node:url'
import { resolveModule } from '../../project/modules.js'
import { findProject } from '../../project/project.js'
import { DATABASE } from './dialects.js'

export async function importPrisma<Module>(name: string): Promise<Module> {
  const path = resolveModule(findProject(process.cwd()), name, [`${DATABASE.module}/package.json`])
  if (path === undefined)
    throw new Error(`${name} is not installed. Install the project's dependencies first`)
  return (await import(pathToFileURL(path).href)) as Module
}

/** What Prisma 8's functions and commands say of a failure, as far as Keywright reads it. */
export interface PrismaFailure {
  readonly summary?: string
  readonly message?: string
  readonly why?: string
  readonly diagnostics?: readonly PrismaFailure[] | { readonly diagnostics: readonly PrismaFailure[] }
}

export type PrismaResult<Value> =
  { readonly ok: true; readonly value: Value } | { readonly ok: false; readonly failure: PrismaFailure }

/** A failure's sentences, each once. */
export function sentencesOf({ summary, message, why, diagnostics = [] }: PrismaFailure): string[] {
  const details = 'diagnostics' in diagnostics ? diagnostics.diagnostics : diagnostics
  const all = [summary ?? message, why, ...details.flatMap(sentencesOf)]
  return [...new Set(all.flatMap((sentence) => sentence || []))]
}
