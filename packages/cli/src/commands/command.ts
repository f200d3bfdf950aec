import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import { findProject, type Project } from '../project/project.js'
import { Terminal } from '../terminal/terminal.js'
import { usageError } from '../terminal/usage-error.js'

export interface CommonOptions {
  readonly url?: string
  readonly config?: string
  readonly json?: boolean
}

/** What a command works with. */
export interface Run<Options = object> {
  /** They say which database to open, and on which terminal to tell of it. */
  readonly options: CommonOptions & Options & { readonly terminal: Terminal }
  readonly project: Project
  readonly terminal: Terminal
}

export function start<Options = object>(command: Command): Run<Options> {
  const options = command.optsWithGlobals<CommonOptions & Options & Record<string, unknown>>()
  const project = { ...findProject(process.cwd()), config: configFile(options.config) }
  const terminal = new Terminal(options.json === true)
  return { options: { ...options, terminal }, project, terminal }
}

function configFile(given: string | undefined): string | undefined {
  if (given === undefined) return undefined
  if (statSync(given, { throwIfNoEntry: false })?.isFile()) return resolve(given)
  throw usageError(`--config names "${given}", which is no file. Give the path of the ORM's configuration.`)
}

export function examples(command: Command, lines: readonly string[]): Command {
  return command.addHelpText(
    'after',
    `\nExamples:\n${lines.map((line) => `  keywright ${line}`.trimEnd()).join('\n')}`,
  )
}
